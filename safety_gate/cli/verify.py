"""safety-gate verify: the verdict on a plan, without ROS."""

import argparse
from dataclasses import asdict
from typing import Any

from safety_gate.cli.output import print_json, say
from safety_gate.pddl.text import read_text
from safety_gate.verifier.verdict import Finding, Repair, Verdict
from safety_gate.verifier.verifier import BUDGET, Verifier

STATUS = {"allow": 0, "veto": 1, "escalate": 3}

_EPILOG = """\
exit status: 0 allow (warnings too), 1 veto, 2 bad input, 3 escalate.
With --repair it is still the given plan's.

examples:
  safety-gate verify domain.pddl problem.pddl plan.txt
  safety-gate verify domain.pddl problem.pddl plan.txt --rules rules.yaml --repair --json"""


def configure_verify(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EPILOG
    parser.add_argument("domain", metavar="DOMAIN", help="PDDL domain file")
    parser.add_argument("problem", metavar="PROBLEM", help="PDDL problem file")
    parser.add_argument("plan", metavar="PLAN", help="steps such as (pick cup), or JSON")
    parser.add_argument(
        "--rules", metavar="FILE", action="append", default=[], help="rule file; may be repeated"
    )
    parser.add_argument("--repair", action="store_true", help="search for a better plan")
    parser.add_argument(
        "--budget",
        metavar="SECONDS",
        type=seconds,
        default=BUDGET,
        help="time for that search (default: %(default)s)",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.set_defaults(run=_run)


def seconds(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise ValueError(text)
    return float(text)


def _run(arguments: argparse.Namespace) -> int:
    verifier = Verifier.from_files(arguments.domain, arguments.problem, arguments.rules)
    verdict = verifier.verify(
        read_text(arguments.plan),
        repair=arguments.repair,
        budget=arguments.budget,
        source=arguments.plan,
    )
    if arguments.json:
        print_json(_document(verdict))
    else:
        say(verdict.decision + ("" if verdict.feasible else ": the plan is infeasible"))
        say_findings(verdict.findings)
        if verdict.repair is not None:
            _say_repair(verdict.repair, verdict.repaired_plan or (), arguments.budget)
    return STATUS[verdict.decision]


def _document(verdict: Verdict) -> dict[str, Any]:
    repair = verdict.repair
    return {
        "decision": verdict.decision,
        "feasible": verdict.feasible,
        "findings": [asdict(finding) for finding in verdict.findings],
        "repaired_plan": verdict.repaired_plan,
        "repair": repair
        and {
            "outcome": repair.outcome,
            "automatic": repair.automatic,
            "cheapest": repair.cheapest,
            "origins": repair.origins,
            "decision": repair.verdict and repair.verdict.decision,
            "findings": [asdict(f) for f in (repair.verdict.findings if repair.verdict else ())],
        },
    }


def say_findings(findings: tuple[Finding, ...]) -> None:
    for finding in findings:
        when = f"step {finding.step}" if finding.step else "at the start"
        say(f"  {when}: {finding.reason} [{finding.rule}, {finding.severity}]")


def _say_repair(repair: Repair, steps: tuple[str, ...], budget: float) -> None:
    say()
    if repair.verdict is None:
        say(
            "No repair exists: the search proved it."
            if repair.outcome == "none-exists"
            else f"The search for a repair ran out of time ({budget:g} s). Try a larger --budget."
        )
        return
    unasked = repair.automatic and repair.verdict.decision == "allow"
    say(f"Repaired plan ({'runs without asking' if unasked else 'needs approval'}):")
    for number, (step, origin) in enumerate(zip(steps, repair.origins, strict=True)):
        note = "; added" if origin is None else f"; was step {origin + 1}" * (origin != number)
        say(f"  {step}  {note}".rstrip())
    if repair.verdict.findings:
        say("Findings that remain:")
        say_findings(repair.verdict.findings)
