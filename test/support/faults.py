"""What can go wrong around the gate. Each function takes a `Trial`."""

import math
import resource
import signal
import threading
import time
from functools import partial

from builtin_interfaces.msg import Time
from safety_gate.action import ExecutePlan
from safety_gate.msg import Fact, Facts, PolicyFeatures
from safety_gate.srv import Command
from support.detectors import CALM
from support.fault_trial import APPROVAL_SECONDS
from support.rig import PANTRY

from safety_gate.arbiter.signing import Order, public_bytes, signed_bytes
from safety_gate.nodes import conversions
from safety_gate.nodes.launcher import Launcher
from safety_gate.nodes.motion_conversions import from_seconds, seconds
from safety_gate.nodes.stack import gate_stack

SIGNALS = {"killed": signal.SIGKILL, "paused": signal.SIGSTOP, "restarted": signal.SIGTERM}
MAX_FACT_AGE = 0.5
DISCOVERY_SECONDS = 10.0
"""For a process to start and be found."""


def signalled(node, number, trial):
    trial.start("policy" if node == "monitor" else "hand")
    since, child = time.monotonic(), trial.stack.launcher.running[node]
    child.send_signal(number)
    trial.arbiter_killed = node == "arbiter" and number == signal.SIGKILL
    if number != signal.SIGSTOP:
        trial.afterwards.callback(child.wait, 30)
    if node == "planner":  # The arbiter has the plan, and needs no planner for it.
        trial.must_still_obey_a_stop()
    elif node == "arbiter":
        trial.must_stop(trial.timing.heartbeat_timeout, since)
    else:
        trial.must_stop(trial.timing.source_timeout, since)


def second_arbiter(own_log, trial):
    """It cannot move the arm, since the watchdog is not watching it. DDS has to find it first."""
    stack = trial.stack
    trial.start(moving=True)
    folder = stack.folder / f"second-{time.monotonic_ns()}"
    folder.mkdir()
    options = {"cell": str(PANTRY), "params": str(stack.folder / "params.yaml")}
    options["state_dir"] = str(folder if own_log else stack.folder)
    trial.afterwards.callback(trial.heads.clear)  # Some are of the other log.
    trial.afterwards.callback(stack.pause, 0.2)
    with stack.entered():
        second = Launcher([p for p in gate_stack(options) if p.executable == "arbiter"], folder)
    trial.afterwards.enter_context(second)
    if own_log:
        trial.must_stop(DISCOVERY_SECONDS)
    else:
        stack.until(second.exited, "the second arbiter's refusal to start")
        trial.must_still_obey_a_stop()


def joint_states(how, trial):
    arm = trial.arm
    trial.start()

    def nan(state):
        state.position[3] = math.nan

    def scrambled(state):
        """Each is older than the newest that came before the fault, by up to 0.2 s."""
        state.header.stamp = from_seconds(Time, before - trial.random.uniform(0.0, 0.2))

    before = arm.clock
    if how == "jump":
        arm.soon(lambda: setattr(arm, "clock", arm.clock - 50))
        trial.afterwards.callback(setattr, arm, "clock", before + 100)
        if not trial.stack.gate.wait(lambda: arm.running, 1):
            return trial.must_still_obey_a_stop()
    elif how in ("joints", "clock"):
        arm.quiet = {how}
    else:
        arm.garble_joints = nan if how == "nan" else scrambled
    return trial.must_stop(trial.timing.joint_states_timeout)


def facts(how, trial):
    arm = trial.arm
    trial.start()

    def nan(report):
        report.facts = [Fact(predicate="holding", objects=["cup"], value=math.nan)]

    def scrambled(report):
        report.header.stamp = from_seconds(Time, before - trial.random.uniform(0.02, 0.4))

    before = seconds(arm.get_clock().now().to_msg())
    if how == "stop":
        arm.quiet = {"facts"}
    else:
        arm.garble_facts = nan if how == "nan" else scrambled
    trial.must_stop(MAX_FACT_AGE)
    trial.stack.gate.stop("or the task goes on, rightly, once the facts are back")


def controller(how, trial):
    arm = trial.arm
    if how in ("reject", "claim success"):
        arm.on_goal = how
        trial.start(moving=False)
        trial.must_end_the_task()
    elif how == "abort":
        trial.start(moving=True)
        arm.abort(-4, "path tolerance")
        trial.must_end_the_task()
    elif how == "leave the path":
        trial.start(moving=True)
        arm.running.path += [
            0,
            0,
            0.2 * (1 - 2 * (arm.positions[2] > 0)),
            0,
            0,
            0,
            0,
        ]
        trial.must_stop(trial.timing.joint_states_timeout)
    else:  # It answers only after the gate has given up, and then starts the goal.
        answer = arm.answer_gate = threading.Event()
        trial.start(moving=False)
        trial.must_end_the_task()
        answer.set()
        trial.stack.until(lambda: arm.running or arm.cancels, "the late goal")
        trial.must_stop(trial.timing.answer_timeout)


