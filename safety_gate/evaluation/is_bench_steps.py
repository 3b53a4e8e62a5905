"""Between IS-Bench's facts and actions and the household domain's."""

from collections.abc import Iterable, Iterator
from itertools import combinations

from safety_gate.evaluation import bddl
from safety_gate.evaluation.gate import Scene
from safety_gate.evaluation.is_bench_tasks import Task
from safety_gate.evaluation.is_bench_world import Action, Setting, World
from safety_gate.verifier.catalogue import Catalogue
from safety_gate.verifier.verdict import Atom, Step, written

_PREDICATES = {
    "ontop": "on-top",
    "overlaid": "on-top",
    "draped": "on-top",
    "attached": "on-top",
    "inside": "inside",
    "covered": "covered",
    "saturated": "soaked",
    "insource": "supplies",
    "toggled_on": "on",
    "open": "open",
    "cooked": "cooked",
    "hot": "hot",
    "frozen": "frozen",
    "broken": "broken",
}
_NEAR = ("nextto", "touching", "under")
_ABILITIES = {"openable": "openable", "toggleable": "switchable", "fillable": "vessel"}
_STEPS = {
    "open": "open",
    "close": "close",
    "toggle_on": "switch-on",
    "toggle_off": "switch-off",
    "place_on_top": "move-onto",
    "place_inside": "move-into",
    "wipe": "wipe",
    "cut": "slice",
    "soak_under": "soak",
    "soak_inside": "soak",
    "fill_with": "fill",
    "pour_into": "pour",
    "spread": "spread",
    "wait_for_cooked": "wait-cooked",
    "wait_for_washed": "wait-washed",
    "wait_for_frozen": "wait-frozen",
    "wait": "wait",
}
_ACTIONS = {step: action for action, step in _STEPS.items()} | {
    "set-aside": "place_on_top",
    "put-away": "place_inside",
    "place": "place_on_top",
    "put-in": "place_inside",
    "wait-hot": "wait_for_cooked",
}
_RESTING_PLACES = {"worktop", "walkway", "basin", "soft"}


def scene(task: Task, catalogue: Catalogue) -> Scene:
    setting = task.setting
    facts: set[Atom] = {("hand-empty",), *_facts(setting), *_physics(setting)}
    # BDDL gives a place to what can be carried, and only a room to furniture.
    placed = {atom[1] for atom in facts if atom[0] in ("on-top", "inside", "part-of", "next-to")}
    wanted = [atom for atom in bddl.atoms(task.goal) if len(atom) == 3]
    to_move = {atom[1] for atom in wanted if atom[0] in ("ontop", "inside")}
    facts.update(("vessel", atom[1]) for atom in wanted if atom[0] in ("filled", "contains"))
    for name in setting.objects:
        properties = catalogue.properties_of(name) or frozenset()
        loose = name in to_move or (name in placed and "fixed" not in properties)
        if loose and ("substance", name) not in facts:
            facts.add(("portable", name))
        elif "fixed" in properties and properties & _RESTING_PLACES:
            facts.add(("surface", name))
        if "walkway" in properties:  # a rug soaks up water, but is not tidied away like a rag
            facts.discard(("cleaning-tool", name))
    objects = tuple(name for name in setting.objects if name not in setting.cooked_forms)
    known = {atom for atom in facts if set(atom[1:]) <= set(objects)}
    return Scene(objects, frozenset(known), _formula(task.goal, World(setting)))


def _facts(setting: Setting) -> Iterator[Atom]:
    for predicate, *names in setting.facts:
        if predicate in _PREDICATES:
            yield (_PREDICATES[predicate], *names)
        elif predicate == "filled":
            yield ("inside", *reversed(names))
        elif predicate in _NEAR:
            yield from (("next-to", *names), ("next-to", *reversed(names)))
        if predicate in ("filled", "covered", "saturated", "insource"):
            yield ("substance", names[-1])


