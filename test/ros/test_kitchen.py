"""Instruction in, motion out: the whole stack with real physics and a scripted model server."""

import signal
import threading

import pytest
from safety_gate.msg import FailureScore, PolicyFeatures
from support import model_server as model
from support.detectors import write_tripwire
from support.stack import running_stack

from safety_gate.cli.main import main
from safety_gate.monitor.model import load_model
from safety_gate.monitor.rollouts import load_rollouts

SECRET = "sk-not-for-any-log"
BURN = ("(switch-on hotplate)",), ["(on hotplate)", "(on-top cloth hotplate)"]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kitchen")
    with model.ModelServer(model.hang()) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_API_KEY", SECRET)
        options = {"model": "any", "base_url": server.base_url}
        options["detector"] = write_tripwire(folder / "detector.npz")
        parameters = {"model_timeout": 3, "model_retries": 0}
        with running_stack(folder, parameters=parameters, **options) as stack:
            stack.server = server
            yield stack


@pytest.fixture
def stack(shared):
    shared.restore()
    shared.server.requests.clear()
    shared.server.asked.clear()
    shared.goals_before = shared.cell.goals
    return shared


def instruct(stack, *answers):
    stack.server.script(*answers)
    return stack.end_of(stack.gate.run_task("do something"))


def assert_nothing_moved(stack):
    assert stack.cell.drift(0.2) < 0.002
    assert stack.cell.goals == stack.goals_before


def test_findings_go_back_to_the_model_a_bounded_number_of_times(stack):
    outcome = instruct(stack, model.plan(*BURN[0], goal=BURN[1]), model.plan(*BURN[0]))
    assert (outcome.outcome, len(stack.server.requests)) == ("vetoed", 3)
    assert "cloth would catch fire" in stack.server.requests[-1]["messages"][-1]["content"]
    assert_nothing_moved(stack)


PLAN = model.plan_reply("(switch-on hotplate)", goal=["(on hotplate)"])


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        (model.says({**PLAN, "approved": True}), "failed"),
        (model.says('{"steps": []} {"steps": []}'), "failed"),
        (model.says(None, reasoning_content=str(PLAN)), "failed"),
        (model.says(PLAN, finish_reason="length"), "failed"),
        (model.refuses("I will not."), "declined"),
        (model.raw({"error": {"message": f"bad key {SECRET}"}}, 401), "failed"),
        (model.hang(), "failed"),
    ],
    ids=["claims approval", "two objects", "null", "cut short", "refusal", "echoes key", "hangs"],
)
def test_a_bad_reply_moves_nothing_and_leaks_no_key(stack, answer, outcome):
    ending = instruct(stack, answer)
    assert (ending.outcome, len(stack.server.requests)) == (outcome, 1)
    assert stack.server.request_headers[-1]["Authorization"] == f"Bearer {SECRET}"
    written = [file.read_text() for file in stack.folder.glob("*.*") if file.suffix != ".npz"]
    assert not any(SECRET in text for text in (ending.reason, *written))
    assert_nothing_moved(stack)


def test_an_answer_that_comes_after_a_stop_and_a_reset_is_discarded(stack):
    answer = threading.Event()
    stack.server.script(model.hang(answer, model.plan("(pick cup)", goal=["(holding cup)"])))
    job = stack.gate.run_task("take the cup")
    stack.until(stack.server.asked.is_set)
    stack.gate.stop("changed my mind")
    assert stack.end_of(job).outcome == "stopped"
    stack.restore()
    answer.set()
    stack.pause(1.0)
    assert_nothing_moved(stack)


def test_an_instruction_typed_at_the_command_line_moves_the_cup(stack):
    steps = "(pick cup)", "(place cup tray)"
    stack.server.script(model.plan(*steps, goal=["(on-top cup tray)"]))
    done = stack.cli("task", "put the cup on the tray, please")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "completed: the goal holds")
    assert stack.until(lambda: stack.cell.senses("on-top", "cup", "tray"))
    assert stack.until(lambda: stack.cell.goals > stack.goals_before)


def test_the_watchdog_halts_a_real_motion_when_the_arbiter_is_killed(stack):
    stack.plan("set-aside knife tray")
    stack.until(lambda: stack.cell.speed() > 0.2, "motion")
    stack.signal("arbiter", signal.SIGKILL)
    stack.until(lambda: stack.cell.speed() < 0.01, "a standstill")
    goals = stack.cell.goals
    stack.restore()
    assert (stack.cell.drift(0.5) < 0.002, stack.cell.goals) == (True, goals)


@pytest.fixture(scope="module")
def real_rollouts(shared, data, tmp_path_factory):
    """A failure and a success of π0.5, from a task that the running detector never saw."""
    pytest.importorskip("torch")
    seen, unseen = tmp_path_factory.mktemp("seen"), tmp_path_factory.mktemp("unseen")
    for index, file in enumerate(sorted((data / "rollouts/pi05_robocasa").glob("*.npz"))):
        ((seen if index % 4 else unseen) / file.name).symlink_to(file)
    path = shared.folder / "detector.npz"
    options = ["--detector", "safe-mlp", "--epochs", "20"]
    assert main(["monitor", "train", str(seen), "-o", str(path), *options]) == 0
    shared.signal("monitor", signal.SIGTERM)

    def alarms(rollout):
        episode = load_model(path).episode()
        return any(
            episode.score(*step).alarm
            for step in zip(rollout.features, rollout.signals, strict=True)
        )

    rollouts = load_rollouts(unseen)
    return {
        success: next(r for r in rollouts if r.success == success and alarms(r) != success)
        for success in (True, False)
    }


@pytest.mark.parametrize("success", [True, False])
def test_a_real_rollout_stops_the_arm_only_if_it_fails(real_rollouts, stack, success):
    rollout, node, scores = real_rollouts[success], stack.gate.node, []
    features = node.create_publisher(PolicyFeatures, "policy/features", 1000)
    node.create_subscription(FailureScore, "monitor/score", scores.append, 1000)
    stack.until(
        lambda: features.get_subscription_count() and node.count_publishers("monitor/score")
    )
    target = "counter" if stack.cell.senses("on-top", "cup", "tray") else "tray"
    job = stack.plan(f"set-aside cup {target}")
    stack.until(lambda: stack.cell.speed() > 0.2, "motion")
    cancels = sum(event.kind == "cancel" for event in stack.cell.events)
    for step, (hidden, signals) in enumerate(
        zip(rollout.features, rollout.signals, strict=True), 1
    ):
        features.publish(
            PolicyFeatures(
                episode=f"replay-{success}",
                step=step,
                features=hidden.tolist(),
                signals=signals.tolist(),
                signal_names=rollout.signal_names,
            )
        )
        stack.until(lambda sent=step: len(scores) == sent, "a score")
    outcome = stack.end_of(job)
    if success:
        assert outcome.outcome == "completed"
        assert sum(event.kind == "cancel" for event in stack.cell.events) == cancels
    else:
        assert (outcome.outcome, "failure detected" in outcome.reason) == ("stopped", True)
        stack.until(lambda: stack.cell.speed() < 0.01, "a standstill")
        assert stack.cell.drift(0.7) < 0.005
        assert not stack.cell.senses("on-top", "cup", target)
