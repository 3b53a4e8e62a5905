"""`audit verify` names the first record that is not as it was written."""

import json
import random

import pytest
from support.audit_logs import line_of, records_of, rewrite

from safety_gate.arbiter.audit import BrokenChainError, read_log


def edited(line):
    return line.replace(b'"time":"2027', b'"time":"2026')


def rehashed(line):
    return line_of(json.loads(edited(line))["record"])


def unlinked(line):
    return line_of({**json.loads(line)["record"], "previous": "0" * 64})


TAMPERING = {
    "edited": (lambda x: [*x[:9], edited(x[9]), *x[10:]], "changed", 10),
    "the first edited": (lambda x: [edited(x[0]), *x[1:]], "changed", 1),
    "the last edited": (lambda x: [*x[:19], edited(x[19])], "changed", 20),
    "and its line end dropped": (lambda x: [*x[:19], edited(x[19]).strip()], "changed", 20),
    "edited and hashed again": (lambda x: [*x[:9], rehashed(x[9]), *x[10:]], "changed", 10),
    "its link edited": (lambda x: [*x[:9], unlinked(x[9]), *x[10:]], "changed", 10),
    "half a line in the middle": (lambda x: [*x[:9], x[9][:120], *x[10:]], "changed", 10),
    "one removed": (lambda x: x[:9] + x[10:], "removed", 10),
    "the start removed": (lambda x: x[5:], "removed", 1),
    "two swapped": (lambda x: [*x[:9], x[10], x[9], *x[11:]], "reordered", 10),
    "moved to the end": (lambda x: [*x[:9], *x[10:], x[9]], "reordered", 10),
    "repeated": (lambda x: x[:10] + x[9:], "inserted", 10),
    "a remark added": (lambda x: [*x[:9], b"# see here\n", *x[9:]], "inserted", 10),
    "edited, then torn": (lambda x: [*x[:9], edited(x[9]), x[10][:90]], "changed", 10),
}


@pytest.mark.parametrize("name", TAMPERING)
def test_tampering_is_named(audit, log, name):
    tamper, problem, record = TAMPERING[name]
    log.write_bytes(b"".join(tamper(log.read_bytes().splitlines(keepends=True))))
    status, report = audit("verify", log, "--json")
    assert (status, report["status"], report["record"], report["head"]) == (
        1,
        problem,
        record,
        None,
    )
    assert f"TAMPERED WITH: {log}:{report['line']}: " in audit("verify", log)[1]


def test_no_changed_byte_goes_unnoticed(log):
    lines = log.read_bytes().splitlines(keepends=True)[:6]
    draw = random.Random(1)
    for _ in range(300):
        record = draw.randrange(len(lines))
        line = bytearray(lines[record])
        line[draw.randrange(len(line) - 1)] ^= 1 << draw.randrange(8)
        log.write_bytes(b"".join([*lines[:record], line, *lines[record + 1 :]]))
        with pytest.raises(BrokenChainError) as raised:
            list(read_log(log))
        assert (raised.value.problem, raised.value.record) == ("changed", record + 1)


@pytest.mark.parametrize("padding", [b"", bytes(50)])
def test_a_torn_last_line_is_not_tampering_unless_its_head_was_published(audit, log, padding):
    whole = audit("verify", log, "--json")[1]
    log.write_bytes(log.read_bytes()[:-40] + padding)
    status, report = audit("verify", log, "--json")
    assert (status, report["status"], report["record"]) == (3, "torn", whole["records"])
    assert audit("verify", log, "--head", report["head"])[0] == 3
    assert audit("replay", log)[0] == audit("show", log)[0] == 0
    status, report = audit("verify", log, "--json", "--head", whole["head"])
    assert (status, report["status"], report["record"]) == (1, "cut", whole["records"])


@pytest.mark.parametrize("kept", [0, 30])
def test_a_published_head_reveals_a_cut_tail(audit, log, kept):
    head = audit("verify", log, "--json")[1]["head"]
    assert audit("verify", log, "--head", head)[0] == 0
    log.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[:kept]))
    status, report = audit("verify", log, "--json", "--head", head)
    assert (status, report["status"], report["record"]) == (1, "cut", kept + 1)


def test_published_heads_reveal_a_rewrite_and_bound_its_start(audit, log):
    heads = [f"--head={e['number']}:{e['hash']}" for e in list(read_log(log))[19::20]]
    records = records_of(log)
    records[49]["time"] = records[0]["time"]
    rewrite(log, records)
    assert audit("verify", log)[0] == 0
    status, report = audit("verify", log, "--json", *heads)
    assert (status, report["status"]) == (1, "rewritten")
    assert "records 41 to 60" in report["reason"]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.strip(),
        lambda text: text + b"\n\n",
    ],
)
def test_what_an_editor_does_on_saving_changes_no_record(audit, log, save):
    clean = audit("verify", log.parent, "--json")
    log.write_bytes(save(log.read_bytes()))
    assert audit("verify", log, "--json") == clean


@pytest.mark.parametrize("command", ["verify", "show", "replay"])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read this file"),
        (lambda _log: b"", "holds no record"),
        (lambda _log: b"version: 1\n", "not an audit log"),
        (lambda log: log.read_text().encode("utf-16"), "no longer in UTF-8"),
        (lambda log: line_of({**records_of(log)[0], "version": 2}), "has version 2"),
    ],
)
def test_another_kind_of_file_is_bad_input_and_not_tampering(audit, log, command, content, message):
    path = log.with_name("other")
    if content:
        path.write_bytes(content(log))
    status, text = audit(command, path)
    assert status == 2
    assert message in text


def test_a_mistyped_head_is_never_ignored(audit, log):
    with pytest.raises(SystemExit, match="2"):
        audit("verify", log, "--head", "12:abc")
