"""Reading a text file, and naming what was probably meant."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from safety_gate.pddl.errors import InputError

MAX_CHARACTERS = 8_000_000


def read_text(path: str | PathLike[str]) -> str:
    """The text of a UTF-8 file."""
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            text = file.read(MAX_CHARACTERS + 1)
    except UnicodeDecodeError:
        raise InputError("this is not UTF-8 text. Save it as UTF-8.", str(path)) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read this file: {reason}.", str(path)) from None
    check_size(text, str(path))
    return text


def check_size(text: str, source: str | None) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"this is longer than the limit of {MAX_CHARACTERS:,} characters.", source)


def shortened(text: str, length: int = 80) -> str:
    return text if len(text) <= length else f"{text[: length - 3]}..."


def suggestion(word: str, choices: Iterable[str], label: str, shown: int = 12) -> str:
    """Sentences to append to a message about an unknown word, with a leading space."""
    from difflib import get_close_matches  # only errors pay for the import

    names = sorted(choices)
    close = get_close_matches(shortened(word), names[:2000], n=1)
    guess = f' Did you mean "{close[0]}"?' if close else ""
    more = ", ..." if len(names) > shown else "."
    return f"{guess} {label}: {', '.join(names[:shown])}{more}" if names else ""
