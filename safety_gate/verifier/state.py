"""The facts of one moment, with an index for joins that is kept up only when it is used."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from safety_gate.pddl.model import Atom
from safety_gate.verifier.truth import Stored

Changes = dict[Atom, Stored]
Writes = list[tuple[Callable[[list[Any]], Atom], bool]]
"""How to build each atom from an environment, and its new value."""

Key = str | tuple[str, int, str]
"""A predicate, or a predicate with one object at one position."""

_Index = dict[Key, dict[Atom, None]]


class Snapshot:
    """Facts that never change, so that threads can share them."""

    def __init__(self, values: dict[Atom, Any]) -> None:
        self.values = values
        self._index: _Index | None = None

    def index(self) -> _Index:
        if self._index is None:
            index: _Index = {}
            for atom in self.values:
                for key in _keys(atom):
                    index.setdefault(key, {})[atom] = None
            self._index = index
        return self._index


class State:
    """`values` holds every atom that is true, unknown or a number. One thread owns a State."""

    __slots__ = ("_base", "_own", "_unindexed", "tried", "values")

    def __init__(self, base: Snapshot) -> None:
        self.values: dict[Atom, Any] = base.values.copy()
        self.tried = 0
        """Bindings that joins have tried since the last write or query."""
        self._base = base
        self._own: _Index = {}
        self._unindexed: Changes = {}

    def write(self, changes: Mapping[Atom, Stored]) -> Changes:
        """Returns the old values of what changed. Writing those undoes it."""
        values, before = self.values, {}
        for atom, value in changes.items():
            old = values.get(atom, False)
            if old is not value:
                before[atom] = old
                if value is False:
                    del values[atom]
                else:
                    values[atom] = value
        self._unindexed |= before
        self.tried = 0
        return before

    def overwrite(self, writes: Writes, env: list[Any]) -> None:
        """`write`, for a caller that has no use for the old values."""
        values, unindexed = self.values, self._unindexed
        for get, positive in writes:
            unindexed[atom := get(env)] = positive
            if positive:
                values[atom] = True
            else:
                values.pop(atom, None)
        self.tried = 0

    def find(self, key: Key) -> Iterable[Atom]:
        """The atoms in `values` that fit. Do not write while iterating."""
        shared = self._base.index()
        if self._unindexed:
            self._catch_up(shared)
        found = self._own.get(key)
        return shared.get(key, ()) if found is None else found

    def _catch_up(self, shared: _Index) -> None:
        own = self._own
        for atom in self._unindexed:
            present = atom in self.values
            if present == (atom in own.get(atom[0], shared.get(atom[0], ()))):
                continue
            for key in _keys(atom):
                if (bucket := own.get(key)) is None:
                    bucket = own[key] = shared.get(key, {}).copy()
                if present:
                    bucket[atom] = None
                else:
                    del bucket[atom]
        self._unindexed = {}


def _keys(atom: Atom) -> list[Key]:
    return [atom[0], *[(atom[0], place, atom[place]) for place in range(1, len(atom))]]
