"""The arbiter's disk, behind a thread of its own so that no write ever delays a stop."""

import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from queue import Empty, SimpleQueue

from safety_gate.arbiter.audit import LOG, AuditLog
from safety_gate.arbiter.commands import Record, Save, Sync
from safety_gate.arbiter.events import Event, Stop, Synced
from safety_gate.arbiter.memory import Memory
from safety_gate.arbiter.memory_file import load_memory, save_memory
from safety_gate.pddl.errors import InputError

MEMORY = "memory.json"
RETRY_SECONDS = 0.5
MAX_UNWRITTEN = 20_000
"""Records that wait for a disk that refuses them. The log then says how many more were lost."""


class Journal:
    """`report` and `on_head` are called from the writing thread."""

    def __init__(
        self, folder: Path, report: Callable[[Event], None], on_head: Callable[[int, str], None]
    ) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._log = AuditLog(folder / LOG)
        except OSError as error:
            raise InputError(f"cannot keep the log here: {error.strerror}.", str(folder)) from None
        self._memory_path = folder / MEMORY
        self.memory = load_memory(self._memory_path, time.monotonic())
        self.resumed = self._log.records > 0 or self._memory_path.exists()
        self._report = report
        self._on_head = on_head
        self._queue: SimpleQueue[tuple[Record | Save | Sync, float] | None] = SimpleQueue()
        self._unsaved: Memory | None = None
        self._failing = False
        self._unwritten = 0
        self._thread = threading.Thread(target=self._write, daemon=True)
        self._thread.start()

    def put(self, command: Record | Save | Sync) -> None:
        self._queue.put((command, time.time()))

    def close(self, timeout: float) -> None:
        """Write what is queued."""
        self._queue.put(None)
        self._thread.join(timeout)

    def _write(self) -> None:
        batch: list[tuple[Record | Save | Sync, float] | None] = []
        while None not in batch:
            try:
                batch = [self._queue.get(timeout=RETRY_SECONDS if self._failing else None)]
            except Empty:
                batch = []
            batch += [self._queue.get() for _ in range(self._queue.qsize())]
            waiting = []
            for command, at in filter(None, batch):
                if isinstance(command, Record):
                    self._append(command.kind, command.details, at)
                elif isinstance(command, Save):
                    self._unsaved = command.memory
                    self._append("memory", {"memory": command.memory}, at)
                else:
                    waiting.append(command.step)
            self._flush(waiting)
        self._log.close()

    def _append(self, kind: str, details: Mapping[str, object], at: float) -> None:
        self._unwritten += self._failing
        if self._unwritten <= MAX_UNWRITTEN:
            self._log.append(kind, details, at)

    def _flush(self, waiting: list[int]) -> None:
        try:
            self._log.sync()
            lost, self._unwritten = self._unwritten - MAX_UNWRITTEN, 0
            if lost > 0:
                self._log.append("lost", {"records": lost}, time.time())
                self._log.sync()
            if self._unsaved is not None:
                save_memory(self._memory_path, self._unsaved, time.monotonic())
                self._unsaved = None
        except OSError as error:
            # The stop is itself recorded, so reporting every failure would never end.
            if waiting or not self._failing:
                self._report(Stop(f"the audit log cannot be written: {error.strerror}"))
            self._failing = True
            return
        self._failing = False
        for step in waiting:
            self._report(Synced(step))
        self._on_head(self._log.records, self._log.head)
