"""What the dashboard has heard, and how long ago."""

import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from safety_gate.arbiter.story import Note

LOST_SECONDS = 2.5
"""For the last two states, of which the arbiter sends two a second."""
STALE_SECONDS = 3.5
"""Diagnostics come once a second."""
CONFIRM_SECONDS = 1.0
KEPT_NOTES = 50
KEPT_SCORES = 2000


@dataclass(frozen=True, slots=True)
class PendingStop:
    pressed_at: float
    epoch: str | None
    """The gate's, when the button was pressed."""


class Board:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.now = clock
        self.opened_at = clock()
        self.state: Any = None
        self.was_live = False
        self.alarm = ""
        self.unknown_facts: list[str] = []
        self.sources: dict[str, tuple[Any, float]] = {}
        self.planner_present = False
        self.notes: deque[Note] = deque(maxlen=KEPT_NOTES)
        self.scores: deque[Any] = deque(maxlen=KEPT_SCORES)
        self.scored_at = -math.inf
        self.stop: PendingStop | None = None
        self.task = ""
        """The one that this window sent, until it ends."""
        self.complaint: Note | None = None
        """Why this window's last task or order came to nothing."""
        self._arrivals = (-math.inf, -math.inf)

    @property
    def live(self) -> bool:
        """One state proves nothing: DDS hands a late joiner the last one of a frozen arbiter."""
        return self.now() - self._arrivals[0] < LOST_SECONDS

    @property
    def silence(self) -> float:
        return self.now() - self._arrivals[1]

    @property
    def stop_overdue(self) -> bool:
        return self.stop is not None and self.now() - self.stop.pressed_at > CONFIRM_SECONDS

    def hear_state(self, state: Any) -> None:
        same_run = self.state is not None and self.state.run == state.run
        self._arrivals = (self._arrivals[1] if same_run else -math.inf, self.now())
        if self.state and self.state.phase != state.phase == state.RUNNING:
            self.complaint = None  # It would seem to be about the task that runs now.
        self.state = state
        self.was_live |= self.live
        if self.stop and self.live and state.stop_reasons and state.epoch != self.stop.epoch:
            self.stop = None

    def hear_score(self, score: Any) -> None:
        if self.scores and self.scores[-1].episode != score.episode:
            self.scores.clear()
        self.scores.append(score)
        self.scored_at = self.now()

    def complain(self, text: str) -> None:
        self.complaint = Note("complaint", text)

    def press_stop(self) -> None:
        self.stop = self.stop or PendingStop(self.now(), self.state and self.state.epoch)
