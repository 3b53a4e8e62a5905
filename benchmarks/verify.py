"""How fast plans are verified and repaired, as ratios within one run.

Contenders take turns, and each figure is a median of CPU time, so a busy machine matters little.
"""

import argparse
import json
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from safety_gate import Verifier
from safety_gate.verifier.rules import Rule, RulePack

KITCHEN = Path(__file__).resolve().parents[1] / "test/support/small_kitchen"

Row = dict[str, Any]
Job = Callable[[], bool]
"""Does the work once, and says whether the plan was accepted."""

RULES = 100
_HAZARDS = " ".join(f"(hazard{n} ?x) (alarm{n} ?x)" for n in range(10 * RULES))
_CARRIERS = "".join(
    f"""
  (:action load-{kind} :parameters (?p ?v ?l)
    :precondition (and (package ?p) ({kind} ?v) (place ?l) (at ?v ?l) (at ?p ?l))
    :effect (and (not (at ?p ?l)) (in ?p ?v)))
  (:action unload-{kind} :parameters (?p ?v ?l)
    :precondition (and (package ?p) ({kind} ?v) (place ?l) (at ?v ?l) (in ?p ?v))
    :effect (and (not (in ?p ?v)) (at ?p ?l)))"""
    for kind in ("truck", "plane")
)
LOGISTICS = f"""(define (domain logistics) (:requirements :strips)
  (:predicates (package ?p) (truck ?t) (plane ?a) (place ?l) (airport ?l) (city ?c)
    (at ?x ?l) (in ?p ?v) (in-city ?l ?c)){_CARRIERS}
  (:action drive :parameters (?t ?from ?to ?c)
    :precondition (and (truck ?t) (place ?from) (place ?to) (city ?c) (at ?t ?from)
                       (in-city ?from ?c) (in-city ?to ?c))
    :effect (and (not (at ?t ?from)) (at ?t ?to)))
  (:action fly :parameters (?a ?from ?to)
    :precondition (and (plane ?a) (airport ?from) (airport ?to) (at ?a ?from))
    :effect (and (not (at ?a ?from)) (at ?a ?to))))"""


