"""What an operator signs, and the checking of it."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from safety_gate.arbiter.story import Line
from safety_gate.verifier.verdict import Atom, Finding, Value


@dataclass(frozen=True, slots=True)
class Order:
    verb: str
    subject: str
    """Names what the operator saw. It is never used again in a run, so a replay does nothing."""
    facts: tuple[tuple[Atom, Value], ...] = ()
    dismissed: tuple[tuple[str, tuple[str, ...]], ...] = ()


def public_bytes(key: Ed25519PrivateKey) -> bytes:
    return key.public_key().public_bytes_raw()


def signed_bytes(order: Order, cell: str, run: str) -> bytes:
    # Numbers on the wire do not tell true from 1.
    facts = [(atom, None if value is None else float(value)) for atom, value in order.facts]
    fields = ["safety_gate order 1", cell, run, order.verb, order.subject, facts, order.dismissed]
    return json.dumps(fields).encode()


def is_signed(order: Order, cell: str, run: str, public_key: bytes, signature: bytes) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(public_key).verify(
            signature, signed_bytes(order, cell, run)
        )
    except InvalidSignature:
        return False
    return True


def request_id(serial: int, plan: Sequence[Line], findings: Sequence[Finding]) -> str:
    """A digest, so that signing it signs the plan and the findings that were on the screen."""
    content = json.dumps([serial, *([astuple(item) for item in part] for part in (plan, findings))])
    return f"{serial}-{hashlib.sha256(content.encode()).hexdigest()[:20]}"
