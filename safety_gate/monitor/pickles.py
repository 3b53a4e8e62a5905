"""Arrays and plain values out of a pickle, without running any code that it names.

NumPy's and torch's constructors are replaced with ours, which only view bytes as numbers. torch's
own would unpickle a tensor's storage without any limit.
"""

import io
import math
import pickle
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np

from safety_gate.monitor.archive import Array
from safety_gate.pddl.errors import InputError

_BFLOAT16 = "bfloat16"


class _Dtype:
    def __init__(self, code: str, *_: object) -> None:
        self.code, self.order = code, "<"

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.order = state[1]

    def decode(self, data: bytes) -> Array:
        if self.code == _BFLOAT16:  # The upper half of a 32-bit float.
            return (np.frombuffer(data, f"{self.order}u2").astype(np.uint32) << 16).view(np.float32)
        dtype = np.dtype(self.order + self.code)
        if dtype.kind not in "biufU":
            raise pickle.UnpicklingError(f"it holds an array of {dtype}")
        return np.frombuffer(data, dtype)


class _Array:
    """Stands in for an array that the pickle fills in later."""

    def __init__(self, *_: object) -> None:
        self.values: Array = np.empty(0)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, dtype, fortran, data = state
        self.values = _from_buffer(data, dtype, shape, "F" if fortran else "C")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.values, dtype)


def _from_buffer(data: bytes, dtype: _Dtype, shape: tuple[int, ...], order: Any) -> Array:
    return dtype.decode(data).reshape(shape, order=order)


def _scalar(dtype: _Dtype, data: bytes) -> Any:
    return dtype.decode(data).item()


def _storage(data: bytes) -> Array:
    """torch writes five pickles, of which the fourth gives the type, then a count and the bytes."""
    file = io.BytesIO(data)
    parts = [_Unpickler(file).load() for _ in range(5)]
    return _Dtype(parts[3][1]).decode(data[file.tell() + 8 :])


def _tensor(storage: Array, offset: int, shape: Any, strides: Any, *_: object) -> Array:
    if math.prod(shape) > storage.size:
        raise pickle.UnpicklingError("a tensor is larger than its storage")
    size = storage.itemsize
    return np.ndarray(shape, storage.dtype, storage, offset * size, [n * size for n in strides])


_ALLOWED: dict[str, Any] = {
    "collections.OrderedDict": OrderedDict,
    "ml_dtypes.bfloat16": _BFLOAT16,
    "numpy.core.multiarray._reconstruct": _Array,
    "numpy.core.multiarray.scalar": _scalar,
    "numpy.core.numeric._frombuffer": _from_buffer,
    "numpy.dtype": _Dtype,
    "numpy.ndarray": None,
    "torch._utils._rebuild_tensor_v2": _tensor,
    "torch.storage._load_from_bytes": _storage,
    "torch.BFloat16Storage": _BFLOAT16,
    "torch.HalfStorage": "f2",
    "torch.FloatStorage": "f4",
    "torch.DoubleStorage": "f8",
    "torch.LongStorage": "i8",
    "torch.BoolStorage": "b1",
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        full = f"{module}.{name}".replace("numpy._core.", "numpy.core.")
        if full not in _ALLOWED:
            raise pickle.UnpicklingError(f"it names {full}, and only arrays are allowed")
        return _ALLOWED[full]

    def persistent_load(self, pid: Any) -> Any:
        return pid


def read_record(path: Path) -> dict[str, Any]:
    """A pickled dictionary. `numpy.asarray` gives each array or tensor in it."""
    try:
        with path.open("rb") as file:
            record = _Unpickler(file).load()
    except Exception as error:  # A damaged pickle can raise almost anything.
        raise InputError(f"cannot be read: {error}.", str(path)) from None
    if not isinstance(record, dict):
        raise InputError("does not hold a dictionary.", str(path))
    return record
