"""NumPy arrays to and from the library's memory."""
from __future__ import annotations

import functools
import math
from typing import Any, Literal, Optional

import numpy as np
from _mpimgr import Memory
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _declarations as c
from ._c import Error, Type
from ._runtime import Handle, query

Array = NDArray[Any]
Order = Literal["C", "F"]

_NUMPY_NAMES = {Type.LONG_DOUBLE: "longdouble", Type.COMPLEX_LONG_DOUBLE: "clongdouble"}
DTYPES = {int(kind): np.dtype(_NUMPY_NAMES.get(kind, kind.name.lower())) for kind in Type}
_TYPES = {dtype: kind for kind, dtype in DTYPES.items()}
_RECORDS: dict[int, np.dtype[Any]] = {}


def plain_type(value: Any) -> int:
    """The built-in type of an array that C can read and write as it is, in C order. 0 for anything else."""
    return _TYPES.get(value.dtype, 0) if type(value) is np.ndarray and value.flags.carray else 0


def type_of(dtype: DTypeLike) -> int:
    """That of a number, or of a structured dtype without objects."""
    dtype = np.dtype(dtype)
    if dtype in _TYPES:
        return _TYPES[dtype]
    if dtype.names is None or dtype.hasobject:
        advice = "; bcast_object, allgather_object, send and recv take any object" if dtype.kind in "OSUV" else ""
        raise Error(f"mpimgr has no type for the dtype {dtype}{advice}")
    return _field_type(dtype)


@functools.lru_cache(maxsize=None)
def _field_type(dtype: np.dtype[Any]) -> int:
    """It is registered once, and kept. A field that is no number travels as its bytes, and a gap is left alone."""
    if dtype.subdtype is not None:
        return int(query("type_array", _field_type(dtype.base), math.prod(dtype.shape), None)[0])
    if dtype.fields is None or dtype.names is None:
        return _TYPES.get(dtype) or int(query("type_array", c.BYTE, dtype.itemsize, None)[0])
    parts = [dtype.fields[name] for name in dtype.names]
    types = np.array([_field_type(part[0]) for part in parts], np.int32)
    offsets = np.array([part[1] for part in parts], np.int64)
    kind = int(query("type_struct", types.size, offsets, None, types, dtype.itemsize, None)[0])
    _RECORDS[kind] = dtype
    return kind


@functools.lru_cache(maxsize=None)
def array_type_of(dtype: np.dtype[Any], length: int) -> int:
    """The type of `length` values together. It is registered once, and kept."""
    return type_of(dtype) if length == 1 else int(query("type_array", type_of(dtype), length, None)[0])


def readable(values: ArrayLike, dtype: DTypeLike = None, order: Order = "C") -> Array:
    """The values as the library reads them: the same memory, if its type and layout allow."""
    array = np.asarray(values)
    if array.dtype in _TYPES and (dtype is None or array.dtype == dtype) and (
            array.flags.carray if order == "C" else array.T.flags.carray):
        return array
    wanted = array.dtype.newbyteorder("=") if dtype is None else np.dtype(dtype)
    if array.size > 0 and not np.can_cast(array.dtype, wanted, "same_kind"):
        raise Error(f"values of dtype {array.dtype} cannot be taken as {wanted}")
    return np.require(array, DTYPES.get(type_of(wanted), wanted), [order, "A"])


def writable(out: Optional[Array], shape: tuple[int, ...], dtype: DTypeLike, order: Order = "C") -> Array:
    """`out`, once it is known to suit, or else a new array."""
    if out is None:
        return np.empty(shape, dtype, order)
    if out.shape != shape or out.dtype != dtype:
        raise Error(f"the output is {out.dtype} of shape {out.shape}, but must be {dtype} of shape {shape}")
    if not (out if order == "C" else out.T).flags.carray:
        raise Error(f"the output must be writable, aligned and contiguous in {order} order")
    return out


def view(owner: Optional[Handle], address: int, count: int, kind: int) -> Array:
    """An array over the library's memory. It keeps the handle that owns that alive."""
    dtype = DTYPES[kind] if kind in DTYPES else _RECORDS[kind]
    memory: Any = Memory(owner, address, count * dtype.itemsize)
    return np.frombuffer(memory, dtype) if count > 0 else np.empty(0, dtype)


def view_buffer(buffer: Handle, kind: int) -> Array:
    address, count = query("buffer_data", buffer)
    return view(buffer, address, count, kind)


def bytes_in(buffer: Handle) -> memoryview:
    """Those of a buffer of bytes."""
    address, count = query("buffer_data", buffer)
    memory: Any = Memory(buffer, address, count) if count > 0 else b""
    return memoryview(memory)
