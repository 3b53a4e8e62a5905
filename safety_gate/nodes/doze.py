"""Subscriptions that wake nobody. In rclpy, waking up costs far more than a small message does."""

from typing import Any

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node


class Doze(MutuallyExclusiveCallbackGroup):  # type: ignore[misc]
    """A callback group whose subscriptions' messages wait in their queues unless it is `awake`."""

    def __init__(self) -> None:
        super().__init__()
        self.awake = False

    def can_execute(self, entity: Any) -> bool:
        return self.awake and bool(super().can_execute(entity))

    def catch_up(self, *subscriptions: Any) -> None:
        """Deliver what is waiting, on the executor's thread."""
        for subscription in subscriptions:
            for _ in range(subscription.qos_profile.depth):
                with subscription.handle:
                    taken = subscription.handle.take_message(subscription.msg_type, False)
                if taken is None:
                    break
                subscription.callback(taken[0])


class RosTime:
    """A node's ROS time. Under use_sim_time, /clock is read only when the time is asked for."""

    def __init__(self, node: Node) -> None:
        self._clock, self._doze = node.get_clock(), Doze()
        self._ticks = [it for it in node.subscriptions if it.msg_type.__name__ == "Clock"]
        for subscription in self._ticks:
            # With Fast DDS, a waiting message wakes whoever waits for its subscription's events.
            for entity in (subscription, *subscription.event_handlers):
                entity.callback_group = self._doze
                self._doze.add_entity(entity)
        self._node = node

    def age(self, stamp: float) -> float:
        """In seconds. A stamp of 0 means now."""
        if not stamp:
            return 0.0
        # Switching use_sim_time off destroys the subscription.
        self._doze.catch_up(*(it for it in self._node.subscriptions if it in self._ticks))
        return float(self._clock.now().nanoseconds * 1e-9 - stamp)
