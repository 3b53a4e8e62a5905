"""Searches in a process of their own, so that neither their work nor the collection of their
garbage can hold up a check or a heartbeat. Run as a module, this is that process.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from safety_gate.verifier.questions import Answer, Question
from safety_gate.verifier.review import Reviewer


class Searcher:
    """`load` is pickled. The pipes are private, so only our own objects pass through them."""

    def __init__(self, load: Callable[[], Reviewer]) -> None:
        self._turn = threading.Lock()
        command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe)
        self._send(load)

    def answer(self, question: Question) -> Answer:
        """Blocks. Raises if the process has died."""
        assert self._process.stdout is not None
        with self._turn:
            self._send(question)
            answer: Answer = pickle.load(self._process.stdout)
        return answer

    def alive(self) -> bool:
        return self._process.poll() is None

    def close(self) -> None:
        self._process.kill()
        self._process.wait()

    def _send(self, content: object) -> None:
        assert self._process.stdin is not None
        pickle.dump(content, self._process.stdin)
        self._process.stdin.flush()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Its parent ends it.
    os.nice(5)
    with suppress(EOFError, BrokenPipeError), open(1, "wb") as answers:
        reviewer = pickle.load(sys.stdin.buffer)()
        while True:
            pickle.dump(reviewer.answer(pickle.load(sys.stdin.buffer)), answers)
            answers.flush()


if __name__ == "__main__":
    _serve()
