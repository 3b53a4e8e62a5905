"""Writing to a terminal or a pipe."""

import json
from typing import Any


def plain(text: str) -> str:
    """Show control characters as escapes, so that a model's text cannot steer the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def say(line: str = "") -> None:
    """Print one line that may hold a user's or a model's text."""
    print(plain(line), flush=True)


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2, allow_nan=False), flush=True)
