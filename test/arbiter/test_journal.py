"""The arbiter's disk: what it confirms, what it does when full, and what a restart finds."""

import errno
import os
import time
from queue import SimpleQueue
from unittest.mock import Mock

import pytest

from safety_gate import InputError
from safety_gate.arbiter.audit import read_log
from safety_gate.arbiter.commands import Record, Save, Sync
from safety_gate.arbiter.events import Stop, Synced
from safety_gate.arbiter.journal import Journal
from safety_gate.arbiter.memory import Memory
from safety_gate.arbiter.memory_file import load_memory, save_memory
from safety_gate.verifier.verdict import Obligation

FACTS = {("dirty", "cup"): None, ("wet", "cup"): False, ("level", "cup"): 1.0}
OWED = Obligation("burner-off", ("stove",), "it burns", steps_left=3, seconds_left=60.0)

VERSION_1 = """{"version": 1, "saved": 1000.0, "facts": [[["dirty", "cup"], null]], "debts": [
  {"obligation": {"rule": "burner-off", "objects": ["stove"], "reason": "it burns",
                  "steps_left": 3, "seconds_left": 60.0}, "due": 60.0, "near": 40.0}]}"""


def opened(folder):
    events = SimpleQueue()
    return Journal(folder, events.put, lambda _records, _head: None), events


def test_what_is_confirmed_is_there_after_a_restart(tmp_path):
    journal, events = opened(tmp_path)
    assert not journal.resumed
    journal.put(Save(Memory(FACTS).owing([OWED], time.monotonic(), 20)))
    journal.put(Sync(7))
    assert events.get(timeout=30) == Synced(7)
    memory = load_memory(tmp_path / "memory.json", 0)
    assert repr(memory.facts) == repr(FACTS)
    assert memory.debts[0].obligation == OWED
    journal.close(30)
    assert opened(tmp_path)[0].resumed


def test_a_full_disk_stops_the_gate_confirms_nothing_and_loses_nothing(tmp_path, monkeypatch):
    journal, events = opened(tmp_path)
    write, room = os.write, [10]

    def nearly_full(file, content):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(file, content[: room.pop()])

    with monkeypatch.context() as patch:
        patch.setattr(os, "write", nearly_full)
        journal.put(Record("first", {}))
        assert events.get(timeout=30) == Stop(
            "the audit log cannot be written: No space left on device"
        )
        journal.put(Sync(1))
        assert isinstance(events.get(timeout=30), Stop)
    journal.put(Record("second", {}))
    journal.put(Sync(2))
    assert events.get(timeout=30) == Synced(2)
    assert [record["kind"] for record in read_log(tmp_path / "audit.jsonl")] == ["first", "second"]


def test_a_flood_on_a_full_disk_is_bounded_and_the_log_says_what_it_lost(tmp_path, monkeypatch):
    monkeypatch.setattr("safety_gate.arbiter.journal.MAX_UNWRITTEN", 3)
    journal, events = opened(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(os, "write", Mock(side_effect=OSError(errno.ENOSPC, "full")))
        journal.put(Record("first", {}))
        events.get(timeout=30)
        for _ in range(10):
            journal.put(Record("flood", {}))
        journal.put(Sync(1))
        assert isinstance(events.get(timeout=30), Stop)
    journal.close(30)
    records = list(read_log(tmp_path / "audit.jsonl"))
    assert [record["kind"] for record in records] == ["first", *["flood"] * 3, "lost"]
    assert records[-1]["details"] == {"records": 7}


def test_a_second_arbiter_cannot_share_the_folder(tmp_path):
    opened(tmp_path)
    with pytest.raises(InputError, match="another arbiter"):
        opened(tmp_path)


@pytest.mark.parametrize(("clock", "left"), [(1025.0, 35.0), (0.0, 60.0)])
def test_deadlines_run_on_while_the_arbiter_is_down(tmp_path, monkeypatch, clock, left):
    (tmp_path / "memory.json").write_text(VERSION_1)
    monkeypatch.setattr(time, "time", lambda: clock)
    assert load_memory(tmp_path / "memory.json", now=5.0).debts[0].at(5.0).seconds_left == left


@pytest.mark.parametrize("text", ["", VERSION_1[:80], VERSION_1.replace(": 1,", ": 2,")])
def test_unreadable_obligations_are_never_taken_for_none(tmp_path, text):
    save_memory(tmp_path / "memory.json", Memory(), 0)
    (tmp_path / "memory.json").write_text(text)
    with pytest.raises(InputError, match="cannot read the open obligations"):
        opened(tmp_path)
