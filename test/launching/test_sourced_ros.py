"""A sourced ROS puts pytest plugins on the path that were written for an older pytest."""

import os
import subprocess
import sys


def test_the_tests_start_with_the_plugins_of_a_sourced_ros_on_the_path(tmp_path):
    (tmp_path / "old_hooks.py").write_text("def pytest_pycollect_makemodule(gone, parent): ...\n")
    (info := tmp_path / "old-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: old\nVersion: 1\n")

    def collects(plugin):
        (info / "entry_points.txt").write_text(f"[pytest11]\n{plugin} = old_hooks\n")
        command = [sys.executable, "-m", "pytest", "--collect-only", __file__]
        environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
        return subprocess.run(command, env=environment, capture_output=True).returncode == 0

    assert collects("launch_testing") and collects("launch_ros") and not collects("another")
