"""What outlives a plan: facts that no sensor reports, and open obligations."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from safety_gate.verifier.proposed import is_proposed
from safety_gate.verifier.questions import Checked
from safety_gate.verifier.verdict import Atom, Obligation, Value

DebtKey = tuple[str, tuple[str, ...]]


def key_of(obligation: Obligation) -> DebtKey:
    return obligation.rule, obligation.objects


@dataclass(frozen=True, slots=True)
class Debt:
    """An obligation whose seconds are counted by the clock."""

    obligation: Obligation
    due: float | None = None
    near: float | None = None
    """From when the gate acts on it by itself."""

    @property
    def key(self) -> DebtKey:
        return key_of(self.obligation)

    def shifted(self, seconds: float) -> "Debt":
        if self.due is None or self.near is None:
            return self
        return Debt(self.obligation, self.due + seconds, self.near + seconds)

    def at(self, now: float) -> Obligation:
        return replace(self.obligation, seconds_left=None if self.due is None else self.due - now)


@dataclass(frozen=True, slots=True)
class Memory:
    facts: Mapping[Atom, Value] = field(default_factory=dict)
    debts: tuple[Debt, ...] = ()

    def owing(self, obligations: Iterable[Obligation], now: float, margin: float) -> "Memory":
        """With these too. One that is already open keeps its earlier deadline."""
        debts = {debt.key: debt for debt in self.debts}
        for obligation in obligations:
            left = obligation.seconds_left
            debt = Debt(obligation)
            if left is not None:
                debt = Debt(obligation, now + left, now + left - min(margin, left / 2))
            debts.setdefault(debt.key, debt)
        return Memory(self.facts, tuple(debts.values()))

    def keeping(self, keys: Iterable[DebtKey]) -> "Memory":
        kept = set(keys)
        return Memory(self.facts, tuple(debt for debt in self.debts if debt.key in kept))

    def lasting(self) -> "Memory":
        """Without what a model's rules opened: those bind one task, and never move the arm."""
        return self.keeping(d.key for d in self.debts if not is_proposed(d.obligation.rule))

    def if_interrupted(self, step: Checked, started: float, margin: float) -> "Memory":
        """Nobody knows how far the step got: its changes are unknown, its obligations open."""
        facts = {**self.facts, **dict.fromkeys(step.assumed)}
        return Memory(facts, self.debts).owing(step.opens, started, margin)

    def if_finished(self, step: Checked, started: float, margin: float) -> "Memory":
        cleared = set(map(key_of, step.clears))
        debts = tuple(_one_step_later(debt) for debt in self.debts if debt.key not in cleared)
        return Memory({**self.facts, **step.assumed}, debts).owing(step.opens, started, margin)


def _one_step_later(debt: Debt) -> Debt:
    steps = debt.obligation.steps_left
    if steps is None:
        return debt
    return replace(debt, obligation=replace(debt.obligation, steps_left=steps - 1))
