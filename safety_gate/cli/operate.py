"""The commands that operate a running gate."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from pathlib import Path

from safety_gate.arbiter.signing import Order, request_id
from safety_gate.arbiter.story import Note
from safety_gate.cli.output import print_json, say
from safety_gate.cli.status import request_lines, status_document, status_lines
from safety_gate.cli.story import finding_lines, note_lines
from safety_gate.nodes import conversions
from safety_gate.nodes.client import GateClient, Job
from safety_gate.pddl.errors import InputError
from safety_gate.verifier.verdict import written

REFUSED = 1


def configure_task(parser: ArgumentParser) -> None:
    _common(parser, _task, 'task "heat the pan"', 'task --goal "(on-top cup tray)"')
    parser.add_argument("instruction", nargs="*", help="in English, or a PDDL goal")
    parser.add_argument("--goal", default="", help="a PDDL formula that the plan must reach")


def configure_status(parser: ArgumentParser) -> None:
    _common(parser, _status, "status", "status --json")
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def configure_stop(parser: ArgumentParser) -> None:
    _common(parser, _stop, "stop", 'stop "someone is reaching in"')
    parser.add_argument("reason", nargs="*", help="for the operator and the log")


def configure_approve(parser: ArgumentParser, verb: str = "approve") -> None:
    _signed(parser, _answer, verb, f"{verb} 7-3f9c2a61d0b84e57a1c4")
    parser.add_argument("id", nargs="?", help="the request's; without it, you are shown and asked")
    parser.set_defaults(verb=verb)


def configure_reject(parser: ArgumentParser) -> None:
    configure_approve(parser, "reject")


def configure_reset(parser: ArgumentParser) -> None:
    _signed(parser, _reset, "reset", "reset 5be1c0-1")
    parser.add_argument("id", nargs="?", help="the stop's; without it, you are shown and asked")


def configure_manual(parser: ArgumentParser) -> None:
    _signed(parser, _manual, "manual on", "manual off")
    parser.add_argument("mode", choices=("on", "off"), help="assumed facts become unknown")


def configure_make_safe(parser: ArgumentParser) -> None:
    _common(parser, _make_safe, "make-safe")


def configure_assert(parser: ArgumentParser) -> None:
    _signed(
        parser, _assert, 'assert --done "burner-off hotplate"', 'assert --false "(dirty knife)"'
    )
    for flag, metavar, meaning in (
        ("--done", "'RULE OBJECT...'", "an open obligation that you dealt with by hand"),
        ("--true", "ATOM", "an assumed or unknown fact that you found true"),
        ("--false", "ATOM", "one that you found false"),
    ):
        parser.add_argument(flag, action="append", default=[], metavar=metavar, help=meaning)
    parser.add_argument(
        "--value", action="append", default=[], nargs=2, metavar=("ATOM", "NUMBER"),
        help="an assumed or unknown quantity that you measured",
    )  # fmt: skip


def _common(
    parser: ArgumentParser, command: Callable[[GateClient, Namespace], int], *examples: str
) -> None:
    def run(arguments: Namespace) -> int:
        with GateClient(arguments.namespace) as gate:
            return command(gate, arguments)

    parser.epilog = "\n  safety-gate ".join(("examples:", *examples))
    parser.add_argument("--namespace", default="", help="the gate's ROS namespace")
    parser.set_defaults(run=run)


def _signed(
    parser: ArgumentParser, command: Callable[[GateClient, Namespace], int], *examples: str
) -> None:
    _common(parser, command, *examples)
    parser.add_argument("--key", type=Path, help="your key, if not where keygen puts it")


def _task(gate: GateClient, arguments: Namespace) -> int:
    if not arguments.instruction and not arguments.goal:
        raise InputError("give an instruction, or a goal with --goal.")
    return _follow(gate.run_task(" ".join(arguments.instruction), arguments.goal))


def _make_safe(gate: GateClient, _arguments: Namespace) -> int:
    return _follow(gate.execute_plan(make_safe=True, label="make the cell safe"))


def _follow(job: Job) -> int:
    def show(note: Note) -> None:
        _show(note_lines(note))
        if note.kind == "request":
            say("Answer with `safety-gate approve` or `safety-gate reject`.")

    try:
        outcome = job.follow(show)
    except KeyboardInterrupt:
        job.cancel()
        raise
    say(f"{outcome.outcome}: {outcome.reason}")
    told = {finding for note in job.notes for finding in note.findings}
    _show(finding_lines(f for f in conversions.to_findings(outcome.findings) if f not in told))
    return 0 if outcome.outcome == outcome.COMPLETED else REFUSED


def _status(gate: GateClient, arguments: Namespace) -> int:
    gate.state()
    gate.wait(lambda: gate.world, timeout=1.0)
    if arguments.json:
        print_json(status_document(gate.latest, gate.world))
    else:
        _show(status_lines(gate.latest, gate.world))
    return 0


def _stop(gate: GateClient, arguments: Namespace) -> int:
    state = gate.stop(" ".join(arguments.reason) or "stopped from the command line")
    say(f"Stopped. An operator releases it with `safety-gate reset {state.epoch}`.")
    return 0


def _answer(gate: GateClient, arguments: Namespace) -> int:
    if arguments.id:
        return _send(gate, arguments, Order(arguments.verb, arguments.id))
    if not gate.state().request:
        say("No request is waiting.")
        return REFUSED
    request = gate.latest.request[0]
    _show(request_lines(request))
    # Sign what is on the screen, whatever id the message claims.
    plan, findings = conversions.to_lines(request.plan), conversions.to_findings(request.findings)
    order = Order(arguments.verb, request_id(request.serial, plan, findings))
    return _send(gate, arguments, order) if _confirmed(order) else REFUSED


def _reset(gate: GateClient, arguments: Namespace) -> int:
    if arguments.id:
        return _send(gate, arguments, Order("reset", arguments.id))
    state = gate.state()
    if not state.stop_reasons:
        say("The gate is not stopped.")
        return REFUSED
    _show(f"Stopped: {reason}" for reason in state.stop_reasons)
    order = Order("reset", state.epoch)
    return _send(gate, arguments, order) if _confirmed(order) else REFUSED


def _manual(gate: GateClient, arguments: Namespace) -> int:
    return _send(gate, arguments, Order(f"manual-{arguments.mode}", gate.state().epoch))


def _assert(gate: GateClient, arguments: Namespace) -> int:
    try:
        numbers = [(atom, float(number)) for atom, number in arguments.value]
    except ValueError:
        raise InputError("--value takes an atom and a number.") from None
    claims = [
        *((a, True) for a in arguments.true),
        *((a, False) for a in arguments.false),
        *numbers,
    ]
    facts = {_words(atom.lower()): value for atom, value in claims}
    if len(facts) < len(claims):
        raise InputError("a fact is named twice.")
    state = gate.state()
    owed = {written((o.rule, *o.objects)).lower(): o for o in state.memory.obligations}
    dismissed = []
    for text in arguments.done:
        obligation = owed.get(written(_words(text.lower())))
        if obligation is None:
            raise InputError(f'"{text}" is not open. Open: {", ".join(owed) or "nothing"}.')
        dismissed.append((obligation.rule, tuple(obligation.objects)))
    if not facts and not dismissed:
        raise InputError("say what is so, with --done, --true, --false or --value.")
    order = Order("assert", state.memory_id, tuple(facts.items()), tuple(dismissed))
    return _send(gate, arguments, order)


def _words(text: str) -> tuple[str, ...]:
    if not (words := tuple(text.strip().strip("()").split())):
        raise InputError('write an atom as "(predicate object ...)".')
    return words


def _confirmed(order: Order) -> bool:
    if not sys.stdin.isatty():
        raise InputError(f"name what you saw: safety-gate {order.verb} {order.subject}")
    return ask(f"{order.verb.capitalize()}?")


def ask(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _send(gate: GateClient, arguments: Namespace, order: Order) -> int:
    from safety_gate.arbiter.keys import default_key, load_key  # `stop` must not wait for pydantic.

    refusal = gate.order(order, load_key(arguments.key or default_key()))
    say(f"Refused: {refusal}." if refusal else "Done.")
    return REFUSED if refusal else 0


def _show(lines: Iterable[str]) -> None:
    for line in lines:
        say(line)
