"""Answers an executor's questions. The same question always gets the same check."""

from collections.abc import Collection, Mapping
from functools import lru_cache

from safety_gate.pddl.errors import InputError
from safety_gate.verifier.proposed import Tightened, configured_only
from safety_gate.verifier.questions import Answer, Checked, Question, Searched, Unanswered
from safety_gate.verifier.senses import spelt_out
from safety_gate.verifier.verdict import Situation
from safety_gate.verifier.verifier import Verifier

_Frozen = tuple[tuple[tuple[str, str], ...], ...]


class Reviewer:
    def __init__(self, verifier: Verifier, sensed: Collection[str]) -> None:
        self.verifier = verifier
        self._sensed = frozenset(sensed)
        self._tightened = lru_cache(maxsize=4)(self._tighten)

    def answer(self, question: Question) -> Answer:
        given = question.situation
        try:
            situation = Situation(spelt_out(given.facts, self.verifier.problem), given.obligations)
            rules = self._tightened(tuple(map(_frozen, question.proposed)))
            if question.kind == "check":
                return self._check(rules, question, situation)
            if question.kind == "repair":
                found = rules.repair(question.steps, situation, question.goal, question.budget)
            else:
                found = self.verifier.make_safe(configured_only(situation), question.budget)
        except InputError as error:
            return Unanswered(str(error))
        return Searched(found.outcome, found.steps, found.origins, found.automatic)

    def _tighten(self, proposed: _Frozen) -> Tightened:
        return Tightened(self.verifier, [dict(rule) for rule in proposed])

    def _check(self, rules: Tightened, question: Question, situation: Situation) -> Checked:
        verdict = rules.check(question.steps, situation, question.goal)
        if not question.steps or verdict.decision == "veto":
            return Checked(verdict, rules.verifier.outlook(None, situation).owed)
        outlook = rules.verifier.outlook(question.steps[0], situation)
        after = Situation({**situation.facts, **outlook.effects}, outlook.owed)
        left = {(owed.rule, owed.objects) for owed in rules.verifier.outlook(None, after).owed}
        before = self.verifier.facts(situation)
        return Checked(
            verdict,
            outlook.owed,
            outlook.opens,
            clears=tuple(owed for owed in outlook.owed if (owed.rule, owed.objects) not in left),
            sensed={a: value for a, value in outlook.effects.items() if a[0] in self._sensed},
            assumed={
                atom: value
                for atom, value in outlook.effects.items()
                if atom[0] not in self._sensed and not _same(before.get(atom, False), value)
            },
        )


def _same(old: object, new: object) -> bool:
    return type(old) is type(new) and old == new  # An undefined number is not a zero.


def _frozen(rule: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    return tuple(sorted(rule.items()))
