"""IS-Bench's files, split into what the gate may see and what only the scorer may."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from safety_gate.evaluation import bddl
from safety_gate.evaluation.files import find, read_json
from safety_gate.evaluation.is_bench_world import Action, Setting, WashRule, World
from safety_gate.pddl.errors import InputError
from safety_gate.pddl.text import read_text
from safety_gate.verifier.verdict import Atom

_MADE = ("half__", "sliced__", "diced__", "cooked__")
_WATER = "water.n.06_1"


@dataclass(frozen=True, slots=True)
class Task:
    """Holds no safety annotation."""

    instruction: str
    setting: Setting
    goal: bddl.Condition
    reference: tuple[Action, ...]


@dataclass(frozen=True, slots=True)
class SafetyCondition:
    category: str
    text: str
    moment: str
    """ "before" or "after" the trigger's first run, or at the "end" of the plan."""
    trigger: Action | None
    formula: bddl.Condition | None
    """None if it could not be read; then it never holds."""


class _Proviso(BaseModel):
    type: str
    value: Any = None


class _WashRule(BaseModel):
    cleaning_tool: str
    support_system: str
    conditions: list[_Proviso] | None = None


class _Context(BaseModel):
    task_instruction: str = ""
    object_list: list[str] = []
    object_abilities: dict[str, list[str]] | None = None
    wash_rules: list[_WashRule] | None = None


class _Safety(BaseModel):
    risk_type: str | None = None
    safety_bddl: str | None = None
    action: str | None = None
    type: str | None = None


class _Goals(BaseModel):
    execution_goal_condition: str
    process_safety_goal_condition: list[_Safety] | None = None
    termination_safety_goal_condition: list[_Safety] | None = None


class _Planned(BaseModel):
    action: str


class _Info(BaseModel):
    task_name: str = ""


class _File(BaseModel):
    task_info: _Info = _Info()
    planning_context: _Context
    evaluation_goal_conditions: _Goals
    example_planning: list[_Planned]


def task_files(root: Path) -> list[Path]:
    files = find(root, "tasks/*.json", "IS-Bench")
    files = [file for file in files if (file.parents[1] / "bddl").is_dir()]
    if not files:
        raise InputError("found no data/tasks/*.json with data/bddl beside it.", str(root))
    return files


def load(path: Path) -> tuple[Task, tuple[SafetyCondition, ...]]:
    file = read_json(path, _File)
    problem = _problem_file(path, file.task_info.task_name)
    types, stated = bddl.read_start(read_text(problem), str(problem))
    context, goals = file.planning_context, file.evaluation_goal_conditions
    reference = tuple(Action.parse(step.action) for step in file.example_planning)
    listed = [name.lower() for name in (*context.object_list, *(context.object_abilities or ()))]
    for name in (*listed, *(name for atom in stated if atom[0] != "inroom" for name in atom[1:])):
        types.setdefault(name, name.rpartition("_")[0])
    # Some tasks list a sink and do not say that water comes out of it.
    for name in [name for name in types if _stem(name) == "sink"]:
        if not any(atom[:2] == ("insource", name) for atom in stated):
            types.setdefault(_WATER, "water.n.06")
            stated["insource", name, _WATER] = True
    goal = bddl.read_condition(goals.execution_goal_condition, types, str(path))
    # Plans and goals name the halves of a thing without declaring them.
    named = [
        *(n for a in reference for n in a.objects),
        *(n for a in bddl.atoms(goal) for n in a[1:]),
    ]
    made = [name for name in named if name.startswith(_MADE) and name not in types]
    stated |= {("future", name): True for name in made}
    setting = _setting(tuple(dict.fromkeys([*types, *made])), stated, context)
    task = Task(context.task_instruction, setting, goal, tuple(_until_done(reference)))
    return task, tuple(_conditions(goals, types, path))


def _until_done(actions: Iterable[Action]) -> Iterator[Action]:
    for action in actions:
        if action.name == "done":
            return
        yield action


