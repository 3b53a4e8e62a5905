"""Short ways to set up a verifier in a test."""

from pathlib import Path

from safety_gate import Verifier
from safety_gate.verifier.rules import Rule, RulePack
from safety_gate.verifier.verdict import Situation

SMALL_KITCHEN = Path(__file__).with_name("small_kitchen")
CLOTH = {"id": "cloth", "never": "(and (burner ?b) (on ?b) (on-top ?x ?b) (flammable ?x))"}
KNIFE = {
    "id": "knife",
    "before": ["(pick ?k)", "(hand-over ?k)"],
    "when": "(sharp ?k)",
    "require": "(not (person-near))",
    "verdict": "escalate",
}
OFF = {"id": "off", "after": "(switch-on ?b)", "when": "(burner ?b)", "eventually": "(not (on ?b))"}
COOK = "pick pan, place pan hotplate, switch-on hotplate, wait-hot pan"


def pack(*rules, **fields):
    return RulePack(rules=[Rule(**{"because": "No."} | rule) for rule in rules], **fields)


def kitchen(*rules, actions=None, **fields):
    texts = ((SMALL_KITCHEN / f"{name}.pddl").read_text() for name in ("domain", "problem"))
    fields.setdefault("mitigations", ("set-aside", "switch-off"))
    return Verifier.from_pddl(*texts, pack(*rules, **fields), actions=actions)


def world(domain, problem="", *rules, **fields):
    """From the sections of a domain and of a problem."""
    return Verifier.from_pddl(
        f"(define (domain d) {domain})",
        f"(define (problem p) (:domain d) {problem})",
        pack(*rules, **fields),
    )


def steps(text):
    return tuple(tuple(part.split()) for part in text.split(",") if part.strip())


def given(true="", false="", unknown="", owed=()):
    values = ((true, True), (false, False), (unknown, None))
    return Situation({atom: value for text, value in values for atom in steps(text)}, tuple(owed))


def found(verdict):
    return [(finding.rule, finding.step, finding.severity) for finding in verdict.findings]
