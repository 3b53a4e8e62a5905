"""A gate between AI and a robot arm: verify, repair, veto or escalate."""

from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

# The generated msg, srv and action packages may be installed apart from these sources.
__path__ = extend_path(__path__, __name__)

from safety_gate.pddl.errors import InputError

if TYPE_CHECKING:
    from safety_gate.verifier.verifier import Verifier

__all__ = ["InputError", "Verifier"]


def __getattr__(name: str) -> Any:
    """Load the verifier on first use, so that `safety-gate stop` does not wait for it."""
    if name == "Verifier":
        from safety_gate.verifier.verifier import Verifier

        return Verifier
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
