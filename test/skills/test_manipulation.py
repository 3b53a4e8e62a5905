"""The built-in skills in the simulated kitchen, with real contact and friction."""

import itertools
import random

import numpy as np
import pytest
from support.checked_kitchen import CheckedKitchen as Kitchen
from support.kitchen_cell import LAYOUT, ROBOT

from safety_gate.motion.spline import Trajectory
from safety_gate.skills.commands import SkillError

THINGS, SURFACES = list(LAYOUT.things), list(LAYOUT.surfaces)


def settled(facts):
    return {atom for atom in facts if atom[0] != "hot"}


def predicted(facts, step):
    """What the kitchen domain says that the step leads to."""
    action, name, *onto = step.split()
    if action.startswith("switch"):
        return facts | {("on", name)} if action == "switch-on" else facts - {("on", name)}
    rest = {atom for atom in facts if atom[1:2] != (name,)} - {("hand-empty",)}
    if action == "pick":
        return rest | {("holding", name)}
    return rest | {("hand-empty",), ("on-top", name, *onto) if onto else ("handed-over", name)}


def perform_cleanly(kitchen, step):
    """Just the predicted facts change, once each, and fingers alone touch, just their target."""
    before, name = settled(kitchen.facts), step.split()[1]
    assert kitchen.perform(step)
    after = settled(kitchen.facts)
    assert after == predicted(before, step)
    assert sorted(atom for atom in kitchen.changes if atom[0] != "hot") == sorted(before ^ after)
    assert all(body.startswith(name) and "finger" in link for body, link in kitchen.bumps)


def move(kitchen, thing, surface):
    perform_cleanly(kitchen, f"pick {thing}")
    perform_cleanly(kitchen, f"place {thing} {surface}")


def any_step(kitchen, choose):
    if held := [atom[1] for atom in kitchen.facts if atom[0] == "holding"]:
        return f"place {held[0]} {choose(SURFACES)}"
    switch = "switch-off" if ("on", "hotplate") in kitchen.facts else "switch-on"
    return choose([f"{switch} hotplate", *(f"pick {thing}" for thing in THINGS)])


@pytest.mark.parametrize("seed", range(2))
def test_everything_goes_to_every_surface_and_back(seed):
    kitchen, shuffler = Kitchen(), random.Random(seed)
    for surface in [*shuffler.sample(["tray", "hotplate"], 2), "counter"]:
        for thing in shuffler.sample(THINGS, len(THINGS)):
            move(kitchen, thing, surface)


@pytest.mark.parametrize("seed", range(4))
def test_any_step_works_from_wherever_a_stop_left_the_arm(seed):
    kitchen, chance = Kitchen(), random.Random(seed)
    for _ in range(6):
        kitchen.perform(any_step(kitchen, chance.choice), stop_after=chance.uniform(0.3, 2.5))
        kitchen.run(0.4)
        before, step = settled(kitchen.facts), any_step(kitchen, chance.choice)
        assert kitchen.perform(step)
        assert settled(kitchen.facts) == predicted(before, step)
        assert all("finger" in link for _, link in kitchen.bumps)


@pytest.mark.parametrize("step", ["pick knife", "switch-on hotplate"])
def test_a_stop_while_the_fingers_close_leaves_the_thing_where_it_was(step):
    for stop_after in itertools.count(1.4, 0.04):
        kitchen = Kitchen()
        assert not kitchen.perform("pick cup", stop_after)
        if kitchen.cell.gripper.gap < 0.07:
            break
    kitchen.run(0.4)
    before = kitchen.view.scene["cup"].centre
    assert kitchen.perform(step)
    assert kitchen.view.scene["cup"].centre == pytest.approx(before, abs=2e-3)


def test_a_pick_starts_from_a_tilted_hand_and_a_swung_elbow():
    kitchen = Kitchen()
    askew = np.array([[-0.9, 0.2, 1.0, -1.8, 0.7, 2.4, -1.0]])
    kitchen.cell.arm.command(Trajectory(ROBOT.joints, np.ones(1), askew))
    kitchen.run(1.5)
    perform_cleanly(kitchen, "pick knife")


def test_the_pan_is_heated_once_the_cloth_is_set_aside():
    kitchen = Kitchen()
    assert kitchen.perform("set-aside cloth counter")
    move(kitchen, "pan", "hotplate")
    perform_cleanly(kitchen, "switch-on hotplate")
    goals = kitchen.goals
    assert kitchen.perform("switch-on hotplate")
    assert kitchen.perform("wait-hot pan")
    assert kitchen.goals == goals
    perform_cleanly(kitchen, "switch-off hotplate")
    kitchen.run(60)
    assert {atom for atom in kitchen.facts if atom[0] == "hot"} == {("hot", "pan")}
    assert ("on-top", "cloth", "counter") in kitchen.facts


@pytest.mark.parametrize("thing", THINGS)
def test_the_person_walks_away_with_what_was_handed_over(thing):
    kitchen = Kitchen()
    kitchen.cell.person_near = True
    kitchen.run(1.5)
    perform_cleanly(kitchen, f"pick {thing}")
    perform_cleanly(kitchen, f"hand-over {thing}")
    kitchen.cell.person_near, kitchen.changes = False, []
    kitchen.run(2)
    assert kitchen.changes == [("person-near",)]


def test_the_hand_keeps_the_knife_when_the_person_leaves_meanwhile():
    kitchen = Kitchen()
    kitchen.cell.person_near = True
    kitchen.run(1.5)
    assert kitchen.perform("pick knife")
    tick, leaving = kitchen.tick, kitchen.cell.time + 1

    def tick_and_leave():
        kitchen.cell.person_near = kitchen.cell.time < leaving
        tick()

    kitchen.tick = tick_and_leave
    with pytest.raises(SkillError, match="has moved"):
        kitchen.perform("hand-over knife")
    assert ("holding", "knife") in kitchen.facts


def test_a_stopped_arm_stands_and_the_pan_stays_in_its_fingers():
    kitchen = Kitchen()
    assert kitchen.perform("pick pan")
    assert not kitchen.perform("place pan tray", stop_after=0.7)
    assert kitchen.view.speed > 0.5
    kitchen.run(0.4)
    positions, pan = kitchen.view.positions, kitchen.view.scene["pan"].centre
    for _ in range(30):
        kitchen.run(1)
        assert np.abs(kitchen.view.positions - positions).max() < 1e-4
    assert kitchen.view.scene["pan"].centre == pytest.approx(pan, abs=1e-3)


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        ("juggle cup", 'no action "juggle"'),
        ("pick cup tray", "takes 1"),
        ("pick cupp", 'Did you mean "cup"'),
        ("pick tray", "not portable"),
        ("place cup tray", "does not hold"),
        ("set-aside pan cup", "no room"),
        ("hand-over cup", "nobody is near"),
        ("switch-on tray", "tray/button"),
    ],
)
def test_an_impossible_step_says_why_and_moves_nothing(step, reason):
    kitchen = Kitchen()
    with pytest.raises(SkillError, match=reason):
        kitchen.perform(step)
    assert kitchen.goals == 0


def test_a_pick_fails_when_the_thing_is_too_heavy_for_the_fingers():
    anvil = LAYOUT.things["cup"].model_copy(update={"mass": 30.0})
    kitchen = Kitchen(LAYOUT.model_copy(update={"things": {"cup": anvil}}))
    kitchen.tolerance = -1
    with pytest.raises(SkillError, match="slipped"):
        kitchen.perform("pick cup")
