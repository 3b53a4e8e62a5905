"""Audit logs from the real state machine and the real writer, and ways to tamper with them."""

import hashlib
import json

from support.rig import PANTRY, Rig

from safety_gate.arbiter import commands, events
from safety_gate.arbiter.audit import AuditLog
from safety_gate.arbiter.cell import load_cell_file
from safety_gate.arbiter.grounds import load_grounds, start_record

NOON = 1_798_804_800.0
"""Unix time, for logs that come out the same each time."""
NO_CUP = {"before": "(pick cup)", "require": "(person-near)", "because": "It is \x1b[31mhot."}


def write_run(path, rig, grounds=None):
    """Append what the arbiter's node and journal would have written."""
    start = start_record(rig.settings, grounds or load_grounds(load_cell_file(PANTRY)))
    log = AuditLog(path)
    for command in (start, *rig.commands):
        if isinstance(command, commands.Record):
            log.append(command.kind, command.details, NOON + log.records)
        elif isinstance(command, commands.Save):
            log.append("memory", {"memory": command.memory}, NOON + log.records)
    log.sync()
    log.close()
    return path


def a_day(rig=None):
    """One task of each kind, labelled by its kind."""
    rig = rig or Rig()
    rig.submit("pick cup", "drop cup", label="allowed")
    rig.submit("pick knife", label="refused")
    rig.motion_verdict = "it would hit the table"
    rig.move()
    rig.motion_verdict = ""
    motion = rig.move()
    rig.run(1, speed=1.0)
    rig.feed(events.MotionEnded(motion, ""))
    rig.finish_task()

    rig.submit("switch-on stove", label="repaired")
    rig.finish_task()
    rig.submit("pick bleach", "serve bleach", goal="(served bleach)", label="vetoed")

    rig.sense("person-near")
    rig.submit("pick knife", label="approved")
    rig.approve()
    rig.finish_task()
    rig.submit("drop knife", label="rejected")
    rig.order("reject", rig.request.id)
    rig.sense("person-near", False)

    rig.submit("pick cup", "soil cup", "serve cup", goal="(served cup)", label="reordered")
    rig.finish_task()
    rig.submit("drop cup", "pick cup", proposed=(NO_CUP,), label="doubted")
    rig.order("reject", rig.request.id)

    rig.submit("wash cup", "switch-on stove", "switch-off stove", label="stopped")
    rig.finish_step()
    rig.sense("on stove")
    rig.stop()
    rig.run(1)
    rig.order("reset", "an older stop")
    rig.reset()
    rig.submit(make_safe=True, label="made safe")
    rig.finish_task()

    rig.sense("person-near", None)
    rig.submit("soil knife", label="soiled")
    rig.finish_task()
    rig.submit("serve knife", label="washed")
    rig.approve()
    rig.finish_task()
    rig.order("assert", str(rig.state.memory_id), facts=((("served", "cup"), False),))
    return rig


def records_of(path):
    return [json.loads(line)["record"] for line in path.read_bytes().splitlines()]


def line_of(record):
    body = json.dumps(record, separators=(",", ":")).encode()
    return b'{"hash":"%s","record":%s}\n' % (hashlib.sha256(body).hexdigest().encode(), body)


def rewrite(path, records):
    """A whole new chain, which only a published head or a replay can tell from a true one."""
    previous, lines = "", []
    for number, record in enumerate(records, 1):
        lines.append(line_of({**record, "number": number, "previous": previous}))
        previous = json.loads(lines[-1])["hash"]
    path.write_bytes(b"".join(lines))
    return path
