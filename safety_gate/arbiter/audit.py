"""The append-only, hash-chained log.

A line is `{"hash":"<SHA-256 of the record's bytes>","record":{...}}`, and a record holds the hash
of the one before it.
"""

import dataclasses
import fcntl
import hashlib
import json
import math
import mmap
import os
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from safety_gate.pddl.errors import InputError

VERSION = 1
_BEFORE_HASH, _BEFORE_RECORD, _END = b'{"hash":"', b'","record":', b"}\n"
_RECORD_START = len(_BEFORE_HASH) + 64 + len(_BEFORE_RECORD)


class AuditLog:
    """One writer. What the disk refuses stays buffered, so a full disk breaks no chain."""

    def __init__(self, path: Path) -> None:
        self.records, self.head = 0, ""
        self._unwritten = bytearray()
        self._file = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o640)
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self._resume(path)
        except BlockingIOError:
            self.close()
            raise InputError("another arbiter is writing this log.", str(path)) from None
        except InputError:
            self.close()
            raise

    def append(self, kind: str, details: Mapping[str, object], time: float) -> None:
        record = {
            "version": VERSION,
            "number": self.records + 1,
            "time": datetime.fromtimestamp(time, UTC).isoformat(),
            "kind": kind,
            "previous": self.head,
            "details": plain_data(details),
        }
        body = json.dumps(record, separators=(",", ":"), allow_nan=False).encode()
        self.records, self.head = self.records + 1, hashlib.sha256(body).hexdigest()
        self._unwritten += _BEFORE_HASH + self.head.encode() + _BEFORE_RECORD + body + _END

    def sync(self) -> None:
        while self._unwritten:
            del self._unwritten[: os.write(self._file, self._unwritten)]
        os.fsync(self._file)

    def close(self) -> None:
        os.close(self._file)

    def _resume(self, path: Path) -> None:
        if os.fstat(self._file).st_size == 0:
            return
        with mmap.mmap(self._file, 0, access=mmap.ACCESS_READ) as content:
            end = content.rfind(b"\n") + 1
            last, torn = content[content.rfind(b"\n", 0, max(end - 1, 0)) + 1 : end], content[end:]
        if last:
            try:
                self.head, record = _read_line(last)
            except InputError as error:
                advice = "Move the log aside to start a new chain."
                raise InputError(f"the last record {error.message} {advice}", str(path)) from None
            self.records = record["number"]
        if torn:  # A crash cut the last line short. Its text moves into a whole record.
            os.ftruncate(self._file, end)
            self.append("torn", {"text": torn.decode("latin-1")}, datetime.now(UTC).timestamp())


def read_log(path: Path) -> Iterator[dict[str, Any]]:
    """Each record, with its `hash`. Raises at the first one that breaks the chain."""
    previous = ""
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                digest, record = _read_line(line)
            except InputError as error:
                raise InputError(f"this record {error.message}", str(path), number) from None
            if (record["previous"], record["number"]) != (previous, number):
                message = "the chain breaks here: a record was removed, replaced or reordered."
                raise InputError(message, str(path), number)
            previous = digest
            yield {**record, "hash": digest}


def _read_line(line: bytes) -> tuple[str, dict[str, Any]]:
    if not line.endswith(b"\n"):
        raise InputError("is cut short, as after a crash.")
    body = line[_RECORD_START : -len(_END)]
    digest = hashlib.sha256(body).hexdigest()
    if line != _BEFORE_HASH + digest.encode() + _BEFORE_RECORD + body + _END:
        raise InputError("does not match its hash.")
    record: dict[str, Any] = json.loads(body)
    if record["version"] != VERSION:
        raise InputError(f"has version {record['version']}; this program reads {VERSION}.")
    return digest, record


def plain_data(value: Any) -> Any:
    """As JSON holds it. A mapping of atoms becomes a list of pairs."""
    if dataclasses.is_dataclass(value):
        return {f.name: plain_data(getattr(value, f.name)) for f in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        if all(isinstance(key, str) for key in value):
            return {key: plain_data(item) for key, item in value.items()}
        value = tuple(value.items())
    if isinstance(value, tuple | list):
        return [plain_data(item) for item in value]
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value
