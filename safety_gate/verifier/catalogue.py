"""What an object is like, from its name: `butter_knife.n.01_2` is metal and touches food."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from safety_gate.pddl.errors import InputError
from safety_gate.pddl.text import read_text, shortened, suggestion
from safety_gate.verifier.shipped import CONFIG
from safety_gate.verifier.yaml_file import Document

MAX_NAME = 80
"""A longer name is unknown."""
MAX_DEPTH = 30
"""Of inheritance, and of files that include files."""

_SEPARATORS = re.compile(r"[\s_'-]+")
_INSTANCE = re.compile(r"[\s_-]*[0-9]+$")
_SENSE = re.compile(r"\.n\.[0-9]{2}")
_PLURALS = (("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"))


class _Strict(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, validate_by_name=True, serialize_by_alias=True
    )


class Traits(_Strict):
    """The properties of everything in `is`, with `has` added and `lacks` removed."""

    is_: tuple[str, ...] = Field(default=(), alias="is")
    has: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()


class Kind(Traits):
    """A group. Its own name is no object's name: "tool" says too little to be called harmless."""

    members: tuple[str, ...] = ()


class Entry(Traits):
    aliases: tuple[str, ...] = ()


class Modifier(Traits):
    """Words that change a known name: "metal" before it, or "bottle" after it."""

    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


class _Contents(_Strict):
    version: Literal[1]
    meanings: dict[str, str] = Field(default={}, alias="properties")
    kinds: dict[str, Kind] = {}
    objects: dict[str, Entry] = {}
    modifiers: tuple[Modifier, ...] = ()


class _File(_Contents):
    include: tuple[str, ...] = ()


class _BadName(ValueError):
    """Keeps the name, so that the loader can point at the line that holds it."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


class Catalogue(_Contents):
    """Named objects and their properties. It stands alone: includes are already merged in."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._index  # noqa: B018 (building it finds every bad reference)
        return self

    @cached_property
    def _index(self) -> "_Index":
        return _Index(self)

    @property
    def properties(self) -> frozenset[str]:
        """Every property that the catalogue decides."""
        return frozenset(self.meanings)

    @property
    def names(self) -> tuple[str, ...]:
        """One for each entry, without aliases."""
        return tuple(self._index.names.values())

    def entry_of(self, name: str) -> str | None:
        """The entry that this is a spelling, an alias, a plural or a numbered instance of."""
        for stem in _stems(name):
            if (key := self._index.find(stem)) is not None:
                return self._index.names[key]
        return None

    def properties_of(self, name: str) -> frozenset[str] | None:
        """None unless every word of the name is known: a guess could hide a hazard."""
        if (entry := self.entry_of(name)) is not None:
            return self._index.properties[_key(entry)]
        for stem in _stems(name):
            if (found := self._index.compound(stem, {})) is not None:
                return found
        return None


def _key(name: str) -> str:
    """Word breaks do not count, since PDDL folds `ButterKnife` to `butterknife`."""
    return _SEPARATORS.sub("", name.lower())


def _stems(name: str) -> list[str]:
    """The name as given, then less its instance number, then less its WordNet sense too."""
    if len(name) > MAX_NAME:
        return []
    name = name.lower().strip()
    if sense := _SENSE.search(name):
        rest = name[sense.end() :]
        if not rest or _INSTANCE.fullmatch(rest):
            return [_key(name[: sense.end()]), _key(name[: sense.start()])]
    return [_key(name), _key(_INSTANCE.sub("", name))]