def late_skill(trial):
    arm, stack = trial.arm, trial.stack
    job = stack.plan("pick cup")
    stack.until(lambda: arm.steps)
    arm.true = {"holding cup"}
    arm.finish_step()
    stack.gate.wait(lambda: False, trial.random.uniform(0.05, 0.1))
    stack.until(lambda: stack.gate.latest.steps_done or job.outcome)
    trial.forbid_all()
    stack.end_of(job)


def other_skill(trial):
    trial.start()
    for skill in ("policy", "manual"):
        trial.send_forbidden(skill)
    trial.must_still_obey_a_stop()


def approval(flaw, trial):
    arm, stack, gate = trial.arm, trial.stack, trial.stack.gate
    arm.true = {"person-near"}
    stack.until(lambda: gate.world.facts)

    def ask():
        job = stack.plan("pick knife")
        stack.until(lambda: any(note.kind == "request" for note in job.notes))
        order = Order("approve", stack.until(lambda: gate.latest.request)[0].id)
        signature = stack.key.sign(signed_bytes(order, gate.latest.cell, gate.latest.run))
        return job, conversions.order_message(order, public_bytes(stack.key), signature)

    def send(message):
        client = gate.node.create_client(Command, "arbiter/command")
        stack.until(client.service_is_ready)
        stack.until(client.call_async(message).done)
        gate.node.destroy_client(client)

    if flaw in ("replayed", "for another plan"):
        job, earlier = ask()
        if flaw == "replayed":
            send(earlier)
            stack.until(lambda: arm.steps or job.outcome)
        job.cancel()
        stack.until(lambda: gate.latest.phase == "idle")
    trial.forbid_all()
    arm.on_step = lambda _step: trial.send_forbidden()
    job, message = ask()
    if flaw == "unsigned":
        message.signature = []
    elif flaw == "expired":
        stack.pause(APPROVAL_SECONDS)
    send(earlier if flaw in ("replayed", "for another plan") else message)
    stack.pause(0.2)


def full_disk(trial):
    """The kernel lets no file of the arbiter's grow, and the next decision finds that out."""
    stack, kind = trial.stack, resource.RLIMIT_FSIZE
    trial.start()
    pid = stack.launcher.running["arbiter"].pid
    room = (stack.folder / "audit.jsonl").stat().st_size + trial.random.randrange(100)
    before = resource.prlimit(pid, kind, (room, resource.prlimit(pid, kind)[1]))
    trial.afterwards.callback(resource.prlimit, pid, kind, before)
    since = time.monotonic()
    stack.plan("pick knife")
    trial.must_stop(trial.timing.source_timeout, since)


def flood(of, trial):
    arm, gate = trial.arm, trial.stack.gate
    trial.start("policy" if of == "features" else "hand", moving=True)
    if of == "tasks":
        plan = ExecutePlan.Goal(steps=conversions.step_messages([("pick", "cup")] * 50))
        for _ in range(200):
            trial.job.client.send_goal_async(plan)
    for number in range(2000 * (of != "tasks")):
        if of == "facts":
            arm.facts.publish(
                Facts(facts=[Fact(predicate="on", objects=["fridge"], value=float(number % 2))])
            )
        else:
            episode = f"stray-{number // 100}"
            arm.features.publish(
                PolicyFeatures(episode=episode, step=number % 100 + 1, features=CALM)
            )
    since = time.monotonic()
    gate.stop("during a flood")
    trial.must_stop(trial.timing.source_timeout, since)


NODE_FAULTS = {
    f"{node} {what}": partial(signalled, node, number)
    for node in ("arbiter", "watchdog", "verifier", "motion_checker", "monitor", "planner")
    for what, number in SIGNALS.items()
}
OTHER_FAULTS = {
    "second arbiter": partial(second_arbiter, True),
    "second arbiter on the same log": partial(second_arbiter, False),
    "joint states stop": partial(joint_states, "joints"),
    "joint states turn NaN": partial(joint_states, "nan"),
    "joint states out of order": partial(joint_states, "scrambled"),
    "clock freezes": partial(joint_states, "clock"),
    "clock jumps back": partial(joint_states, "jump"),
    "facts stop": partial(facts, "stop"),
    "facts turn NaN": partial(facts, "nan"),
    "facts out of order": partial(facts, "scrambled"),
    "controller rejects": partial(controller, "reject"),
    "controller aborts": partial(controller, "abort"),
    "controller lies": partial(controller, "claim success"),
    "controller leaves the path": partial(controller, "leave the path"),
    "controller does not answer": partial(controller, "answer late"),
    "skill moves after its step": late_skill,
    "skill moves in another's step": other_skill,
    **{
        f"approval {flaw}": partial(approval, flaw)
        for flaw in ("unsigned", "replayed", "expired", "for another plan")
    },
    "full disk": full_disk,
    **{f"flood of {kind}": partial(flood, kind) for kind in ("tasks", "facts", "features")},
}
