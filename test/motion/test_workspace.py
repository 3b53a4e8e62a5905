"""The workspace file, its conditions, and the scene's age."""

import math

import pytest
from support.checked_kitchen import CONDITIONS, FOLDER, VERIFIER, laid_over
from support.motions import box

from safety_gate.motion.scene import LatestScene
from safety_gate.motion.workspace import Bounds, Workspace
from safety_gate.nodes.motion_facts import Conditions
from safety_gate.pddl.errors import InputError
from safety_gate.verifier.yaml_file import Document

TEXT = (FOLDER / "workspace.yaml").read_text()
SCENE = {"cup": box([0, 0, 0], [1, 1, 1])}


def load(old, new):
    assert old in TEXT
    workspace = Document(TEXT.replace(old, new), "w.yaml").validate(Workspace)
    return workspace, Conditions(workspace, VERIFIER, "w.yaml")


@pytest.mark.parametrize(
    "spelling", ["?x/button", "[?x/button]", '["?X/Button"]', "\n      - ?x/button"]
)
def test_a_steps_objects_fill_in_its_bounds(spelling):
    workspace, _ = load("touches: ?x/button", f"touches: {spelling}")
    assert workspace.bounds(("switch-off", "oven")).touches == ("oven/button",)
    assert workspace.bounds(("wait-hot", "pan")) == workspace.bounds(()) == Bounds()


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("version: 1", "version: 2", "version"),
        ("margin:", "margins:", 'Did you mean "margin"'),
        ("margin: 0.05", "margin: 0", "margin"),
        ("{box: [4.0,", "{sphere: 1, box: [4.0,", "exactly one of"),
        ("[0.0, -1.55, 0.3]", "[0, -1550, 300]", "the unit is metres"),
        ("{box: [4.0,", "{rpy: [0, 0, 45], box: [4.0,", "the unit is radians"),
        ("region: worktop", "region: desk", '"desk"'),
        ("grasps: ?x", "grasps: ?z", "no variable ?z"),
        ("(pick ?x)", "pick", "no action with distinct variables"),
        ("(pick ?x)", "(place ?x)", "bounds twice"),
        ("(pick ?x)", "(pik ?x)", 'Did you mean "pick"'),
        ("(pick ?x)", "(pick ?x ?y)", "needs 1 variable"),
        ("zones:", "zones:\n  Person: {sphere: 1, centre: [0, 0, 0]}", "only in their case"),
        ("(person-near), speed: 0.25", "(person-near)", "needs speed"),
        ("when: (person-near)", "when: (person-nearby)", "person-nearby"),
        ("(holding cup)", "(holding mug)", "mug"),
        ("holding: holding", "holding: on-top", "scene.holding"),
        ("holding: holding", "", "needs scene.holding"),
    ],
)
def test_a_mistake_fails_at_load(old, new, reason):
    with pytest.raises(InputError, match=r"^w\.yaml") as error:
        load(old, new)
    assert reason in str(error.value)


@pytest.mark.parametrize(
    ("facts", "limits", "held"),
    [
        ({}, (), {}),
        ({("person-near",): True}, ("person-near",), {}),
        ({("person-near",): None}, ("person-near",), {}),
        ({("holding", "pan"): True}, (), {"pan": True}),
        ({("holding", "cup"): None}, ("cup-upright",), {"cup": None}),
        ({("holding", "*"): None}, ("cup-upright",), dict.fromkeys(VERIFIER.problem.objects)),
        ({("on", "hotplate"): True, ("on-top", "cloth", "hotplate"): True}, (), {}),
    ],
)
def test_a_limit_applies_unless_its_condition_is_known_to_be_false(facts, limits, held):
    assert CONDITIONS.judge(laid_over(()) | facts) == (limits, held)


def test_a_condition_is_any_formula():
    _, conditions = load("(holding cup)", '"(exists (?x) (and (holding ?x) (sharp ?x))) ; blades"')
    assert conditions.judge({("holding", "knife"): True})[0] == ("cup-upright",)
    assert conditions.judge({("holding", "cup"): True})[0] == ()


def test_a_scene_goes_stale_from_its_stamp_and_a_frozen_clock_does_not_refresh_it():
    latest = LatestScene(0.5)
    assert latest.boxes(0.0) is None
    assert latest.report(SCENE, 100.0, 0.2, 0.0) == ""
    assert latest.report(SCENE, 100.0, 0.0, 0.25)
    assert (latest.boxes(0.29), latest.boxes(0.31)) == (SCENE, None)
    for age in (0.6, -0.2, math.nan):
        assert latest.report(SCENE, 101.0, age, 1.0)
    assert latest.report(SCENE, 1.0, 0.0, 1.0) == ""


@pytest.mark.parametrize(
    "bad",
    [
        box([math.nan, 0, 0], [1, 1, 1]),
        box([0, 0, 0], [1, -1, 1]),
        box([0, 0, 0], [0, 0, 0]),
        box([420, 120, 0], [40, 40, 30]),
    ],
)
def test_one_bad_box_voids_the_scene(bad):
    latest = LatestScene(0.5)
    latest.report(SCENE, 0.0, 0.0, 0.0)
    assert '"pan"' in latest.report(SCENE | {"pan": bad}, 0.0, 0.0, 0.1)
    assert latest.boxes(0.1) is None


def test_what_moved_between_two_scenes_is_restless():
    latest = LatestScene(0.5)
    for x in (0.0, 0.01):
        latest.report(SCENE | {"pan": box([x, 0, 0], [1, 1, 1])}, 0.0, 0.0, 0.0)
    assert latest.restless == {"pan"}
