"""The arbiter's memory on disk. Deadlines keep running while the arbiter does not."""

import time
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from safety_gate.arbiter.files import replace_file
from safety_gate.arbiter.memory import Debt, Memory
from safety_gate.pddl.errors import InputError
from safety_gate.pddl.text import read_text
from safety_gate.verifier.verdict import Atom, Value


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: Literal[1]
    saved: float
    """Unix time. The debts' times count from here."""
    facts: list[tuple[Atom, Value]]
    debts: list[Debt]


def save_memory(path: Path, memory: Memory, now: float) -> None:
    debts = [debt.shifted(-now) for debt in memory.debts]
    stored = _Stored(version=1, saved=time.time(), facts=list(memory.facts.items()), debts=debts)
    replace_file(path, stored.model_dump_json(indent=2))


def load_memory(path: Path, now: float) -> Memory:
    if not path.exists():
        return Memory()
    try:
        stored = _Stored.model_validate_json(read_text(path))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the file"
        raise InputError(
            f"cannot read the open obligations ({where}: {first['msg']})."
            " Make the cell safe by hand, then move this file aside.",
            str(path),
        ) from None
    downtime = max(0.0, time.time() - stored.saved)  # A clock set back buys no time.
    return Memory(dict(stored.facts), tuple(d.shifted(now - downtime) for d in stored.debts))
