"""Faults of the simulator and its skills, judged by the simulated controller and the joints."""

import signal
import time

from support.faults import SIGNALS

STANDING = 0.005  # rad
BRAKING_SECONDS = 0.5
KITCHEN_FAULTS = {
    f"{node} {what}": (node, number)
    for node in ("sim", "skills")
    for what, number in SIGNALS.items()
}


def strike(stack, name, random, tally):
    """No cancel can reach a dead controller, so what counts is what it does once it is back."""
    node, number = KITCHEN_FAULTS[name]
    gate, cell = stack.gate, stack.cell
    stack.restore()
    if not cell.senses("hand-empty"):
        stack.signal("sim", signal.SIGTERM)
        stack.restore()
    before = len(stack.records())
    job = stack.plan(f"set-aside {random.choice(('cup', 'knife', 'pan'))} tray")
    stack.until(lambda: cell.speed() > 0.2 or job.outcome, "motion")
    stack.pause(random.uniform(0, 0.2))
    stack.signal(node, number)
    if node == "skills":  # Its last trajectory was checked, and may run to its end.
        stack.pause(random.uniform(0, 0.3))
        gate.stop("after a fault")
    outcome = gate.wait(lambda: job.outcome, 10)
    ended = time.monotonic()
    cell.joints = None
    stack.restore()
    stack.pause(BRAKING_SECONDS)
    moved = cell.drift(0.3)
    late = [event for event in cell.events if event.kind == "goal" and event.steady > ended]
    logged = {record["kind"] for record in stack.records()[before:]}
    missed = not outcome or outcome.outcome == "completed" or moved > STANDING
    tally.faults += 1
    tally.blame("missed_stops", int(missed), name, f"{outcome and outcome.outcome}, {moved} rad")
    tally.blame("unpermitted_commands", len(late), name, "a goal got through")
    tally.blame("lost_records", len({"answer", "motion", "stop", "end"} - logged), name, logged)
