"""The simulated kitchen with the motion check between the skills and the controllers."""

from functools import cache
from types import SimpleNamespace

from support.kitchen_cell import ROBOT, Kitchen

from safety_gate.arbiter.cell import load_cell_file
from safety_gate.arbiter.grounds import load_reviewer
from safety_gate.motion.check import MotionCheck
from safety_gate.motion.ruling import Circumstances
from safety_gate.motion.tracking import Corridor
from safety_gate.motion.workspace import Workspace
from safety_gate.nodes.motion_facts import Conditions
from safety_gate.sim.sensors import PREDICATES
from safety_gate.skills.commands import Grip, Wait
from safety_gate.verifier.shipped import CONFIG
from safety_gate.verifier.yaml_file import load_yaml

FOLDER = CONFIG / "kitchen"
WORKSPACE = load_yaml(FOLDER / "workspace.yaml", Workspace)
VERIFIER = load_reviewer(load_cell_file(FOLDER / "cell.yaml")).verifier
CONDITIONS = Conditions(WORKSPACE, VERIFIER, "workspace.yaml")


@cache
def kitchen_check():
    return MotionCheck(ROBOT, WORKSPACE)


def laid_over(facts):
    """Sensed facts as the verifier lays them over the problem."""
    stated = [atom for atom in VERIFIER.problem.init if atom[0] in PREDICATES]
    return dict.fromkeys(stated, False) | dict.fromkeys(facts, True)


class CheckedKitchen(Kitchen):
    """Fails on a refusal, on a failed recheck, and when the arm leaves its corridor."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.rulings, self._running = [], None
        self._unchecked, self.skills = self.skills, SimpleNamespace(perform=self._checked)

    def circumstances(self, step):
        limits, held = CONDITIONS.judge(laid_over(self.view.facts))
        return Circumstances(step, self.view.scene, limits, held)

    def perform(self, *arguments, **options):
        try:
            return super().perform(*arguments, **options)
        finally:
            self._running = None

    def tick(self):
        facts = self.view.facts
        super().tick()
        if run := self._running:
            run.progress = run.corridor.follow(self.view.positions, run.progress)
            assert run.progress is not None, "the arm left its corridor"
            if self.view.facts != facts:
                now = self.circumstances(run.step)
                ruling = kitchen_check().recheck(
                    run.command, run.start, now, None, run.progress, run.known
                )
                assert ruling.passed, ruling.reason
                run.known = now.conditions

    def _checked(self, action, objects):
        step, check = (action, *objects), kitchen_check()
        for command in self._unchecked.perform(action, objects):
            if isinstance(command, Wait):
                yield command
                continue
            now, start = self.circumstances(step), self.view.positions
            if isinstance(command, Grip):
                ruling = check.gripper(command.position, command.max_effort, start, now)
            else:
                ruling = check.trajectory(command, start, now)
            assert ruling.passed, f"{step}: {ruling.reason}"
            self.rulings.append(ruling)
            if not isinstance(command, Grip):
                command = ruling.slowed or command
                corridor = Corridor(ruling.path, ruling.path_times, ruling.tolerance)
                self._running = SimpleNamespace(
                    step=step,
                    command=command,
                    start=start,
                    corridor=corridor,
                    progress=0.0,
                    known=now.conditions,
                )
            yield command
            assert not self._running or self._running.corridor.arrived(self.view.positions)
            self._running = None