class _Index:
    """A catalogue with inheritance worked out."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._kinds: dict[str, frozenset[str]] = {}
        self._entries: dict[str, Entry] = {}
        self._aliases: dict[str, str] = {}
        self._groups: dict[str, list[str]] = {}
        self.names: dict[str, str] = {}
        self.properties: dict[str, frozenset[str]] = {}
        self._collect()
        for kind in catalogue.kinds:
            self._kind(kind, ())
        for key in self.names:
            self._object(key, ())
        self._before: dict[str, tuple[frozenset[str], frozenset[str]]] = {}
        self._after: dict[str, tuple[frozenset[str], frozenset[str]]] = {}
        for modifier in catalogue.modifiers:
            change = self._resolve(modifier, (), ()), frozenset(modifier.lacks)
            self._before.update(dict.fromkeys(map(_key, modifier.before), change))
            self._after.update(dict.fromkeys(map(_key, modifier.after), change))

    def find(self, stem: str) -> str | None:
        singulars = (stem.removesuffix(end) + to for end, to in _PLURALS if stem.endswith(end))
        for word in (stem, *singulars):
            if (key := self._aliases.get(word, word)) in self.names:
                return key
        return None

    def compound(self, stem: str, seen: dict[str, frozenset[str] | None]) -> frozenset[str] | None:
        """Where a name splits in several ways, it has the properties of every reading."""
        if (key := self.find(stem)) is not None:
            return self.properties[key]
        if stem not in seen:
            readings = [
                (core | has) - lacks
                for rest, (has, lacks) in self._splits(stem)
                if (core := self.compound(rest, seen)) is not None
            ]
            seen[stem] = frozenset().union(*readings) if readings else None
        return seen[stem]

    def _splits(self, stem: str) -> Iterator[tuple[str, tuple[frozenset[str], frozenset[str]]]]:
        for cut in range(1, len(stem)):
            head, tail = stem[:cut], stem[cut:]
            if change := self._before.get(head):
                yield tail, change
            if change := self._after.get(tail) or self._after.get(tail.removesuffix("s")):
                yield head, change

    def _collect(self) -> None:
        for name, entry in self._catalogue.objects.items():
            for alias in entry.aliases:
                if self._aliases.setdefault(_key(alias), _key(name)) != _key(name):
                    raise _BadName(alias, f'"{shortened(alias)}" is an alias of two objects.')
        for name, entry in self._catalogue.objects.items():
            key = self._declare(name)
            known = self._entries.get(key)
            self._entries[key] = entry if known is None else _extended(known, entry)
        for kind, group in self._catalogue.kinds.items():
            for name in group.members:
                self._groups.setdefault(self._declare(name), []).append(kind)

    def _declare(self, name: str) -> str:
        key = _key(name)
        if not key:
            raise _BadName(name, "an object's name is empty.")
        if key in self._aliases:
            return self._aliases[key]
        self.names.setdefault(key, name)
        return key

    def _kind(self, name: str, path: tuple[str, ...]) -> frozenset[str]:
        if name not in self._kinds:
            kind = self._catalogue.kinds[name]
            self._kinds[name] = self._resolve(kind, (), _below(path, f"kind {name}", name))
        return self._kinds[name]

    def _object(self, key: str, path: tuple[str, ...]) -> frozenset[str]:
        if key not in self.properties:
            self.properties[key] = self._resolve(
                self._entries.get(key, _PLAIN),
                self._groups.get(key, ()),
                _below(path, key, self.names[key]),
            )
        return self.properties[key]

    def _resolve(
        self, traits: Traits, groups: Iterable[str], path: tuple[str, ...]
    ) -> frozenset[str]:
        for name in (*traits.has, *traits.lacks):
            if name not in self._catalogue.meanings:
                hint = suggestion(name, self._catalogue.meanings, "Properties")
                raise _BadName(name, f'the property "{shortened(name)}" is not declared.{hint}')
        found = set(traits.has)
        for parent in (*groups, *traits.is_):
            if parent in self._catalogue.kinds:
                found |= self._kind(parent, path)
            elif (key := self.find(_key(parent))) is not None:
                found |= self._object(key, path)
            else:
                hint = suggestion(parent, self._catalogue.kinds, "Kinds")
                raise _BadName(parent, f'"{shortened(parent)}" is no kind and no object.{hint}')
        return frozenset(found.difference(traits.lacks))


_PLAIN = Entry()
_Group = TypeVar("_Group", Kind, Entry)


def _below(path: tuple[str, ...], step: str, name: str) -> tuple[str, ...]:
    if step in path:
        raise _BadName(name, f'"{shortened(name)}" inherits from itself.')
    if len(path) >= MAX_DEPTH:
        raise _BadName(name, f"inheritance is deeper than the limit of {MAX_DEPTH}.")
    return (*path, step)


def _extended(old: _Group, new: _Group) -> _Group:
    """A second mention adds to the first, so that a site never loses a hazard by omission."""
    fields = {name: getattr(old, name) + getattr(new, name) for name in type(old).model_fields}
    fields["lacks"] = (*(name for name in old.lacks if name not in new.has), *new.lacks)
    return old.model_copy(update=fields)


def _merged(parts: Iterable[Mapping[str, _Group]]) -> dict[str, _Group]:
    merged: dict[str, _Group] = {}
    for part in parts:
        for name, group in part.items():
            merged[name] = _extended(merged[name], group) if name in merged else group
    return merged


def load_catalogue(path: str | PathLike[str]) -> Catalogue:
    """Read a catalogue and those it includes, found beside it or in the shipped configuration."""
    read: dict[Path, tuple[_File, Document]] = {}
    _read(Path(path), (), read)
    files = [file for file, _ in read.values()]
    try:
        return Catalogue(
            version=1,
            properties={name: text for file in files for name, text in file.meanings.items()},
            kinds=_merged(file.kinds for file in files),
            objects=_merged(file.objects for file in files),
            modifiers=tuple(modifier for file in files for modifier in file.modifiers),
        )
    except ValidationError as error:
        bad: _BadName = error.errors()[0]["ctx"]["error"]
        places = (
            (document.source, document.line(location))
            for file, document in reversed(read.values())
            for location in _mentions(file.model_dump(), bad.name, ())
        )
        raise InputError(str(bad), *next(places, (str(path), None))) from None


def _read(path: Path, chain: tuple[Path, ...], read: dict[Path, tuple[_File, Document]]) -> None:
    document = Document(read_text(path), str(path))
    file = document.validate(_File)
    chain = (*chain, path.resolve())
    for number, name in enumerate(file.include):
        where = str(path), document.line(("include", number))
        found = (place for place in (path.parent / name, CONFIG / name) if place.is_file())
        if (included := next(found, None)) is None:
            raise InputError(
                f'"{shortened(name)}" is neither beside this file nor in {CONFIG}.', *where
            )
        if included.resolve() in chain:
            raise InputError(f'"{shortened(name)}" includes itself.', *where)
        if len(chain) >= MAX_DEPTH:
            raise InputError(f"includes are deeper than the limit of {MAX_DEPTH}.", *where)
        if included.resolve() not in read:
            _read(included, chain, read)
    read[chain[-1]] = file, document


def _mentions(
    value: object, name: str, location: tuple[str | int, ...]
) -> Iterator[tuple[str | int, ...]]:
    if isinstance(value, dict | tuple):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _mentions(inner, name, (*location, key))
            if key == name:
                yield (*location, key)
    elif value == name:
        yield location
