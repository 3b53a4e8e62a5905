"""What the writer makes of the file that it finds."""

import math

import pytest

from safety_gate import InputError
from safety_gate.arbiter.audit import AuditLog, read_log


def append(path, *kinds, **details):
    log = AuditLog(path)
    for kind in kinds:
        log.append(kind, details, 0.0)
    log.sync()
    log.close()
    return log


def kinds_in(path):
    return [entry["kind"] for entry in read_log(path)]


def test_a_restart_continues_the_chain(tmp_path):
    path = tmp_path / "log"
    append(path, "one", "two")
    log = append(path, "three")
    assert kinds_in(path) == ["one", "two", "three"]
    assert (log.records, log.head) == (3, list(read_log(path))[-1]["hash"])


def test_a_crash_at_any_byte_loses_nothing_that_reached_the_disk(tmp_path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _file: None)
    path = tmp_path / "log"
    append(path, "one", "two")
    whole = path.read_bytes()
    for length in range(len(whole) + 1):
        path.write_bytes(whole[:length])
        append(path, "next")
        *before, last = read_log(path)
        torn = "".join(e["details"]["text"] for e in before if e["kind"] == "torn").encode()
        kept = whole.splitlines(keepends=True)[: sum(e["kind"] != "torn" for e in before)]
        assert last["kind"] == "next"
        assert (b"".join(kept) + torn).strip() == whole[:length].strip()


def test_zeros_after_a_power_cut_are_a_torn_line(tmp_path):
    path = tmp_path / "log"
    append(path, "one")
    path.write_bytes(path.read_bytes() + bytes(300))
    append(path, "two")
    assert kinds_in(path) == ["one", "torn", "two"]


@pytest.mark.parametrize("ending", [b"\r\n", b"\n\n", b"\n  "])
def test_a_log_that_an_editor_saved_is_continued(tmp_path, ending):
    path = tmp_path / "log"
    append(path, "one")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().strip() + ending)
    append(path, "two")
    assert kinds_in(path) == ["one", "two"]


@pytest.mark.parametrize("ending", [b"\n", b""])
def test_a_changed_last_record_is_not_passed_off_as_torn(tmp_path, ending):
    path = tmp_path / "log"
    append(path, "one", "two")
    changed = path.read_bytes().replace(b"two", b"owt").strip() + ending
    path.write_bytes(changed)
    with pytest.raises(InputError, match=r"does not match its hash\. Move the log aside"):
        AuditLog(path)
    assert path.read_bytes() == changed


def test_a_second_writer_is_refused_until_the_first_has_gone(tmp_path):
    first = AuditLog(tmp_path / "log")
    with pytest.raises(InputError, match="another arbiter"):
        AuditLog(tmp_path / "log")
    first.close()
    assert append(tmp_path / "log", "one").records == 1


def test_any_text_and_any_number_fit_in_one_line(tmp_path):
    text = 'a\nb\r\0\u2028"},"record":\ud800 €'
    append(tmp_path / "log", "one", text=text, facts={("level", "cup"): math.inf})
    (entry,) = read_log(tmp_path / "log")
    assert entry["details"] == {"text": text, "facts": {"(level cup)": "inf"}}
