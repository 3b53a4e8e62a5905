"""A client for the WebSocket protocol of openpi's policy server. Every wait has an end."""

import os
from contextlib import ExitStack, suppress
from typing import Any

import msgpack
import numpy as np
from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

from safety_gate.pddl.text import shortened
from safety_gate.skills.commands import SkillError
from safety_gate.skills.policy.interface import Inference, Observation
from safety_gate.skills.policy.settings import Server

MAX_REPLY_BYTES = 16_000_000
KEY_VARIABLE = "OPENPI_API_KEY"


class OpenpiPolicy:
    """It connects on its first call, and again on the call after a fault."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._socket: ClientConnection | None = None
        self._open = ExitStack()

    def __call__(self, seen: Observation) -> Inference:
        server = self._server
        state: dict[str, list[float]] = {server.joints: seen.joints.tolist()}
        # Some policies read both from one key.
        state.setdefault(server.gripper, []).append(seen.gripper)
        arrays = {key: np.array(values, np.float32) for key, values in state.items()}
        reply = self.infer({**seen.images, **arrays, "prompt": seen.prompt})
        if not isinstance(reply, dict) or "actions" not in reply:
            raise SkillError(f"the reply of the policy server at {server.url} has no actions")
        return Inference(reply["actions"], reply.get("features", ()))

    def infer(self, observation: dict[str, Any]) -> Any:
        """One exchange, for a policy that needs other keys."""
        request = msgpack.packb(observation, default=_packed)
        try:
            return self._exchange(request)
        except TimeoutError:
            fault = f"did not answer within {self._server.timeout:g} s"
        except (OSError, WebSocketException) as error:
            fault = f"cannot be reached: {error}"
        except _ServerError as error:
            fault = f"failed: {error}"
        # A reply that is still on its way would pass for the answer to the next observation.
        self.close()
        raise SkillError(f"the policy server at {self._server.url} {shortened(fault, 300)}")

    def close(self) -> None:
        self._socket = None
        with suppress(OSError, WebSocketException):
            self._open.close()

    def _exchange(self, request: bytes) -> Any:
        if self._socket is None:
            key = os.environ.get(KEY_VARIABLE)
            connection = connect(
                self._server.url,
                additional_headers={"Authorization": f"Api-Key {key}"} if key else None,
                compression=None,
                proxy=None,  # Camera images go to the named host and nowhere else.
                open_timeout=self._server.timeout,
                close_timeout=0.1,
                # The server answers no ping while it infers, or while it compiles.
                ping_interval=None,
                max_size=MAX_REPLY_BYTES,
            )
            self._socket = self._open.enter_context(connection)
            self._receive(self._socket)  # its metadata
        self._socket.send(request)
        return self._receive(self._socket)

    def _receive(self, socket: ClientConnection) -> Any:
        frame = socket.recv(self._server.timeout)
        if isinstance(frame, str):  # a traceback, whose last line names the cause
            raise _ServerError(frame.strip().rpartition("\n")[2])
        try:
            return msgpack.unpackb(frame, object_hook=_unpacked)
        except (ValueError, TypeError, KeyError, OverflowError) as error:
            raise _ServerError(f"its reply cannot be read: {error!r}") from None


class _ServerError(Exception):
    pass


def _packed(array: Any) -> dict[bytes, Any]:
    if not isinstance(array, np.ndarray) or array.dtype.kind not in "biuf":
        raise TypeError(f"an observation cannot hold {type(array).__name__} like this one")
    layout = {b"dtype": array.dtype.str, b"shape": array.shape}
    return {b"__ndarray__": True, b"data": array.tobytes(), **layout}


def _unpacked(fields: dict[Any, Any]) -> Any:
    if b"__ndarray__" in fields:
        # frombuffer refuses arrays of objects, whose bytes would be pointers.
        return np.frombuffer(fields[b"data"], np.dtype(fields[b"dtype"])).reshape(fields[b"shape"])
    return fields[b"data"] if b"__npgeneric__" in fields else fields
