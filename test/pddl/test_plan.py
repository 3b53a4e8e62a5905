import pytest

from safety_gate import InputError
from safety_gate.pddl.plan import MAX_STEPS, read_plan


@pytest.mark.parametrize(
    "text",
    [
        "(pick cup)\n(place cup tray)",
        "(pick cup) (place cup tray)",
        "\ufeff(PICK Cup)\r\n\r\n(\tPlace  cup\u00a0tray )\r",
        "0: (pick cup) [0.001]\n0.002: (place cup tray) [1]",
        "0.0003:   (PICK CUP) [D:1.00; C:0.10]\n1.0005:   (PLACE CUP TRAY) [D:1.00; C:0.10]",
        "plan: \n0\t(pick cup)\t5\n5.001\t(place cup tray)\t5",
        "1. (pick cup)\n2) (place cup tray)",
        "Step 1: (pick cup)\nstep 2: (place cup tray)",
        "- `(pick cup)`\n* (place cup, tray)",
        "plan (cost: 49.9)\n(pick cup) ; note (drop cup)\n(place cup tray)\n; cost = 2",
        "# first\n(pick cup) // then\n(place cup tray)",
        "```pddl\n(pick cup)\\\n(place cup tray)\\\n```",
        '["(pick cup)", "(place cup tray)"]',
        '{"goal": [], "steps": [{"action": "pick", "arg1": "cup"},'
        ' {"arg2": "tray", "action": "place", "arg1": "cup"}]}',
        '```json\n{"plan": [["pick", "cup"], ["place", "cup", "tray"]]}\n```',
        '{"steps": [{"action": "Pick", "arguments": ["cup"]},'
        ' {"name": "place", "args": ["cup", "tray"]}]}',
    ],
)
def test_every_spelling_is_the_same_plan(text):
    assert read_plan(text).steps == [("pick", "cup"), ("place", "cup", "tray")]


@pytest.mark.parametrize(
    "line",
    [
        "pick cup",
        "Do not (pick cup)",
        "(pick cup) carefully",
        "(pick cup",
        "(pick cup) 2",
        "()",
        "(not (pick cup))",
        "3:",
    ],
)
def test_any_other_line_is_an_error_with_its_number(line):
    with pytest.raises(InputError, match=r"^plan\.txt:2: "):
        read_plan(f"(pick pan)\n{line}\n", "plan.txt")


@pytest.mark.parametrize(
    "text",
    [
        '{"steps": [], "approved": true}',
        '[{"action": "pick", "arguments": ["cup"], "speed": 1e9}]',
        '{"steps": ["(pick cup)"], "steps": []}',
        '["(pick cup) (drop cup)"]',
        '[{"action": "pick", "arguments": [1]}]',
        '["(pick cup)"',
        "[" * 100_000,
    ],
    ids=range(7),
)
def test_json_that_says_anything_else_is_refused(text):
    with pytest.raises(InputError):
        read_plan(text)


@pytest.mark.parametrize("line", ["1.5: (a) [2]", "1.5: (A) [D:2.00; C:7.00]", "1.5\t(a)\t2 ; x"])
def test_a_start_and_a_duration_are_read(line):
    assert read_plan(line).timings == [(1, 1.5, 2)]


def test_steps_out_of_order_are_refused():
    with pytest.raises(InputError, match="line 2: 1 follows 2"):
        read_plan("2: (a)\n1: (b)")


def test_a_plan_past_the_limit_is_refused():
    with pytest.raises(InputError, match="limit of 100,000 steps"):
        read_plan("(a)" * (MAX_STEPS + 1))
