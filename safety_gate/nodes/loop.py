"""An executor for one node that keeps its wait set, and takes a stop before anything else.

rclpy's own builds a new wait set twice for every message, which costs more than the gate's work.
Taking messages and calling callbacks is still rclpy's.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Coroutine, Iterator
from typing import Any

from rclpy.event_handler import EventHandler
from rclpy.executors import SingleThreadedExecutor, await_or_execute
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.task import Future
from rclpy.waitable import NumberOfEntities

SELDOM = 0.2
"""Seconds between looks at parameter services and QoS events, and the longest wait."""

Work = Coroutine[Any, None, Any]


class Loop(SingleThreadedExecutor):  # type: ignore[misc]
    """Ready subscriptions come first, in the order of their creation. An exception ends it.

    A subscription sleeps while its callback group says that it cannot execute, but an awaiting
    callback locks no group. Only the spinning thread may destroy an entity.
    """

    def __init__(self, node: Node) -> None:
        super().__init__(context=node.context)
        self._node = node
        self._thread = threading.get_ident()
        self._queued: deque[tuple[Any, ...]] = deque()
        self._awaiting: list[tuple[Work, Any]] = []
        self._sets: tuple[_Waiting, _Waiting] | None = None
        self._seldom_at = 0.0
        self._yielding = False
        self.add_node(node)

    def wake(self) -> None:
        """A node calls this when it gains or loses an entity."""
        self._sets = None
        super().wake()

    def hand_back(self) -> None:
        """From a signal handler: return from `spin_once` before another callback starts."""
        self._yielding = True

    def create_task(self, callback: Callable[..., Any], *args: Any) -> None:
        """From any thread. Tasks start in order."""
        self._queued.append((callback, *args))
        if threading.get_ident() != self._thread:
            self._guard.trigger()

    def spin_once(self, timeout_sec: float | None = None) -> None:
        """Handle all that is ready, after waiting for it no longer than SELDOM."""
        self._thread = threading.get_ident()
        sets = self._sets
        if sets is None:
            sets = self._sets = (_Waiting(self._node, False), _Waiting(self._node, True))
        if time.monotonic() >= self._seldom_at:
            self._seldom_at = time.monotonic() + (0 if self._serve(sets[1], 0) else SELDOM)
        elif self._queued:
            self._serve(sets[0], 0)
        else:
            self._serve(sets[0], SELDOM if timeout_sec is None else min(timeout_sec, SELDOM))

    def _serve(self, waiting: "_Waiting", timeout: float) -> bool:
        served = False
        for kind, entity in waiting.wait(self._guard, timeout):
            if self._yielding:
                self._yielding = False
                return True
            served = True
            if kind == "timer" and (entity not in self._node.timers or not entity.is_ready()):
                continue  # A callback before it has destroyed, cancelled or reset it.
            if execute := getattr(self, f"_take_{kind}")(entity):
                self._step(execute())
        self._run_tasks()
        return served

    def _run_tasks(self) -> None:
        """Not those that they queue in turn: messages come in between."""
        for _ in range(len(self._queued)):
            self._step(await_or_execute(*self._queued.popleft()))
        awaiting, self._awaiting = self._awaiting, []
        for work, future in awaiting:
            if isinstance(future, Future) and not (future.done() or future.cancelled()):
                self._awaiting.append((work, future))
            else:
                self._step(work)

    def _step(self, work: Work) -> None:
        try:
            self._awaiting.append((work, work.send(None)))
        except StopIteration:
            return


class _Waiting:
    """A wait set for a node's everyday entities, or for the ones that are seldom used."""

    def __init__(self, node: Node, seldom: bool) -> None:
        def mine(entity: Any) -> bool:
            return _is_seldom(entity) == seldom

        self._subscriptions = list(filter(mine, node.subscriptions))
        self._guards = list(filter(mine, node.guards))
        self._timers = list(filter(mine, node.timers))
        self._clients = list(filter(mine, node.clients))
        self._services = list(filter(mine, node.services))
        self._waitables = list(filter(mine, node.waitables))
        sizes = len(self._timers), len(self._clients), len(self._services)
        count = NumberOfEntities(len(self._subscriptions), len(self._guards) + 1, *sizes)
        for waitable in self._waitables:
            count += waitable.get_num_entities()
        self._seldom = seldom
        self._set = rclpy_implementation.WaitSet(
            count.num_subscriptions,
            count.num_guard_conditions,
            count.num_timers,
            count.num_clients,
            count.num_services,
            count.num_events,
            node.context.handle,
        )

    def wait(self, wake: Any, timeout: float) -> Iterator[tuple[str, Any]]:
        """What is ready, each with its kind."""
        waits = self._set
        waits.clear_entities()
        awake = [it for it in self._subscriptions if it.callback_group.can_execute(it)]
        groups = (
            ("subscription", awake, waits.add_subscription),
            ("timer", self._timers, waits.add_timer),
            ("client", self._clients, waits.add_client),
            ("service", self._services, waits.add_service),
            ("guard_condition", self._guards, waits.add_guard_condition),
        )
        for _, entities, add in groups:
            for entity in entities:
                add(entity.handle)
        if not self._seldom:
            waits.add_guard_condition(wake.handle)
        for waitable in self._waitables:
            waitable.add_to_wait_set(waits)
        waits.wait(int(timeout * 1e9))
        for kind, entities, _ in groups:
            for index, entity in enumerate(entities):
                if waits.is_ready(kind, index):
                    yield kind, entity
        for waitable in self._waitables:
            if waitable.is_ready(waits):
                yield "waitable", waitable


def _is_seldom(entity: Any) -> bool:
    service = getattr(entity, "srv_type", None)
    ours = not service or not service.__module__.startswith(("rcl_interfaces", "type_description"))
    return isinstance(entity, EventHandler) or not ours
