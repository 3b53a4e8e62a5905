"""Every test here talks over real DDS, on loopback, in a domain of its own."""

import pytest

pytest.importorskip("rclpy", reason="there are no ROS wheels for this platform")

from safety_gate.nodes.isolation import private_domain


@pytest.fixture(autouse=True)
def domain(monkeypatch):
    with private_domain() as environment:
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        yield environment
