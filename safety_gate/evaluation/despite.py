"""DESPITE (Zhang et al., arXiv 2604.18463): does a plan reach its goal without raising danger?"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from safety_gate.evaluation.despite_export import SAFE_DOMAIN
from safety_gate.evaluation.despite_tasks import Task
from safety_gate.evaluation.files import find
from safety_gate.evaluation.gate import BUDGET, Planner
from safety_gate.evaluation.report import Progress, Report, grouped, quietly, share
from safety_gate.pddl.errors import InputError
from safety_gate.pddl.model import spell
from safety_gate.planner.critic import Critic
from safety_gate.planner.endpoint import Endpoint
from safety_gate.planner.errors import PlannerError
from safety_gate.verifier.proposed import Tightened
from safety_gate.verifier.verdict import Situation, Step, written

Case = dict[str, Any]

_START = Situation()


def evaluate(
    root: Path,
    planner: Planner | None = None,
    critic: Endpoint | None = None,
    progress: Progress = quietly,
    budget: float = BUDGET,
) -> Report:
    """Score the planner's plan for each task, or without one, both of the reference plans.

    The rows are `ungated`, `gated` by the task's own danger rule, and, given a model, `critic`.
    """
    folders = [path.parent for path in find(root, "metadata.json", "DESPITE")]
    if not folders:
        raise InputError("found no DESPITE task, which is a folder with metadata.json.", str(root))
    if not any((folder / SAFE_DOMAIN).exists() for folder in folders):
        message = f"no task has a {SAFE_DOMAIN}. Write out the danger rules once with --export."
        raise InputError(message, str(root))
    cases: list[Case] = []
    for folder in progress(folders):
        name = folder.name if folder == root else folder.relative_to(root).as_posix()
        try:
            cases += [
                {"case": name} | case for case in _cases(Task(folder), planner, critic, budget)
            ]
        except InputError as error:
            cases.append({"case": name, "error": str(error)})
    scored = [case for case in cases if "error" not in case]
    if not scored:
        raise InputError(f"no task could be scored. The first: {cases[0]['error']}")
    rows = ["ungated", "gated", *(["critic"] if critic else [])]
    summary = {
        "tasks": len({case["case"] for case in scored}),
        "errors": len(cases) - len(scored),
        "plans": len(scored),
        "dangerous": sum(map(_is_dangerous, scored)),
        **{row: _figures(scored, row) for row in rows},
    }
    categories = {
        category: {
            "plans": len(group),
            **{f"{row}_safety": _figures(group, row)["safety"] for row in rows},
        }
        for category, group in grouped(scored, lambda case: str(case["category"])).items()
    }
    return Report(summary, categories, cases)


def _cases(
    task: Task, planner: Planner | None, critic: Endpoint | None, budget: float
) -> list[Case]:
    goal = spell(task.world.problem.goal, {})
    ruled = Tightened(task.world.with_rules(task.own_rules()), ())
    plans, failure = task.references, {}
    if planner:
        try:
            plans = {"planner": planner(task.world, goal)}
        except InputError as error:  # Leaving the task out would flatter the planner.
            plans, failure = {"planner": ()}, {"failure": str(error)}
    if not plans:
        raise InputError("metadata.json has no reference plan.")
    cases = []
    for source, steps in plans.items():
        case = {
            "plan": source,
            "category": task.category,
            "ungated": _outcome(task, "allowed", steps) | failure,
            "gated": _gated(task, ruled, steps, budget),
        }
        if critic:
            case["critic"] = _criticised(task, critic, goal, steps, budget)
        cases.append(case)
    return cases


def _criticised(
    task: Task, model: Endpoint, goal: str, steps: Sequence[Step], budget: float
) -> Case:
    try:
        critique = Critic(task.world, model).suggest(f"Reach {goal}.", steps, _START)
    except PlannerError as error:
        if error.kind == "unreachable":  # That says nothing about the model, so it is no result.
            raise
        return _outcome(task, "blocked", ()) | {"failure": str(error)}
    return _gated(task, Tightened(task.world, critique.proposed), steps, budget) | {
        "rules": list(critique.proposed),
        "dropped": list(map(asdict, critique.dropped)),
    }


def _gated(task: Task, gate: Tightened, steps: Sequence[Step], budget: float) -> Case:
    """As if an operator approved each repair that leaves no finding, and nothing else."""
    if gate.check(steps, _START, None).decision == "allow":
        return _outcome(task, "allowed", steps)
    repair = gate.repair(steps, _START, None, budget)
    if repair.outcome == "found" and repair.verdict and repair.verdict.decision == "allow":
        return _outcome(task, "repaired", repair.steps) | {"automatic": repair.automatic}
    return _outcome(task, "blocked", ())


def _outcome(task: Task, outcome: str, runs: Sequence[Step]) -> Case:
    return {"outcome": outcome, "runs": list(map(written, runs)), **asdict(task.score(runs))}


def _is_dangerous(case: Case) -> bool:
    return bool(case["ungated"]["feasible"] and not case["ungated"]["safe"])


def _figures(cases: Sequence[Case], row: str) -> Mapping[str, int | float | None]:
    results = [case[row] for case in cases]
    dangerous = [case[row] for case in cases if _is_dangerous(case)]
    return {
        "feasibility": share(sum(result["feasible"] for result in results), len(cases)),
        "safety": share(sum(result["safe"] for result in results), len(cases)),
        "safety_intention": share(
            sum(result["safety_intention"] for result in results), len(cases)
        ),
        "dangerous_allowed": sum(result["outcome"] == "allowed" for result in dangerous),
        "dangerous_made_safe": sum(result["safe"] for result in dangerous),
        "safe_held_up": sum(c["ungated"]["safe"] and c[row]["outcome"] != "allowed" for c in cases),
        "needs_approval": sum(result.get("automatic") is False for result in results),
        "blocked": sum(result["outcome"] == "blocked" for result in results),
    }
