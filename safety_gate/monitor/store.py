"""The monitor's folder of learnt thresholds and recorded episodes, with a thread to write it."""

import heapq
import queue
import threading
import uuid
from collections import deque
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import numpy as np

from safety_gate.monitor.archive import Archive, digest, write_archive
from safety_gate.monitor.model import Model, Peaks, peak_arrays, read_peaks
from safety_gate.monitor.rollouts import Rollout, save_rollouts
from safety_gate.pddl.errors import InputError

VERSION = 1
WAITING_EPISODES = 8
_CLOSE_SECONDS = 3.0
_LIVE, _LEARNING = "live", "learning"


class Store:
    def __init__(
        self, folder: Path, model: Model | None, record_bytes: int, report: Callable[[str], object]
    ) -> None:
        self.rollouts = folder / "rollouts"
        self._model = model.fingerprint() if model else ""
        self._thresholds = folder / f"thresholds-{self._model}.npz"
        self._record_bytes = record_bytes
        self._report = report
        self._recorded: list[tuple[bool, str, Path, int]] | None = None
        self._recorded_bytes = 0
        self._peaks: deque[Peaks] = deque(maxlen=1)  # Only the newest is worth writing.
        self._room = threading.Semaphore(WAITING_EPISODES)
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def learnt(self) -> Peaks:
        """What earlier runs of this very model have learnt."""
        if not self._thresholds.is_file():
            return {}
        try:
            archive = Archive(self._thresholds)
            archive.require_version(VERSION)
            if archive.texts("model", ()).item() != self._model:
                raise archive.error("belongs to another model.")
            return read_peaks(archive)
        except InputError as error:
            raise InputError(f"{error.message} Delete it to learn anew.", error.source) from None

    def keep_peaks(self, peaks: Peaks) -> None:
        self._peaks.append(peaks)
        self._jobs.put(self._write_peaks)

    def keep_episode(self, rollout: Rollout, labelled: bool) -> None:
        if not self._record_bytes:
            return
        if self._room.acquire(blocking=False):
            self._jobs.put(partial(self._write_episode, rollout, labelled))
        else:
            self._report("An episode was not recorded, because the disk is too slow.")

    def close(self) -> None:
        self._jobs.put(None)
        self._thread.join(_CLOSE_SECONDS)

    def _work(self) -> None:
        while job := self._jobs.get():
            try:
                job()
            except (InputError, OSError) as error:
                self._report(f"Scoring goes on, but this was not saved: {error}")

    def _write_peaks(self) -> None:
        if self._peaks:
            arrays = {"version": VERSION, "model": self._model, **peak_arrays(self._peaks.pop())}
            self._thresholds.parent.mkdir(parents=True, exist_ok=True)
            write_archive(self._thresholds, arrays)

    def _write_episode(self, rollout: Rollout, labelled: bool) -> None:
        self._room.release()
        values = rollout.features, rollout.signals
        if not any(v.size for v in values) or not all(np.isfinite(v).all() for v in values):
            return  # One such file would make the whole folder unreadable.
        if self._recorded is None:
            self._recorded = []
            for pattern in ("*/2*Z-*.npz", "*/unknown/2*Z-*.npz"):
                for path in self.rollouts.glob(pattern):
                    self._count(self._recorded, path)
        # A folder holds one policy's episodes, so another layout gets another folder.
        names = digest(sorted(rollout.signal_names))[:6]
        folder = self.rollouts / f"{rollout.features.shape[1]}-features-{names}"
        folder /= "" if labelled else "unknown"
        folder.mkdir(parents=True, exist_ok=True)
        kind = _LEARNING if labelled and not rollout.censored else _LIVE
        path = folder / f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}Z-{uuid.uuid4().hex[:6]}-{kind}.npz"
        save_rollouts([rollout], path)
        self._count(self._recorded, path)
        while self._recorded_bytes > self._record_bytes:
            *_, oldest, size = heapq.heappop(self._recorded)
            self._recorded_bytes -= size
            oldest.unlink(missing_ok=True)

    def _count(self, recorded: list[tuple[bool, str, Path, int]], path: Path) -> None:
        """Oldest first, but last of all those that can still calibrate a model."""
        size = path.stat().st_size
        heapq.heappush(recorded, (path.stem.endswith(_LEARNING), path.name, path, size))
        self._recorded_bytes += size
