"""The ways in which asking for a plan, or for hazards, ends without one."""

from typing import Literal

Kind = Literal["refused", "bad-reply", "unreachable", "timed-out", "bad-task", "no-plan"]


class PlannerError(Exception):
    """`message` is for a person. It may quote a model or a server, but never holds the API key."""

    def __init__(self, kind: Kind, message: str) -> None:
        super().__init__(kind, message)
        self.kind = kind
        self.message = message

    def __str__(self) -> str:
        return self.message
