"""YAML files into pydantic models, with errors that name the line.

Values are built from the parser's events, not by its loader. That bounds nesting and aliases,
catches duplicate keys, and reads scalars as YAML 1.2 does: `on`, `off` and `no` are words.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError

from safety_gate.pddl.errors import InputError
from safety_gate.pddl.text import read_text, shortened, suggestion

MAX_DEPTH = 40
MAX_VALUES = 500_000
"""An alias counts as everything that it stands for."""

Model = TypeVar("Model", bound=BaseModel)
Location = Sequence[str | int]

_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_INTEGER = re.compile(r"[-+]?[0-9]{1,30}")
_FLOAT = re.compile(r"[-+]?([0-9]{1,30}\.?[0-9]{0,30}|\.[0-9]{1,30})([eE][-+]?[0-9]{1,2})?")


def load_yaml(path: str | PathLike[str], model: type[Model]) -> Model:
    """Read a file as `model`, which should forbid extra fields."""
    return Document(read_text(path), str(path)).validate(model)


@dataclass(slots=True)
class _Node:
    value: Any
    line: int
    children: dict[Any, "_Node"] | None = None


class Document:
    """One parsed YAML text that remembers where each value stood."""

    def __init__(self, text: str, source: str) -> None:
        self.source = source
        self._anchors: dict[str, tuple[_Node, int]] = {}
        self._count = 0
        try:
            self._root = self._document(text)
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            line = "".join(text.split("\n")[mark.line : mark.line + 1]) if mark else ""
            raise InputError(
                f"{shortened(line, 40)!r} is not valid YAML: {error.problem}."
                " Indent with spaces, not tabs, and put"
                ' quotes around text that starts with "{" or holds ": ".',
                source,
                mark.line + 1 if mark else None,
            ) from None
        except (yaml.YAMLError, UnicodeError) as error:
            reason = str(error).partition("\n")[0]
            raise InputError(f"this is not valid YAML: {reason}.", source) from None

    def line(self, location: Location) -> int:
        """Of the value at this path of keys and indices, or of the nearest one around it."""
        return self._find(location)[0].line

    def validate(self, model: type[Model]) -> Model:
        try:
            return model.model_validate(self._root.value)
        except ValidationError as error:
            # Another version explains any other error, and a misspelt field a missing one.
            first = min(
                error.errors(),
                key=lambda e: (e["loc"] != ("version",), e["type"] != "extra_forbidden"),
            )
            raise InputError(
                self._explain(first, model), self.source, self.line(first["loc"])
            ) from None

    def _explain(self, error: Any, model: type[BaseModel]) -> str:
        location, value = error["loc"], error["input"]
        if error["type"] == "missing":
            return f'the field "{location[-1]}" is missing.'
        if location == ("version",):
            known = error.get("ctx", {}).get("expected", "another")
            if value == known:
                return f"write the version as {known}, without quotes."
            return f"version {shortened(repr(value))} is unknown; this program reads {known}."
        if error["type"] == "extra_forbidden":
            keys = set(self._find(location[:-1])[0].children or ())
            fields = max(_field_names(model, set()), key=lambda names: len(names & keys))
            name = shortened(str(location[-1]))
            return f'unknown field "{name}".{suggestion(name, fields, "Fields", shown=30)}'
        message = error["msg"].removeprefix("Value error, ").rstrip(".")
        if error["type"] in ("model_type", "dict_type"):
            message = 'expected lines of "field: value"'
        elif error["type"] in ("tuple_type", "list_type", "frozen_set_type", "set_type"):
            message = "expected a list, such as [a, b]"
        if error["type"] != "value_error":
            message = f"{message[0].lower()}{message[1:]}, not {shortened(repr(value))}"
        keys_passed = [key for key in self._find(location)[1] if isinstance(key, str)]
        return f"{keys_passed[-1]}: {message}." if keys_passed else f"{message}."

    def _find(self, location: Location) -> tuple[_Node, Location]:
        node, passed = self._root, []
        for key in location:  # pydantic mixes in the names of union members
            if node.children and key in node.children:
                node = node.children[key]
                passed.append(key)
        return node, passed

    def _document(self, text: str) -> _Node:
        events = yaml.parse(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        roots = [
            self._node(next(events), events, 0)
            for event in events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
        roots = [root for root in roots if root.value is not None]
        if not roots:
            raise InputError("this file is empty.", self.source)
        if len(roots) > 1:
            raise InputError('a second document follows "---".', self.source, roots[1].line)
        return roots[0]

    def _node(self, event: Any, events: Iterator[Any], depth: int) -> _Node:
        line, before = event.start_mark.line + 1, self._count
        self._count += 1
        if depth > MAX_DEPTH or self._count > MAX_VALUES:
            limits = f"{MAX_DEPTH} levels and {MAX_VALUES:,} values"
            raise InputError(f"this is past the limits of {limits}.", self.source, line)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise InputError(f"*{event.anchor} names no earlier anchor.", self.source, line)
            node, size = self._anchors[event.anchor]
            self._count += size
            return _Node(node.value, line, node.children)
        if event.tag is not None:
            raise InputError(f"the tag {event.tag} is not supported.", self.source, line)
        if isinstance(event, yaml.ScalarEvent):
            node = _Node(event.value if event.style else _plain(event.value), line)
        elif isinstance(event, yaml.SequenceStartEvent):
            items = []
            while not isinstance(item := next(events), yaml.SequenceEndEvent):
                items.append(self._node(item, events, depth + 1))
            node = _Node([item.value for item in items], line, dict(enumerate(items)))
        else:
            fields = self._fields(events, depth + 1)
            node = _Node({key: field.value for key, field in fields.items()}, line, fields)
        if event.anchor is not None:
            self._anchors[event.anchor] = node, self._count - before
        return node

    def _fields(self, events: Iterator[Any], depth: int) -> dict[Any, _Node]:
        fields: dict[Any, _Node] = {}
        while not isinstance(key := next(events), yaml.MappingEndEvent):
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarEvent):
                raise InputError("a key must be plain text.", self.source, line)
            if key.value in fields:
                message = f'"{key.value}" is already given on line {fields[key.value].line}.'
                raise InputError(message, self.source, line)
            fields[key.value] = self._node(next(events), events, depth)
            fields[key.value].line = line
        if (merged := fields.pop("<<", None)) is None:
            return fields
        if not isinstance(merged.value, dict):
            raise InputError('"<<" takes one mapping.', self.source, merged.line)
        return {**(merged.children or {}), **fields}


def _plain(text: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _FLOAT.fullmatch(text) else text


def _field_names(annotation: Any, seen: set[type]) -> Iterator[set[str]]:
    """The field names of each model that can occur within `annotation`."""
    inner: Sequence[Any] = get_args(annotation)
    if not inner and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        if annotation in seen:
            return
        seen.add(annotation)
        yield {field.alias or name for name, field in annotation.model_fields.items()}
        inner = [field.annotation for field in annotation.model_fields.values()]
    for part in inner:
        yield from _field_names(part, seen)
