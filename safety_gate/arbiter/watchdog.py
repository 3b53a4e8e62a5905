"""The watchdog's logic: cancel every goal unless exactly one arbiter is beating."""

from dataclasses import dataclass


@dataclass(slots=True)
class Watchdog:
    timeout: float
    name: str
    """Random, so that a trip of a restarted watchdog is never taken for one already cleared."""
    last_heard: float
    watching: str = ""
    trips: int = 0
    trip: str = ""

    def hear(self, run: str, cleared_trip: str, now: float) -> None:
        self.must_cancel(now)  # A late heartbeat does not undo the silence before it.
        if self.watching and run != self.watching:
            self._trip()
        elif cleared_trip == self.trip:
            self.trip = ""
        self.watching, self.last_heard = run, now

    def must_cancel(self, now: float) -> bool:
        """Before any arbiter is heard there is nothing to reset, but a dead one's goal may run."""
        silent = now - self.last_heard > self.timeout
        if silent and self.watching:
            self.watching = ""
            self._trip()
        return silent or bool(self.trip)

    def _trip(self) -> None:
        self.trips += 1
        self.trip = f"{self.name}-{self.trips}"
