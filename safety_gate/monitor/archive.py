"""Named arrays on disk: .npz files, read without pickle and written whole or not at all."""

import hashlib
import os
import uuid
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from safety_gate.pddl.errors import InputError

Array = NDArray[Any]

_DAMAGE = (ValueError, EOFError, MemoryError, NotImplementedError, zipfile.BadZipFile, zlib.error)


class Archive:
    """The arrays of one file. Each getter checks what it returns, and names the file if wrong."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as npz:
                self._arrays = {name: np.asarray(npz[name]) for name in npz.files}
        except OSError as error:
            raise self.error(f"cannot be read: {error.strerror or error}.") from None
        except _DAMAGE as error:
            raise self.error(f"is not an .npz file of plain arrays: {error}") from None

    def __contains__(self, name: str) -> bool:
        return name in self._arrays

    def error(self, message: str) -> InputError:
        return InputError(message, str(self.path))

    def require_version(self, version: int) -> None:
        found = int(self.counts("version", ()))
        if found != version:
            raise self.error(f"has format version {found}; this safety_gate reads {version}.")

    def numbers(self, name: str, shape: tuple[int | None, ...]) -> Array:
        """Finite numbers. In `shape`, None stands for any size but zero."""
        array = self._array(name, shape, "biuf", "numbers")
        if not np.isfinite(array).all():
            where = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist()
            raise self.error(f'"{name}" holds NaN or infinity, first at {where}.')
        return array

    def floats(self, name: str, shape: tuple[int | None, ...]) -> Array:
        """Finite numbers, as the 32-bit floats that a policy sends."""
        array = self.numbers(name, shape)
        with np.errstate(over="ignore"):
            array = array.astype(np.float32, copy=False)
        if not np.isfinite(array).all():
            raise self.error(f'"{name}" holds values too large for 32-bit floats.')
        return array

    def counts(self, name: str, shape: tuple[int | None, ...]) -> Array:
        array = self.numbers(name, shape)
        if ((array < 0) | (array > np.int64(2**31)) | (array % 1 != 0)).any():
            raise self.error(f'"{name}" must hold whole numbers, none of them negative.')
        return array.astype(np.int64)

    def texts(self, name: str, shape: tuple[int | None, ...]) -> Array:
        return self._array(name, shape, "U", "text")

    def _array(self, name: str, shape: tuple[int | None, ...], kinds: str, what: str) -> Array:
        if name not in self._arrays:
            raise self.error(f'has no array "{name}". It has: {", ".join(self._arrays)}.')
        array = self._arrays[name]
        if array.dtype.kind not in kinds:
            raise self.error(f'"{name}" must hold {what}, not {array.dtype}.')
        if array.ndim != len(shape) or not all(
            size > 0 if wanted is None else size == wanted
            for size, wanted in zip(array.shape, shape, strict=True)
        ):
            expected = str(shape).replace("None", "1 or more")
            raise self.error(f'"{name}" has the shape {array.shape}; expected {expected}.')
        return array


def digest(arrays: Iterable[ArrayLike]) -> str:
    """Sixteen hexadecimal digits that identify these values."""
    hashed = hashlib.sha256()
    for array in arrays:
        hashed.update(np.ascontiguousarray(array).tobytes() + b"\0")
    return hashed.hexdigest()[:16]


def write_archive(path: Path, arrays: Mapping[str, ArrayLike]) -> None:
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    named: dict[str, Any] = dict(arrays)
    try:
        with draft.open("xb") as file:
            try:
                np.savez(file, **named)
                file.flush()
                os.fsync(file.fileno())
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}.", str(path)) from None
