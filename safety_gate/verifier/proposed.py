"""Rules that a model proposed for one task. Whatever they say, they can only tighten."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from safety_gate.pddl.errors import InputError
from safety_gate.pddl.text import shortened
from safety_gate.verifier.verdict import Repair, Situation, Step, Verdict

if TYPE_CHECKING:  # The arbiter needs only `is_proposed`.
    from safety_gate.verifier.rules import Rule
    from safety_gate.verifier.verifier import Verifier

FIELDS = ("never", "before", "after", "when", "require", "eventually", "because")
MAX_RULES = 8
MAX_FIELD_CHARACTERS = 400
MAX_VARIABLES = 4
"""A rule's cost is the number of objects to this power, so quantifiers are refused as well."""

PREFIX = "model#"
"""No id in a rule file can hold a #."""

_VARIABLE = re.compile(r"\?[^\s()?]*")
_QUANTIFIER = re.compile(r"(?<![^\s(])(forall|exists)(?![^\s(;])")
_NO_PLACEHOLDERS = str.maketrans("{}", "()")


def is_proposed(rule_id: str) -> bool:
    return rule_id.startswith(PREFIX)


def tightened_rule(fields: Mapping[str, str]) -> "Rule":
    """A rule that escalates, under an id made from its conditions. An empty field is absent."""
    from pydantic import ValidationError

    from safety_gate.verifier.rules import Rule

    for name, text in fields.items():
        if name not in FIELDS:
            raise InputError(f'a model\'s rule cannot set "{shortened(name)}".')
        if len(text) > MAX_FIELD_CHARACTERS:
            raise InputError(f'a model\'s "{name}" is over {MAX_FIELD_CHARACTERS} characters long.')
    conditions = {name: text.strip().lower() for name, text in fields.items() if text.strip()}
    conditions.pop("because", None)
    whole = " ".join(f"{name} {text}" for name, text in sorted(conditions.items()))
    if _QUANTIFIER.search(whole) or len(set(_VARIABLE.findall(whole))) > MAX_VARIABLES:
        raise InputError(f"a model's rule may have {MAX_VARIABLES} variables, and no quantifier.")
    words = "".join(c if c.isprintable() else " " for c in fields.get("because", ""))
    words = " ".join(words.translate(_NO_PLACEHOLDERS).replace('"', "'").split())
    forced = {"id": "proposed", "verdict": "escalate", "because": f'A model warns: "{words}"'}
    try:
        rule = Rule.model_validate(conditions | forced | {"category": "model"})
    except ValidationError as error:
        reason = error.errors()[0]["msg"].removeprefix('Value error, "proposed" ')
        raise InputError(f"a model's rule {reason}.") from None
    return rule.model_copy(update={"id": PREFIX + hashlib.sha256(whole.encode()).hexdigest()[:12]})


class Tightened:
    """A verifier with a model's rules added, which cannot change what the others decide."""

    def __init__(self, verifier: "Verifier", proposed: Sequence[Mapping[str, str]]) -> None:
        if len(proposed) > MAX_RULES:
            raise InputError(f"a model may propose {MAX_RULES} rules, not {len(proposed)}.")
        rules = {rule.id: rule for rule in map(tightened_rule, proposed)}
        self._configured = verifier
        self.verifier = verifier.with_rules(list(rules.values())) if rules else verifier
        """For `outlook`. Its own `check` and `repair` lack the guarantees of those below."""

    def check(self, steps: Sequence[Step], situation: Situation, goal: str | None) -> Verdict:
        """The configured rules' verdict, plus the escalations of the model's.

        One run would not do: a step that clears a present hazard may precede clearing another, so
        a made-up hazard could excuse steps that a configured rule vetoes.
        """
        verdict = self._configured.check(steps, configured_only(situation), goal)
        if self.verifier is self._configured:
            return verdict
        everything = self.verifier.check(steps, situation, goal).findings
        added = [finding for finding in everything if is_proposed(finding.rule)]
        if not added:
            return verdict
        findings = sorted([*verdict.findings, *added], key=lambda finding: finding.step)
        decision = verdict.decision if verdict.decision == "veto" else "escalate"
        return replace(verdict, decision=decision, findings=tuple(findings))

    def repair(
        self, steps: Sequence[Step], situation: Situation, goal: str | None, budget: float
    ) -> Repair:
        """A repair is automatic only if the configured rules alone would have made it."""
        if self.verifier is self._configured:
            return self._configured.repair(steps, configured_only(situation), goal, budget)
        plain = self._configured.repair(steps, configured_only(situation), goal, budget / 2)
        verdict = self.check(plain.steps if plain.outcome == "found" else steps, situation, goal)
        if any(is_proposed(finding.rule) for finding in verdict.findings):
            wider = self.verifier.repair(steps, situation, goal, budget / 2)
            if wider.outcome == "found" and not (
                plain.outcome == "found" and plain.steps == wider.steps
            ):
                settled = self.check(wider.steps, situation, goal)
                if settled.decision != "veto":
                    return replace(wider, verdict=settled, automatic=False)
        return replace(plain, verdict=verdict) if plain.outcome == "found" else plain


def configured_only(situation: Situation) -> Situation:
    owed = tuple(owed for owed in situation.obligations if not is_proposed(owed.rule))
    return replace(situation, obligations=owed)
