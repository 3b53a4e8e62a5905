"""The policy's kitchen, set up for episodes outside the stack. This module needs no ROS."""

import multiprocessing
import os
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from typing import TypeVar

from tqdm import tqdm

from safety_gate.arbiter.cell import load_cell_file
from safety_gate.arbiter.grounds import load_reviewer
from safety_gate.arbiter.timing import Timing
from safety_gate.motion.check import MotionCheck
from safety_gate.motion.workspace import Workspace
from safety_gate.nodes.motion_facts import Conditions
from safety_gate.sim.imitation_episodes import ACTION, Bench
from safety_gate.sim.layout import Layout
from safety_gate.skills.policy.chunks import Shaper
from safety_gate.skills.policy.settings import load_policy_file
from safety_gate.verifier.shipped import CONFIG
from safety_gate.verifier.yaml_file import load_yaml

KITCHEN = CONFIG / "kitchen"


Found = TypeVar("Found")


def on_all_cores(episode: Callable[[int], Found], seeds: range) -> list[Found]:
    """Each episode depends on its seed alone, so the number of cores changes no result."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    workers = min(len(os.sched_getaffinity(0)), len(seeds))
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        found = pool.map(episode, seeds)
        return list(tqdm(found, "Episodes", len(seeds), leave=False, disable=None))


@cache
def kitchen_bench() -> Bench:
    cell = load_cell_file(KITCHEN / "policy_cell.yaml")
    file, robot = load_policy_file(KITCHEN / "policy.yaml"), cell.load_robot()
    workspace, verifier = load_yaml(cell.workspace, Workspace), load_reviewer(cell).verifier
    conditions = Conditions(workspace, verifier, cell.workspace)
    stated = {atom: False for atom in verifier.problem.init if atom[0] in cell.sensed}

    @cache
    def judge(
        facts: frozenset[tuple[str, ...]],
    ) -> tuple[tuple[str, ...], Mapping[str, bool | None]]:
        return conditions.judge(stated | dict.fromkeys(facts, True))

    return Bench(
        robot,
        load_yaml(KITCHEN / "scene.yaml", Layout),
        file,
        Shaper(robot, file),
        MotionCheck(robot, workspace),
        judge,
        cell.actions[ACTION].time_limit,
        Timing().warning_speed,
    )
