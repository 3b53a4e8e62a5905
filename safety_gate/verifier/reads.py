"""Which predicates and functions can decide a verdict."""

from safety_gate.pddl.model import Expression, Formula, Operation, atoms, fluents
from safety_gate.verifier.run import Setting


def names_read(setting: Setting, goal: Formula, tallies: bool = True) -> frozenset[str]:
    """The basic ones. Without `tallies`, adding to a function does not count as reading it."""
    world, rulebook, _ = setting
    formulas = [goal]
    formulas += [f for constraint in world.problem.constraints for f in constraint.formulas]
    formulas += [f for rule in rulebook.rules.values() for f in (rule.cause, rule.wanted)]
    numbers: list[Expression] = []
    for action in world.actions.values():
        effects = action.effects
        formulas.append(action.precondition)
        if action.ending:
            effects += action.ending.effects
            formulas.append(action.ending.condition)
            numbers += [value for _, value in action.ending.duration]
        formulas += [effect.condition for effect in effects]
        updates = [update for effect in effects for update in effect.updates]
        numbers += [update.value for update in updates]
        numbers += [update.atom for update in updates if tallies and update.operator != "assign"]
    found = [atom for formula in formulas for atom in atoms(formula)]
    names = {atom[0] for atom in (*found, *fluents(Operation("+", tuple(numbers))))}
    names = names.union(*(world.definitions.basis.get(name, ()) for name in names))
    return frozenset(names - world.problem.domain.derived.keys())