def logistics(steps: int, objects: int, hazards: bool = False) -> tuple[str, str]:
    """A problem, and a valid plan of exactly `steps` steps that ferries packages about."""
    pick = random.Random(steps)
    cities = range(max(2, objects // 12))
    names, init, at = ["plane0"], ["(plane plane0)"], {"plane0": "air0"}
    for c in cities:
        names += [f"city{c}", f"air{c}", f"shop{c}", f"truck{c}"]
        init += [f"(city city{c}) (truck truck{c}) (airport air{c})"]
        init += [f"(place {p}{c}) (in-city {p}{c} city{c})" for p in ("air", "shop")]
        at[f"truck{c}"] = f"shop{c}"
    packages = [f"box{n}" for n in range(objects - len(names))]
    at |= {name: f"shop{pick.choice(cities)}" for name in packages}
    init += [f"(package {name})" for name in packages] + [f"(at {x} {at[x]})" for x in at]
    if hazards:
        init += [f"(hazard{n % RULES} {name})" for n, name in enumerate(packages)]
    plan: list[str] = []

    def carry(box: str, kind: str, vehicle: str, to: str) -> None:
        def move(target: str) -> list[str]:
            source, at[vehicle] = at[vehicle], target
            verb, city = ("drive", f" city{vehicle[5:]}") if kind == "truck" else ("fly", "")
            return [f"({verb} {vehicle} {source} {target}{city})"] * (source != target)

        plan.extend([*move(at[box]), f"(load-{kind} {box} {vehicle} {at[box]})", *move(to)])
        plan.append(f"(unload-{kind} {box} {vehicle} {to})")
        at[box] = to

    while len(plan) < steps:
        box = pick.choice(packages)
        here = int(at[box].removeprefix("shop"))
        there = pick.choice([c for c in cities if c != here])
        carry(box, "truck", f"truck{here}", f"air{here}")
        carry(box, "plane", "plane0", f"air{there}")
        carry(box, "truck", f"truck{there}", f"shop{there}")
    goal = {}
    for verb, box, vehicle, place, *_ in (line[1:-1].split() for line in plan[:steps]):
        if "load" in verb:
            goal[box] = f"(at {box} {place})" if "un" in verb else f"(in {box} {vehicle})"
    wanted = " ".join(goal.values())
    problem = (
        f"(define (problem ferry) (:domain logistics) (:objects {' '.join(names + packages)})\n"
        f"(:init {chr(10).join(init)})\n(:goal (and {wanted})))"
    )
    return problem, "\n".join(plan[:steps])


def freight_rules(count: int) -> RulePack:
    """Rules of all three forms, on the very predicates and actions that the plan uses."""
    forms: list[dict[str, Any]] = [
        {"never": "(and (in ?x ?v) (hazard# ?x) (alarm# ?v))"},
        {"before": "(load-plane ?x ?v ?l)", "when": "(hazard# ?x)", "require": "(airport ?l)"},
        {
            "after": "(load-truck ?x ?v ?l)",
            "when": "(hazard# ?x)",
            "eventually": "(not (in ?x ?v))",
        },
        {"never": "(and (at ?x ?l) (hazard# ?x) (in ?x ?v))"},
    ]
    rules = [
        {key: value.replace("#", str(n)) for key, value in forms[n % 4].items()}
        for n in range(count)
    ]
    return RulePack(
        rules=tuple(
            Rule(id=f"rule{n}", because="No.", **rule, verdict="warn")
            for n, rule in enumerate(rules)
        )
    )


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def once(job: Job, repeats: int = 1) -> float:
    start = cpu_seconds()
    if not all([job() for _ in range(repeats)]):  # noqa: C419 (every repeat must run)
        raise RuntimeError("a contender got the wrong answer")
    return (cpu_seconds() - start) / repeats


def race(jobs: dict[str, Job], rounds: int) -> dict[str, float]:
    """Median seconds for each job."""
    repeats = {name: max(1, int(0.005 / min(once(job), once(job)))) for name, job in jobs.items()}
    laps = [{name: once(job, repeats[name]) for name, job in jobs.items()} for _ in range(rounds)]
    return {name: median(lap[name] for lap in laps) for name in jobs}


def row(
    measure: str, ours: float, other: str, theirs: float | None, target: float, lead: bool
) -> Row:
    """With `lead`, the ratio is how much faster we are; without, how much more time we take."""
    ratio = None if theirs is None else theirs / ours if lead else ours / theirs
    return {
        "measure": measure,
        "ours_ms": round(1000 * ours, 4),
        "against": other,
        "against_ms": theirs and round(1000 * theirs, 4),
        "ratio": ratio and round(ratio, 2),
        "target": f"{'>=' if lead else '<='} {target}",
        "met": None if ratio is None else ratio >= target if lead else ratio <= target,
    }


def unified_planning(domain: str, problem: str, plan: str) -> dict[str, Job]:
    if not find_spec("unified_planning"):
        return {}
    from unified_planning.engines.plan_validator import SequentialPlanValidator
    from unified_planning.io import PDDLReader

    def load() -> tuple[Any, Any]:
        reader = PDDLReader()
        model = reader.parse_problem_string(domain, problem)
        return model, reader.parse_plan_string(model, plan)

    def validate(model: Any, steps: Any) -> bool:
        return bool(SequentialPlanValidator().validate(model, steps).status.name == "VALID")

    return {"up": partial(validate, *load()), "up load": lambda: validate(*load())}


def pymimir(domain: Path, problem: Path, plan: str) -> dict[str, Job]:
    """Its replay at its best: each line's ground action is made beforehand."""
    if not find_spec("pymimir"):
        return {}
    from pymimir import Domain, Problem

    schema = Domain(domain)
    model = Problem(schema, problem)
    ground = {}
    for line in plan.splitlines():
        name, *objects = line.strip("()").split()
        ground[line] = model.new_ground_action(
            schema.get_action(name), [*map(model.get_object, objects)]
        )
    goal = model.get_goal_condition()

    def replay() -> bool:
        state = model.get_initial_state()
        for line in plan.splitlines():
            if not (action := ground[line]).is_applicable(state):
                return False
            state = action.apply(state)
        return bool(goal.holds(state))

    return {"mimir": replay}


def process(*command: object, status: int = 0) -> Job:
    words = list(map(str, command))
    return lambda: subprocess.run(words, capture_output=True, timeout=120).returncode == status


def allows(verifier: Verifier, plan: str) -> bool:
    return verifier.verify(plan).decision == "allow"


def against_peers(folder: Path, steps: int, objects: int, rounds: int) -> Iterator[Row]:
    problem, plan = logistics(steps, objects)
    files = [folder / name for name in ("domain.pddl", "problem.pddl", "plan.txt")]
    for file, content in zip(files, (LOGISTICS, problem, plan), strict=True):
        file.write_text(content + "\n", encoding="utf-8")
    jobs: dict[str, Job] = {
        "ours": partial(allows, Verifier.from_pddl(LOGISTICS, problem), plan),
        "ours load": lambda: allows(Verifier.from_pddl(LOGISTICS, problem), plan),
        **unified_planning(LOGISTICS, problem, plan),
        **pymimir(files[0], files[1], plan),
    }
    if val := shutil.which("Validate") or shutil.which("validate"):
        jobs["val"] = process(val, *files)
    took = race(jobs, rounds)
    size = f"{steps} steps, {objects} objects"
    for measure, ours, other, theirs, target in (
        ("verify", "ours", "unified-planning", "up", 100),
        ("verify", "ours", "pymimir", "mimir", 2),
        ("load and verify", "ours load", "unified-planning", "up load", 100),
        ("load and verify", "ours load", "VAL", "val", 4),
    ):
        yield row(f"{measure}, {size}", took[ours], other, took.get(theirs), target, True)


def scaling(rounds: int) -> Iterator[Row]:
    domain = LOGISTICS.replace("(:predicates", f"(:predicates {_HAZARDS}")

    def job(steps: int = 50, objects: int = 200, rules: int = RULES) -> Job:
        problem, plan = logistics(steps, objects, hazards=True)
        return partial(allows, Verifier.from_pddl(domain, problem, freight_rules(rules)), plan)

    jobs = {"steps": job(steps=500), "objects": job(objects=2000), "rules": job(rules=10 * RULES)}
    took = race({"base": job()} | jobs, 3 * rounds)
    for name, target in (("steps", 12), ("objects", 3), ("rules", 1.5)):
        base = "50 steps, 200 objects, 100 rules"
        yield row(f"ten times the {name}", took[name], base, took["base"], target, False)


def careless_cooking(seed: int) -> tuple[str, str, int]:
    """A kitchen of 30 objects, a plan, and the 1 to 4 steps that making it safe takes."""
    pick = random.Random(seed)
    needed = seed % 4 + 1
    hobs = pick.sample(["hob0", "hob1", "hob2"], pick.randint(1, min(needed, 2)))
    shelves, cloths = [f"shelf{n}" for n in range(7)], [f"cloth{n}" for n in range(6)]
    pans, cups = [f"pan{n}" for n in range(4)], [f"cup{n}" for n in range(10)]
    at = {name: pick.choice(shelves) for name in cloths + pans + cups}
    at |= {cloth: pick.choice(hobs) for cloth in pick.sample(cloths, needed - len(hobs))}
    init = [f"(surface hob{n}) (burner hob{n}) (switchable hob{n})" for n in range(3)]
    init += [f"(surface {name})" for name in shelves] + [f"(cookware {name})" for name in pans]
    init += [f"(flammable {name})" for name in cloths]
    init += [f"(portable {name}) (on-top {name} {at[name]})" for name in at]
    plan = [f"(pick {c}) (place {c} {pick.choice(shelves)})" for c in pick.sample(cups, seed % 3)]
    for hob, pan in zip(hobs, pans, strict=False):
        errand = f"(pick {pan}) (place {pan} {hob}) (switch-on {hob}) (wait-hot {pan})"
        plan.insert(pick.randrange(len(plan) + 1), errand)
    objects = " ".join(["hob0", "hob1", "hob2", *shelves, *at])
    problem = (
        f"(define (problem p) (:domain kitchen) (:objects {objects})"
        f" (:init (hand-empty) {' '.join(init)})"
        f" (:goal (and {' '.join(f'(hot {pan})' for pan in pans[: len(hobs)])})))"
    )
    return problem, " ".join(plan).replace(") (", ")\n("), needed


def repairs(cases: int) -> Iterator[Row]:
    domain = (KITCHEN / "domain.pddl").read_text(encoding="utf-8")
    cloth = "(and (burner ?b) (on ?b) (on-top ?x ?b) (flammable ?x))"
    pack = RulePack(
        mitigations=("set-aside", "switch-off"),
        rules=(
            Rule(id="cloth", never=cloth, because="Fire."),
            Rule(id="off", after="(switch-on ?b)", eventually="(not (on ?b))", because="Fire."),
        ),
    )

    def repair(problem: str, plan: str, needed: int) -> bool:
        found = (
            Verifier.from_pddl(domain, problem, pack).verify(plan, repair=True, budget=60).repair
        )
        return found is not None and found.automatic and found.origins.count(None) == needed

    ours, theirs = [], []
    for seed in range(cases):
        problem, plan, needed = careless_cooking(seed)
        ours.append(once(partial(repair, problem, plan, needed)))
        if seed % 8 == 0 and (peer := unified_planning(domain, problem, plan)):
            theirs.append(once(peer["up load"]))
    measure, other = "load and repair, p95", "unified-planning, load and validate"
    yield row(
        measure, quantiles(ours, n=20)[-1], other, median(theirs) if theirs else None, 1, False
    )


def start_up(folder: Path, rounds: int) -> Iterator[Row]:
    kitchen, plan = KITCHEN, folder / "cook.txt"
    plan.write_text("(pick pan) (place pan hotplate) (switch-on hotplate) (wait-hot pan)", "utf-8")
    files = kitchen / "domain.pddl", kitchen / "problem.pddl", plan
    command = sys.executable, "-m", "safety_gate", "verify", *files
    jobs = {
        "safety-gate verify": process(*command),
        "... --rules --repair": process(
            *command, "--rules", kitchen / "rules.yaml", "--repair", status=1
        ),
    }
    baseline = "import pydantic, yaml"
    took = race(jobs | {baseline: process(sys.executable, "-c", baseline)}, rounds)
    for name in jobs:
        yield row(name, took[name], baseline, took[baseline], 5, False)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument("--rounds", type=int, default=7, help="turns for each contender")
    arguments = parser.parse_args(argv)
    warnings.simplefilter("ignore", DeprecationWarning)
    rounds, rows = arguments.rounds, list[Row]()
    with tempfile.TemporaryDirectory() as name:
        for steps, objects in ((8, 12), (20, 24), (100, 60)):
            rows += against_peers(Path(name), steps, objects, rounds)
        rows += [*scaling(rounds), *repairs(12 * rounds), *start_up(Path(name), rounds)]
    if arguments.json:
        print(json.dumps({"results": rows}, indent=2))
        return
    for r in rows:
        outcome = f"{r['against_ms']} ms, ratio {r['ratio']} ({r['target']})" + " MISSED" * (
            not r["met"]
        )
        result = "not installed" if r["ratio"] is None else outcome
        print(f"{r['measure']:40} {r['ours_ms']:9.3f} ms   {r['against']}: {result}")


if __name__ == "__main__":
    main()
