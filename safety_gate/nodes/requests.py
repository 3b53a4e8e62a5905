"""Service calls that never block, and that a dead server cannot make pile up."""

from collections import deque
from collections.abc import Callable
from typing import Any

from safety_gate.nodes.runtime import GateNode

KEPT = 8
"""Unanswered calls. The caller's own deadline for older ones has long passed."""


class Requester:
    def __init__(self, node: GateNode, service: Any, name: str) -> None:
        self._client = node.create_client(service, name)
        self._recent: deque[Any] = deque()

    def connected(self) -> bool:
        return bool(self._client.service_is_ready())

    def call(self, request: Any, then: Callable[[Any], None]) -> None:
        future = self._client.call_async(request)
        future.add_done_callback(lambda done: then(done.result()))
        self._recent.append(future)
        if len(self._recent) > KEPT:
            self._client.remove_pending_request(self._recent.popleft())
