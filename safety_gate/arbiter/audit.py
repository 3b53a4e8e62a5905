"""The append-only, hash-chained log: its lines, its writer and its reader.

A line is `{"hash":"<SHA-256 of the record's bytes>","record":{...}}`, and a record holds the hash
of the one before it.
"""

import codecs
import dataclasses
import fcntl
import hashlib
import json
import math
import mmap
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

from safety_gate.pddl.errors import InputError
from safety_gate.verifier.verdict import written

VERSION = 1
LOG = "audit.jsonl"
"""Its name in the arbiter's folder."""

Entry = dict[str, Any]
"""A record as it is read back, with its `hash`."""
Break = Literal["torn", "changed", "removed", "reordered", "inserted", "cut", "rewritten"]

_BEFORE_HASH, _BEFORE_RECORD = b'{"hash":"', b'","record":'
_RECORD_START = len(_BEFORE_HASH) + 64 + len(_BEFORE_RECORD)
_OPENING = re.compile(rb'\{"hash":"([0-9a-f]{64})","record":\{"version":(\d{1,9}),')
_FIELDS = re.compile(
    rb'"number":(\d{1,18}),"time":"([\d:.T+-]+)","kind":"([\w-]+)",'
    rb'"previous":"([0-9a-f]{64}|)","details":'
)


class Head(NamedTuple):
    """The end of the chain at some moment."""

    records: int
    hash: str

    def __str__(self) -> str:
        return f"{self.records}:{self.hash}"


class BrokenChainError(InputError):
    """`record` is the number of the first one that is not as it was written."""

    def __init__(self, problem: Break, record: int, message: str) -> None:
        super().__init__(message)
        self.problem, self.record = problem, record


class _Line(NamedTuple):
    hash: str
    number: int
    time: str
    kind: str
    previous: str
    details: bytes


class AuditLog:
    """One writer. What the disk refuses stays buffered, so a full disk breaks no chain."""

    def __init__(self, path: Path) -> None:
        self.records, self.head = 0, ""
        self._unwritten = bytearray()
        self._file = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o640)
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self._resume()
        except BlockingIOError:
            self.close()
            raise InputError("another arbiter is writing this log.", str(path)) from None
        except InputError as error:
            self.close()
            advice = "Move the log aside to start a new chain."
            raise InputError(f"{error.message} {advice}", str(path)) from None

    def append(self, kind: str, details: Mapping[str, object], time: float) -> None:
        record = {
            "version": VERSION,
            "number": self.records + 1,
            "time": datetime.fromtimestamp(time, UTC).isoformat(timespec="microseconds"),
            "kind": kind,
            "previous": self.head,
            "details": plain_data(details),
        }
        body = json.dumps(record, separators=(",", ":"), allow_nan=False).encode()
        self.records, self.head = self.records + 1, hashlib.sha256(body).hexdigest()
        self._unwritten += _BEFORE_HASH + self.head.encode() + _BEFORE_RECORD + body + b"}\n"

    def sync(self) -> None:
        while self._unwritten:
            del self._unwritten[: os.write(self._file, self._unwritten)]
        os.fsync(self._file)

    def close(self) -> None:
        os.close(self._file)

    def _resume(self) -> None:
        if os.fstat(self._file).st_size == 0:
            return
        with mmap.mmap(self._file, 0, access=mmap.ACCESS_READ) as content:
            end = start = content.rfind(b"\n") + 1
            last = tail = content[end:]
            torn = _is_torn(tail)
            if torn:
                last = b""
            while start and not _trimmed(last):
                stop, start = start, content.rfind(b"\n", 0, start - 1) + 1
                last = content[start:stop]
        if _trimmed(last):
            if (line := _parsed(last)) is None:
                raise InputError("the last record does not match its hash.")
            self.records, self.head = line.number, line.hash
        if torn:  # Its text moves into a whole record.
            os.ftruncate(self._file, end)
            self.append("torn", {"text": tail.decode("latin-1")}, datetime.now(UTC).timestamp())
        elif tail:
            self._unwritten += b"\n"


def read_log(
    path: Path,
    heads: Iterable[Head] = (),
    detailed: Callable[[int, str], bool] = lambda _number, _kind: True,
    on_bytes: Callable[[int], object] = lambda _count: None,
) -> Iterator[Entry]:
    """Each record, up to a `BrokenChainError`. Only those that are `detailed` have `details`."""
    awaited, matched = sorted(set(heads), reverse=True), 0
    last, number, torn = Head(0, ""), 0, False
    try:
        with path.open("rb") as file:
            lines = enumerate(file, 1)
            for number, text in lines:  # noqa: B007 (errors name the line)
                on_bytes(len(text))
                line = _parsed(text)
                if line is None and (torn := _is_torn(text)):
                    break
                if line is None and not _trimmed(text):
                    continue
                if line is None or (line.number, line.previous) != (last.records + 1, last.hash):
                    raise _diagnosis(last, text, (later for _, later in lines))
                last = Head(line.number, line.hash)
                while awaited and awaited[-1].records == last.records:
                    if awaited.pop() != last:
                        raise _rewritten(matched + 1, last.records)
                    matched = last.records
                yield _entry(line, detailed(line.number, line.kind))
    except OSError as error:
        raise InputError(f"cannot read this file: {error.strerror}.", str(path)) from None
    except InputError as error:
        error.source, error.line = str(path), number
        raise
    if awaited or torn or not last.records:
        ending = _ending(last.records, awaited[0].records if awaited else 0, torn)
        ending.source, ending.line = str(path), number or None
        raise ending


