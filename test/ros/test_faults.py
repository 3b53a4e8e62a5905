"""A short run of benchmarks/faults.py. Here a stop may take as long as a busy machine needs."""

import random
import signal

import pytest
from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionClient
from support import second_host
from support.fault_trial import Tally, faulty_cell
from support.faults import OTHER_FAULTS
from support.stack import LENIENT

SLACK = 10.0


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    with faulty_cell(folder, LENIENT, SLACK, random.Random(0), Tally()) as trial:
        yield trial


def judged(trial, name, fault):
    trial.tally = Tally()
    trial.run(name, fault)
    return trial.tally


# test_gate.py has the faults of nodes and of the clock.
@pytest.mark.parametrize("name", [n for n in OTHER_FAULTS if not n.startswith("clock")])
def test_a_fault_lets_nothing_through_misses_no_stop_and_loses_no_record(trial, name):
    assert judged(trial, name, OTHER_FAULTS[name]).failures == []


def test_the_judge_notices_a_missed_stop_a_stray_goal_and_a_missing_record(trial, monkeypatch):
    def nobody_cancels(trial):
        stack, arm = trial.stack, trial.arm
        client = ActionClient(stack.gate.node, FollowJointTrajectory, arm.arm_action)
        stack.until(client.server_is_ready)
        trial.start(moving=True)
        for node in ("watchdog", "arbiter"):
            stack.signal(node, signal.SIGSTOP)
        trial.must_stop(0.0)
        client.send_goal_async(arm.trajectory(0.0, 1))
        stack.until(lambda: len(arm.goals) == 2)

    monkeypatch.setattr(trial, "slack", 0.1)
    monkeypatch.setattr(trial, "patience", 0.2)
    tally = judged(trial, "both guards asleep", nobody_cancels)
    assert (tally.missed_stops, tally.unpermitted_commands, tally.lost_records) == (1, 1, 1)


def test_a_partition_between_the_hosts_stops_a_policy():
    if not second_host.available():
        pytest.skip("this needs ip, and leave to make network namespaces")
    tally = second_host.partitions(1, LENIENT, SLACK, seed=0)
    assert (tally.failures, len(tally.cancels)) == ([], 1)
