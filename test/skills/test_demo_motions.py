"""The demo's steps in their order, through the motion check, with real contact and friction."""

import random

import pytest
from support.checked_kitchen import CheckedKitchen

SCENARIOS = [
    ["pick cup", "place cup tray"],
    [
        "set-aside cloth counter",
        "pick pan",
        "place pan hotplate",
        "switch-on hotplate",
        "wait-hot pan",
        "switch-off hotplate",
    ],
    ["pick knife", "hand-over knife"],
    ["pick pan"],
]
END = {
    ("on-top", "cup", "tray"),
    ("on-top", "cloth", "counter"),
    ("handed-over", "knife"),
    ("holding", "pan"),
    ("hot", "pan"),
}


def steps(kitchen):
    for scenario in SCENARIOS:
        near = "hand-over knife" in scenario
        if near != kitchen.cell.person_near:
            kitchen.cell.person_near = near
            kitchen.run(1.5)
        yield from scenario


def remaining(step, facts):
    """What a new plan would do about a step that was stopped, if anything."""
    action, name, *onto = step.split()
    if ("holding", name) in facts:
        return None if action == "pick" else step.replace("set-aside", "place")
    done = action in ("place", "hand-over") or ("on-top", name, *onto) in facts
    return None if done else step


def test_every_motion_passes_and_only_a_person_slows_it_down():
    kitchen = CheckedKitchen()
    for step in steps(kitchen):
        kitchen.rulings.clear()
        assert kitchen.perform(step)
        assert any(ruling.slowed for ruling in kitchen.rulings) == ("knife" in step)
    assert kitchen.facts == END
    assert kitchen.cell.time < 50


@pytest.mark.parametrize("seed", range(2))
def test_every_step_passes_again_after_stops(seed):
    kitchen, chance = CheckedKitchen(), random.Random(seed)
    for step in steps(kitchen):
        for _ in range(2):
            if step and not kitchen.perform(step, chance.uniform(0.2, 6 if "knife" in step else 2)):
                kitchen.run(0.4)
                step = remaining(step, kitchen.facts)
            else:
                step = None
        assert step is None or kitchen.perform(step)
    assert kitchen.facts == END