def _trimmed(text: bytes) -> bytes:
    """An editor's byte order mark and line ends are no part of any record."""
    return text.removeprefix(codecs.BOM_UTF8).strip()


def _parsed(text: bytes) -> _Line | None:
    """None unless it is a whole record that matches its hash."""
    text = _trimmed(text)
    opening = _OPENING.match(text)
    if opening is None or not text.endswith(b"}}"):
        return None
    digest = hashlib.sha256(text[_RECORD_START:-1]).hexdigest()
    if opening[1] != digest.encode():
        return None
    if (version := int(opening[2])) != VERSION:
        raise InputError(f"this record has version {version}; this program reads {VERSION}.")
    if (fields := _FIELDS.match(text, opening.end())) is None:
        return None
    number, time, kind, previous = map(bytes.decode, fields.groups())
    return _Line(digest, int(number), time, kind, previous, text[fields.end() : -2])


def _entry(line: _Line, detailed: bool) -> Entry:
    entry: Entry = {"number": line.number, "time": line.time, "kind": line.kind, "hash": line.hash}
    if detailed:
        try:
            entry["details"] = json.loads(line.details)
        except (ValueError, RecursionError):
            raise InputError("this record's details are not JSON.") from None
    return entry


def _is_torn(text: bytes) -> bool:
    """A crash leaves the start of a line, or zeros where the disk had only made room."""
    if not text or text.endswith(b"\n"):
        return False
    if not _BEFORE_HASH.startswith(text.partition(b"\0")[0][: len(_BEFORE_HASH)]):
        return False
    try:
        json.JSONDecoder().raw_decode(text.decode("latin-1"))
    except (ValueError, RecursionError):
        return True
    return text.endswith(b"\0")  # It is whole, so any other fault is somebody's change.


def _diagnosis(last: Head, text: bytes, rest: Iterator[bytes]) -> InputError:
    """What happened to the chain, given the line that does not follow `last`."""
    expected, line = last.records + 1, _parsed(text)
    later = filter(None, map(_parsed, rest))
    if line and line.number > expected:
        if any(other.number == expected for other in later):
            message = f"record {expected} was moved: record {line.number} stands in its place."
            return BrokenChainError("reordered", expected, message)
        span = _span(expected, line.number - 1)
        return BrokenChainError("removed", expected, f"{span} removed.")
    if line and line.number < expected:
        return BrokenChainError("inserted", line.number, f"record {line.number} is there twice.")
    following = next(later, None)
    if following and (following.number, following.previous) == (expected, last.hash):
        message = f"a line was inserted before record {expected}."
        return BrokenChainError("inserted", expected, message)
    if line is None:
        if not (last.records or following or _BEFORE_RECORD in text):
            return InputError("this is not an audit log, or it is no longer in UTF-8.")
        message = f"record {expected} was changed: it does not match its hash."
        return BrokenChainError("changed", expected, message)
    # Each of the two matches its hash. The one that the next record vouches for is the original.
    suspect = last.records
    if not suspect or (following and following.previous != line.hash):
        suspect = expected
    message = f"record {suspect} was changed and given a new hash"
    if suspect != expected:
        message += f": record {expected} follows another. Earlier ones may have been changed too"
    return BrokenChainError("changed", suspect, f"{message}.")


def _rewritten(first: int, last: int) -> BrokenChainError:
    message = (
        f"record {last} does not have the published hash. The chain was rewritten, starting"
        f" somewhere in records {first} to {last}, or that head is another log's."
    )
    return BrokenChainError("rewritten", first, message)


def _ending(records: int, published: int, torn: bool) -> InputError:
    if published:  # A head is published only once it is on disk, so no crash explains this.
        message = f"{_span(records + 1, published)} cut off: a published head goes that far."
        return BrokenChainError("cut", records + 1, message)
    if torn:
        message = f"record {records + 1}, the last, is unfinished, as after a crash or a full disk."
        return BrokenChainError("torn", records + 1, message)
    return InputError("this file holds no record.")


def _span(first: int, last: int) -> str:
    return f"record {first} was" if first == last else f"records {first} to {last} were"


def plain_data(value: Any) -> Any:
    """As JSON holds it. An atom that is a key is written as in PDDL."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, tuple | list):
        return [plain_data(item) for item in value]
    if dataclasses.is_dataclass(value):
        return {f.name: plain_data(getattr(value, f.name)) for f in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {k if isinstance(k, str) else written(k): plain_data(v) for k, v in value.items()}
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value
