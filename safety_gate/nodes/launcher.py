"""Starting and ending the stack's processes where there is no `ros2 launch`."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from safety_gate.nodes.stack import Process

GRACE_SECONDS = 5.0


def end_on_signals() -> None:
    """SIGINT too: a shell starts a background job with that one ignored."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)


class Launcher:
    """A context manager. With `logs`, each node's output goes to NAME.log in that folder."""

    def __init__(self, processes: Iterable[Process], logs: Path | None = None) -> None:
        self._processes = {process.executable: process for process in processes}
        self._logs = logs
        self._environment = dict(os.environ)
        self.running: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Self:
        try:
            for name in self._processes:
                self.start(name)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_error: object) -> None:
        # A second Ctrl-C must not leave half of the nodes behind.
        before = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            # These go first, while a simulated controller can still take their cancels.
            self._end([c for name, c in self.running.items() if name in ("arbiter", "watchdog")])
            self._end(list(self.running.values()))
        finally:
            signal.signal(signal.SIGINT, before)

    def start(self, name: str) -> None:
        process = self._processes[name]
        command = [sys.executable, "-P", "-m", "safety_gate.nodes", name, str(os.getpid())]
        with (self._logs / f"{name}.log" if self._logs else Path(os.devnull)).open("ab") as log:
            self.running[name] = subprocess.Popen(
                [*command, "--ros-args", *process.ros_arguments],
                env={**self._environment, **process.environment},
                stdin=subprocess.DEVNULL,
                stdout=log if self._logs else None,
                stderr=log if self._logs else None,
                process_group=0,  # Ctrl-C reaches only us, and we end them in order.
            )

    def exited(self) -> list[str]:
        return [name for name, child in self.running.items() if child.poll() is not None]

    @staticmethod
    def _end(children: list[subprocess.Popen[bytes]]) -> None:
        for child in children:
            child.terminate()
        for child in children:
            try:
                child.wait(GRACE_SECONDS)
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()
