"""Running the examples that rules carry."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from safety_gate.pddl.errors import InputError
from safety_gate.pddl.model import Domain
from safety_gate.pddl.plan import read_plan
from safety_gate.pddl.reader import read_domain, read_problem
from safety_gate.pddl.text import read_text
from safety_gate.verifier.rules import Example, Rule, RulePack, listed
from safety_gate.verifier.verdict import Situation, Verdict
from safety_gate.verifier.verifier import Verifier


@dataclass(frozen=True, slots=True)
class Trial:
    """One example's result."""

    rule: str
    name: str
    file: str | None
    line: int | None
    expected: str
    verdict: Verdict

    @property
    def got(self) -> str:
        """The decision, with "warn" for an allowed plan that this rule warns of."""
        return "warn" if self.verdict.decision == "allow" and self._own else self.verdict.decision

    @property
    def problem(self) -> str:
        """Empty if it passed. A veto for some other reason shows nothing about the rule."""
        if not self.verdict.feasible:
            return "the plan is infeasible"
        if self.got != self.expected:
            return f"expected {self.expected}, got {self.got}"
        if self.expected != "allow" and self.expected not in self._own:
            return f"the decision is {self.got}, but not because of this rule"
        return ""

    @property
    def _own(self) -> set[str]:
        return {finding.severity for finding in self.verdict.findings if finding.rule == self.rule}


def run_examples(pack: RulePack, domain: str | None = None) -> Iterator[Trial]:
    """Each is checked under all rules that share its domain. `domain` is a path that overrides."""

    def domain_of(rule: Rule) -> str | None:
        return domain or (pack.places[rule.id].domain if rule.id in pack.places else None)

    @cache
    def load(path: str) -> tuple[Domain, RulePack]:
        rules = tuple(rule for rule in pack.rules if domain_of(rule) == path)
        model = read_domain(read_text(path), path, pack.open_world)
        return model, pack.model_copy(update={"rules": rules})

    for rule in pack.rules:
        for number, example in enumerate(rule.examples):
            where = pack.where(rule.id, f"examples {number}")
            if (path := domain_of(rule)) is None:
                raise InputError('examples need a domain. Give "domain: FILE" or --domain.', *where)
            try:
                verdict = _verdict(example, *load(path))
            except InputError as error:
                if error.source not in (None, "goal"):
                    raise
                raise InputError(f'an example of "{rule.id}": {error.message}', *where) from None
            yield Trial(rule.id, example.name or str(number + 1), *where, example.expect, verdict)


def _verdict(example: Example, domain: Domain, pack: RulePack) -> Verdict:
    objects, init, unknown, plan = (
        "\n".join(listed(part))
        for part in (example.objects, example.init, example.unknown, example.plan)
    )
    text = f"(define (problem example) (:objects {objects}\n) (:init {init}\n))"
    situation = Situation(dict.fromkeys(read_plan(unknown).steps))
    verifier = Verifier(read_problem(text, domain), pack)
    return verifier.check(read_plan(plan).steps, situation, example.goal)
