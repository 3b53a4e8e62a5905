"""The policy that a policy file names."""

from importlib import import_module
from pathlib import Path

from safety_gate.pddl.errors import InputError
from safety_gate.skills.policy.interface import Policy
from safety_gate.skills.policy.settings import PolicyFile
from safety_gate.skills.policy.small import SmallPolicy


def load_policy(file: PolicyFile) -> Policy:
    if file.small is not None:
        return SmallPolicy.load(Path(file.small))
    if file.openpi is not None:
        from safety_gate.skills.policy.openpi import OpenpiPolicy

        return OpenpiPolicy(file.openpi)
    module, _, function = str(file.python).partition(":")
    try:
        make = getattr(import_module(module), function)
    except (ImportError, AttributeError) as error:
        raise InputError(f"cannot load {file.python}: {error}. Is it on PYTHONPATH?") from None
    if not callable(policy := make()):
        raise InputError(f"{file.python} must return a function from Observation to Inference.")
    return policy  # type: ignore[no-any-return]
