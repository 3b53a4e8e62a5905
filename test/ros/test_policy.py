"""A policy behind an openpi server, through the real gate, judged at the simulated controller."""

import numpy as np
import pytest
import yaml
from safety_gate.msg import FailureScore
from sensor_msgs.msg import Image
from support.policy_server import policy_server
from support.stack import running_stack

from safety_gate.monitor.detectors import Timeout
from safety_gate.monitor.model import Inputs, Model, save_model
from safety_gate.nodes.policy_cameras import to_rgb
from safety_gate.skills.commands import SkillError
from safety_gate.verifier.shipped import CONFIG

PROMPT = "put the cup on the tray"
WARNING, ALARM = 20, 40  # calls
SPEED = 0.2  # rad/s
# Two rows of one blue and one red pixel, each row padded to eight bytes.
PICTURE = {"height": 2, "width": 2, "step": 8, "data": bytes([255, 0, 0, 0, 0, 255, 9, 9] * 2)}


def turning(seen):
    return {"actions": np.tile([*[0.0] * 6, -SPEED, 0.0], (15, 1)), "features": np.ones(4)}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("policy")
    # Its score is the number of calls, so each level is passed at a known call.
    peaks = {PROMPT: [float(WARNING)] * 17 + [float(ALARM)] * 3}
    save_model(Model(Timeout(), Inputs(), peaks, 0.1), folder / "detector.npz")
    with policy_server() as server:
        file = {
            "version": 1,
            "openpi": {"url": server.url, "timeout": 3},
            "cameras": {"front": "camera/image"},
            "actions": {
                "space": "joint_velocity",
                "period": 0.1,
                "gripper": {"open": 0, "closed": 1},
            },
            "steps": {
                "(move-onto ?x ?y)": {"prompt": "put the ?x on the ?y", "done": ["(on-top ?x ?y)"]}
            },
            "lead": 0.3,
        }
        (folder / "policy.yaml").write_text(yaml.safe_dump(file))
        options = {
            "cell": CONFIG / "kitchen/policy_cell.yaml",
            "policy": folder / "policy.yaml",
            "detector": folder / "detector.npz",
        }
        with running_stack(folder, parameters={"policy_timeout": 10.0}, **options) as stack:
            node, stack.server, stack.scores = stack.gate.node, server, []
            camera = node.create_publisher(Image, "camera/image", 1)
            image = Image(encoding="bgr8", **PICTURE)
            stack.camera = node.create_timer(0.05, lambda: camera.publish(image))
            node.create_subscription(FailureScore, "monitor/score", stack.scores.append, 100)
            yield stack


@pytest.fixture
def stack(shared):
    shared.camera.reset()
    shared.restore()
    shared.until(lambda: shared.cell.speed() < 1e-3, "a standstill")
    shared.server.answer = turning
    for history in (shared.server.seen, shared.scores, shared.cell.events):
        history.clear()
    return shared


def arrived(stack, kind="goal"):
    return [event for event in stack.cell.events if (event.controller, event.kind) == ("arm", kind)]


def play(stack):
    outcome = stack.end_of(stack.plan("move-onto cup tray"))
    assert outcome.outcome == "stopped"
    return outcome.reason


def test_chunks_stream_until_the_monitor_slows_and_then_stops_the_arm(stack):
    assert "failure detected" in play(stack)
    assert [score.step for score in stack.scores[: ALARM + 1]] == list(range(1, ALARM + 2))
    assert ALARM / 2 < len(arrived(stack)) <= ALARM
    seen = stack.server.seen
    assert seen[0]["prompt"] == PROMPT
    assert seen[0]["front"].tolist() == [[[0, 0, 255], [255, 0, 0]]] * 2
    strides = -np.diff([each["observation/joint_position"][6] for each in seen])
    free, warned = np.median(strides[8:WARNING]), np.median(strides[WARNING + 8 : ALARM])
    assert warned / free == pytest.approx(0.5, abs=0.15)


def test_the_arm_stops_by_itself_when_the_policy_goes_quiet(stack):
    server, cell = stack.server, stack.cell
    server.answer = lambda seen: turning(seen) if len(server.seen) <= 10 else None
    start = cell.joints.position[6]
    job = stack.plan("move-onto cup tray")
    stack.until(lambda: len(server.seen) > 10 and cell.speed() < 1e-3, "a standstill")
    assert start - cell.joints.position[6] > SPEED / 2
    assert not job.outcome
    assert not arrived(stack, "cancel")
    assert "did not answer within 3 s" in stack.end_of(job).reason


@pytest.mark.parametrize(
    ("spoilt", "told"),
    [
        ({"features": np.full(4, np.nan)}, "the policy's features hold NaN"),
        ({"actions": np.full((15, 8), np.nan)}, "the policy's actions hold NaN"),
    ],
)
def test_a_spoilt_answer_moves_nothing(stack, spoilt, told):
    stack.server.answer = lambda seen: turning(seen) | spoilt
    assert told in play(stack)
    assert not [event for event in stack.cell.events if event.kind == "goal"]


def test_a_policy_is_not_called_on_old_images(stack):
    stack.camera.cancel()
    stack.pause(1.0)
    assert "no images arrive on camera/image" in play(stack)
    assert not stack.server.seen
    assert not arrived(stack)


@pytest.mark.parametrize(
    ("fields", "told"),
    [({"encoding": "16UC1"}, "use rgb8"), ({"height": 3}, "size"), ({"width": 3}, "size")],
)
def test_an_unreadable_image_is_named(fields, told):
    with pytest.raises(SkillError, match=told):
        to_rgb(Image(**{"encoding": "rgb8", **PICTURE, **fields}), "camera/image")