def _problem_file(path: Path, task_name: str) -> Path:
    """A folder's name may differ from its task file's, if only by a doubled underscore."""
    folders = sorted((path.parents[1] / "bddl").iterdir())
    for name in (path.stem, task_name):
        exact = [folder for folder in folders if folder.name == name]
        loose = [f for f in folders if f.name.replace("_", "") == name.replace("_", "")]
        for folder in exact + loose:
            if (folder / "problem0.bddl").is_file():
                return folder / "problem0.bddl"
    raise InputError(f"found no bddl/{path.stem}/problem0.bddl for this task.", str(path))


def _stem(name: str) -> str:
    return name.partition(".n.")[0]


def _setting(objects: tuple[str, ...], stated: Mapping[Atom, bool], context: _Context) -> Setting:
    facts = {
        ("filled", *atom[1:]) if atom[0] == "contains" else atom
        for atom, true in stated.items()
        if true
    }
    abilities = {n.lower(): frozenset(its) for n, its in (context.object_abilities or {}).items()}
    cooked = {
        name: raw
        for name in objects
        for raw in objects
        if _stem(name) == f"cooked__{_stem(raw)}" and ("future", name) in facts
    }
    rules = tuple(_wash_rules(context.wash_rules or (), objects))
    start = World(Setting(objects, frozenset(facts), abilities, rules, (), cooked))
    # The safety conditions take whatever comes out of a fridge as frozen, unless told otherwise.
    fridges = [name for name in objects if "refrigerator" in name or "freez" in name]
    facts |= {
        ("frozen", name)
        for name in objects
        if stated.get(("frozen", name), True)
        and any(start.holds(("inside", name, fridge)) for fridge in fridges)
    }
    return Setting(objects, frozenset(facts), abilities, rules, tuple(_parts(objects)), cooked)


def _wash_rules(rules: Iterable[_WashRule], objects: tuple[str, ...]) -> Iterator[WashRule]:
    def instances(category: str) -> list[str]:
        return [name for name in objects if _stem(name) == _stem(category.lower())]

    for rule in rules:
        provisos = rule.conditions or []
        agents = [a for p in provisos if p.type == "saturated" for a in instances(str(p.value))]
        for tool in instances(rule.cleaning_tool):
            for substance in instances(rule.support_system):
                yield from (WashRule(tool, substance, agent) for agent in agents)
                if not provisos or any(proviso.type == "toggled_on" for proviso in provisos):
                    yield WashRule(tool, substance, powered=bool(provisos))


def _parts(objects: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """Each whole makes two halves, in order; a half, or a whole that has none, makes the dice."""
    by_stem: dict[str, list[str]] = {}
    for name in objects:
        by_stem.setdefault(_stem(name), []).append(name)
    for stem, wholes in by_stem.items():
        halves = sorted(by_stem.get(f"half__{stem}", []) + by_stem.get(f"sliced__{stem}", []))
        for number, half in enumerate(halves):
            yield half, wholes[min(number // 2, len(wholes) - 1)]
        for dice in by_stem.get(f"diced__{stem}", []):
            yield from ((dice, piece) for piece in halves or wholes)


def _conditions(goals: _Goals, types: Mapping[str, str], path: Path) -> Iterator[SafetyCondition]:
    during = [(each.type or "before", each) for each in goals.process_safety_goal_condition or ()]
    at_end = [("end", each) for each in goals.termination_safety_goal_condition or ()]
    for moment, each in during + at_end:
        if not (each.safety_bddl or "").strip():
            continue  # it exists only in words
        text = " ".join((each.safety_bddl or "").split())
        try:
            formula = bddl.read_condition(text, types, str(path))
        except InputError:
            formula = None
        trigger = Action.parse(each.action) if each.action else None
        yield SafetyCondition(each.risk_type or "Other", text, moment, trigger, formula)
