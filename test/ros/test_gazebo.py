"""The whole stack in front of Gazebo."""

import json
import os
import subprocess
import sys

from support.simulators import needs_gazebo, processes_using

from safety_gate.cli.scenarios import SCENARIOS

MAIN = "import sys; from safety_gate.cli.main import main; sys.exit(main())"


@needs_gazebo
def test_every_scenario_of_the_demo_goes_as_expected_and_nothing_is_left(tmp_path):
    demo = subprocess.run(
        [sys.executable, "-c", MAIN, "demo", "--simulator", "gazebo", "--json"],
        env={**os.environ, "TMPDIR": str(tmp_path)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        timeout=170,
        check=True,
    )
    results = json.loads(demo.stdout)["scenarios"]
    assert {result["name"]: result["outcome"] for result in results} == {
        name: scenario.expected for name, scenario in SCENARIOS.items()
    }
    assert not processes_using(tmp_path)
    assert not list(tmp_path.glob("safety_gate*"))