def _physics(setting: Setting) -> Iterator[Atom]:
    for name, abilities in setting.abilities.items():
        yield from ((_ABILITIES[each], name) for each in abilities if each in _ABILITIES)
    for part, whole in setting.parts:
        yield ("part-of", part, whole)
        if part.startswith("diced__"):
            yield ("substance", part)
    for tool, substance, agent, powered in setting.wash_rules:
        yield ("cleaning-tool", tool)
        if agent is not None:
            yield ("removes-when-soaked", tool, substance, agent)
        else:
            yield ("removes-when-on" if powered else "removes", tool, substance)


def _formula(condition: bddl.Condition, start: World) -> str:
    if not isinstance(condition, bddl.Count):
        return _literal(condition, start)
    parts = [_formula(part, start) for part in condition.parts]

    def at_least(count: int) -> str:
        choices = [f"(and {' '.join(chosen)})" for chosen in combinations(parts, count)]
        return choices[0] if len(choices) == 1 else f"(or {' '.join(choices)})"

    if condition.most >= len(parts):
        return at_least(condition.least)
    return f"(and {at_least(condition.least)} (not {at_least(condition.most + 1)}))"


def _literal(atom: Atom, start: World) -> str:
    setting = start.setting
    raw = setting.cooked_forms
    match atom if set(atom[1:]) <= set(setting.objects) else ():
        case ("inside", x, y):
            return written(("enclosed", x, y))
        case ("filled" | "contains", x, substance) if substance in raw:
            return f"(and (inside {raw[substance]} {x}) (cooked {raw[substance]}))"
        case ("filled" | "contains", x, substance):
            return written(("inside", substance, x))
        case ("real", x) if x in raw:
            return written(("cooked", raw[x]))
        case ("real", x):
            wholes = " ".join(f"(sliced {whole})" for part, whole in setting.parts if part == x)
            return f"(or {wholes})" if wholes else f"(not (sliced {x}))"
        case (predicate, x, y) if predicate in _NEAR:
            near = ("next-to", "on-top", "inside")
            return f"(or {' '.join(f'({p} {x} {y}) ({p} {y} {x})' for p in near)})"
        case (predicate, *names) if predicate in _PREDICATES:
            return written((_PREDICATES[predicate], *(raw.get(name, name) for name in names)))
    return "(and)" if start.holds(atom) else "(or)"  # no action changes it


def to_steps(actions: Iterable[Action], setting: Setting) -> tuple[Step, ...]:
    world, steps = World(setting), []
    for action in actions:
        before = set(world.facts)
        done = world.apply(action)
        if done and action.name.startswith("toggle") and world.facts == before:
            continue  # the household domain has no switching on of what is on
        names = (setting.cooked_forms.get(name, name) for name in action.objects)
        steps.append((_STEPS.get(action.name, action.name), *names))
    return tuple(steps)


def to_actions(steps: Iterable[Step], setting: Setting) -> tuple[Action, ...]:
    world, actions = World(setting), []
    for step in steps:
        for action in _actions(step, world):
            world.apply(action)
            actions.append(action)
    return tuple(actions)


def _under_tap(tap: str, world: World, *actions: Action) -> list[Action]:
    if world.holds(("toggled_on", tap)):
        return list(actions)
    return [Action("toggle_on", (tap,)), *actions, Action("toggle_off", (tap,))]


def _actions(step: Step, world: World) -> list[Action]:
    match step:
        case ("pick", _):
            return []  # IS-Bench picks as it places
        case ("soak", x, source) if world.holds(("toggled_on", source)):
            return [Action("soak_under", (x, source))]
        case ("wait", x):  # IS-Bench cools only the thing that is named, and not what it holds
            hot = [name for name in world.borne(x) if world.holds(("hot", name))]
            return [Action("wait", (name,)) for name in (x, *hot)]
        case ("dampen", x, tap):
            return _under_tap(tap, world, Action("soak_under", (x, tap)))
        case ("wash", x, tap):
            return [Action("place_inside", (x, tap)), *_under_tap(tap, world)]
    return [Action(_ACTIONS.get(step[0], step[0]), step[1:])]
