"""A benchmark's JSON files, with errors that name the file and line."""

import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from safety_gate.pddl.errors import InputError
from safety_gate.pddl.text import read_text

Model = TypeVar("Model", bound=BaseModel)


def read_json(path: Path, model: type[Model]) -> Model:
    return _validated(read_text(path), model, path, None)


def read_json_lines(path: Path, model: type[Model]) -> Iterator[tuple[int, Model]]:
    """Each row with its line number. A name that ends in .gz is unpacked."""
    text = _unpacked(path) if path.suffix == ".gz" else read_text(path)
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield number, _validated(line, model, path, number)


def find(root: Path, pattern: str, benchmark: str) -> list[Path]:
    """The matches anywhere below `root`, so that a checkout serves as well as its data folder."""
    if not root.is_dir():
        raise InputError(f"this is not a folder. Name your download of {benchmark}.", str(root))
    return sorted(root.rglob(pattern))


def _unpacked(path: Path) -> str:
    try:
        return gzip.decompress(path.read_bytes()).decode("utf-8-sig")
    except (OSError, EOFError, zlib.error, UnicodeDecodeError) as error:
        raise InputError(f"this cannot be unpacked: {error}.", str(path)) from None


def _validated(text: str, model: type[Model], path: Path, line: int | None) -> Model:
    try:
        return model.model_validate(json.loads(text))
    except json.JSONDecodeError as error:
        raise InputError(
            f"this is not JSON: {error.msg}.", str(path), line or error.lineno
        ) from None
    except RecursionError:
        raise InputError("this JSON is nested too deeply.", str(path), line) from None
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"])) or "the document"
        raise InputError(f"{field}: {first['msg']}.", str(path), line) from None
