"""Operators' Ed25519 keys, and the file of the public ones that the arbiter trusts."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from pydantic import BaseModel, ConfigDict, Field

from safety_gate.arbiter.files import replace_file
from safety_gate.arbiter.signing import public_bytes
from safety_gate.pddl.errors import InputError
from safety_gate.pddl.text import read_text
from safety_gate.verifier.yaml_file import Document, load_yaml

_NAME = r"[\w][\w .@'-]{0,63}"
_EMPTY = "# Whose signatures count. Delete a line to revoke one.\nversion: 1\noperators:\n"


class _Operators(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: Literal[1]
    operators: dict[str, Annotated[str, Field(pattern=r"^ed25519:[0-9a-f]{64}$")]] | None


def _settings_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "safety_gate")


def default_key() -> Path:
    return _settings_folder() / "operator.key"


def default_operators() -> Path:
    return _settings_folder() / "operators.yaml"


def load_operators(path: Path) -> dict[bytes, str]:
    listed = load_yaml(path, _Operators).operators or {}
    return {bytes.fromhex(key.removeprefix("ed25519:")): name for name, key in listed.items()}


def load_key(path: Path) -> Ed25519PrivateKey:
    if not path.exists():
        raise InputError("there is no key here. Make one with `safety-gate keygen`.", str(path))
    text = read_text(path)
    if path.stat().st_mode & 0o077:
        raise InputError("others can read this key. Run `chmod 600` on it.", str(path))
    try:
        key = serialization.load_pem_private_key(text.encode(), password=None)
    except (ValueError, TypeError):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise InputError("this is not an unencrypted Ed25519 key in PEM form.", str(path))
    return key


def enrol(name: str, key_path: Path, operators_path: Path) -> None:
    """Make a key, or take the one that is there, and list it. Overwrites no key and no entry."""
    if not re.fullmatch(_NAME, name):
        raise InputError("a name is up to 64 letters, digits, spaces and the signs . @ ' - _")
    is_new = not key_path.exists()
    key = Ed25519PrivateKey.generate() if is_new else load_key(key_path)
    text = _EMPTY
    if operators_path.exists():
        for public, owner in load_operators(operators_path).items():
            if owner == name or public == public_bytes(key):
                raise InputError(f'"{owner}" is enrolled already.', str(operators_path))
        text = read_text(operators_path).rstrip() + "\n"
    # Appending keeps the file's comments; reading the result back shows that it fits the layout.
    indent = re.findall(r"^( +)[^\s#]", text, re.MULTILINE) or ["  "]
    text += f'{indent[-1]}"{name}": ed25519:{public_bytes(key).hex()}\n'
    Document(text, str(operators_path)).validate(_Operators)
    try:
        if is_new:
            _write_key(key, key_path)
        operators_path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(operators_path, text)
    except OSError as error:
        raise InputError(f"cannot write: {error.strerror}.", error.filename) from None


def _write_key(key: Ed25519PrivateKey, path: Path) -> None:
    pem = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(pem)
