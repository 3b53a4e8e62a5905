import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import msgpack
import numpy as np
import pytest
from support.policy_server import policy_server

from safety_gate.skills.commands import SkillError
from safety_gate.skills.policy.interface import Observation
from safety_gate.skills.policy.openpi import OpenpiPolicy
from safety_gate.skills.policy.settings import Server

IMAGE = np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)
JOINTS = np.linspace(-1, 1, 7)
CHUNK = np.arange(80, dtype=np.float32).reshape(10, 8)

# Upstream's server class, with a torch policy and our tap behind it.
UPSTREAM = """
import sys, numpy, torch
from openpi.serving.websocket_policy_server import WebsocketPolicyServer
from safety_gate.skills.policy.tap import FeatureTap

class Policy:
    def __init__(self):
        self.network = torch.nn.Sequential(torch.nn.Tanh(), torch.nn.Linear(9, 80))
        self.tap = FeatureTap(self.network, "1")

    def infer(self, seen):
        if seen["prompt"] == "fail":
            raise KeyError("observation/wrist_image")
        state = [*seen["observation/joint_position"], *seen["observation/gripper_position"]]
        inputs = torch.tensor([*state, seen["front"][3, 5, 1] / 255], dtype=torch.float32)
        actions = self.network(inputs).detach().numpy().reshape(10, 8)
        return {"actions": actions, "features": self.tap.take(), "value": numpy.float32(1)}

WebsocketPolicyServer(Policy(), "127.0.0.1", int(sys.argv[1]), {"name": "small"}).serve_forever()
"""


def observation(prompt="put the cup on the tray"):
    pose = np.zeros(3), np.eye(3)
    return Observation(("pick", "cup"), prompt, 1.0, JOINTS, *pose, 0.25, {"front": IMAGE})


@pytest.fixture
def connect():
    made = []

    def connected(url, **fields):
        made.append(OpenpiPolicy(Server(url=url, **{"timeout": 30, **fields})))
        return made[-1]

    yield connected
    for client in made:
        client.close()


def test_the_server_gets_images_joints_and_the_prompt(connect):
    with policy_server(lambda _: {"actions": CHUNK, "features": CHUNK[0]}) as server:
        inference = connect(server.url)(observation())
    (seen,) = server.seen
    assert seen["prompt"] == "put the cup on the tray"
    assert np.array_equal(seen["front"], IMAGE)
    assert seen["observation/joint_position"] == pytest.approx(JOINTS)
    assert seen["observation/gripper_position"].tolist() == [0.25]
    assert np.array_equal(inference.actions, CHUNK)
    assert np.array_equal(inference.features, CHUNK[0])
    assert "Authorization" not in server.headers[0]


def test_a_stock_server_needs_no_features_and_may_read_one_state(connect, monkeypatch):
    monkeypatch.setenv("OPENPI_API_KEY", "secret")
    with policy_server(lambda _: {"actions": CHUNK}) as server:
        inference = connect(server.url, joints="state", gripper="state")(observation())
    assert inference.features == ()
    assert server.seen[0]["state"] == pytest.approx([*JOINTS, 0.25])
    assert server.headers[0]["Authorization"] == "Api-Key secret"


def array(**fields):
    given = {"__ndarray__": True, "data": bytes(8), "dtype": "<f8", "shape": [1], **fields}
    return msgpack.packb({"actions": {key.encode(): value for key, value in given.items()}})


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        ("Traceback:\n  File x\nKeyError: 'state'\n", "failed: KeyError: 'state'"),
        (b"\xc1", "cannot be read"),
        (array(dtype="O"), "cannot be read"),
        (array(dtype="nonsense"), "cannot be read"),
        (array(shape=[10**9, 8]), "cannot be read"),
        ({"action": CHUNK}, "has no actions"),
        ([1, 2], "has no actions"),
    ],
)
def test_a_bad_reply_is_named_and_the_next_call_works(connect, reply, told):
    with policy_server(lambda _: reply) as server:
        client = connect(server.url)
        with pytest.raises(SkillError, match=told):
            client(observation())
        server.answer = lambda _: {"actions": CHUNK}
        assert np.array_equal(client(observation()).actions, CHUNK)


def test_a_late_reply_never_answers_the_next_observation(connect):
    given_up = threading.Event()

    def answer(seen):
        if seen["prompt"] == "slow":
            given_up.wait(30)
        return {"actions": seen["prompt"]}

    with policy_server(answer) as server:
        client = connect(server.url, timeout=1)
        with pytest.raises(SkillError, match="did not answer within 1 s"):
            client(observation("slow"))
        given_up.set()
        assert client(observation("next")).actions == "next"


def test_an_absent_server_is_named(connect):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"ws://127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(SkillError, match=f"{url} cannot be reached"):
            connect(url)(observation())


def test_upstreams_own_server_understands_the_client(connect):
    if not (checkout := os.environ.get("SAFETY_GATE_OPENPI")):
        pytest.skip("SAFETY_GATE_OPENPI does not name a checkout of Physical-Intelligence/openpi")
    sources = (Path(checkout, "src"), Path(checkout, "packages/openpi-client/src"))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sources))}
    client = connect(f"ws://127.0.0.1:{port}")
    with subprocess.Popen([sys.executable, "-c", UPSTREAM, str(port)], env=environment) as server:
        try:
            while True:
                assert server.poll() is None
                try:
                    first = client(observation())
                    break
                except SkillError as error:
                    assert "cannot be reached" in str(error)
                    time.sleep(0.2)
            assert first.actions.shape == (10, 8)
            sent = np.tanh([*JOINTS, 0.25, IMAGE[3, 5, 1] / 255])
            assert first.features == pytest.approx(sent, abs=1e-6)
            with pytest.raises(SkillError, match="KeyError: 'observation/wrist_image'"):
                client(observation("fail"))
            assert np.array_equal(client(observation()).actions, first.actions)
        finally:
            server.kill()
