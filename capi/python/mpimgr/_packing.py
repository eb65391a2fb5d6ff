"""A value as the bytes of one message.

An array of numbers is its elements, its shape, its number of axes and its type, so that the receiver can use it where
it arrives. Anything else is pickled. A pickle ends in a full stop, whose code is no built-in type's number.
"""
from __future__ import annotations

import pickle
import struct
from typing import Any, Optional

import numpy as np

from ._arrays import DTYPES, Array, plain_type
from ._c import Error, Status


def pack(value: Any) -> bytes:
    kind = plain_type(value)
    if kind == 0:
        return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return b"".join((value, struct.pack(f"={value.ndim}qBB", *value.shape, value.ndim, kind)))


def unpack(message: memoryview, out: Optional[Array] = None) -> Any:
    """With `out`, the value must be an array of its shape, and is copied there."""
    dtype = DTYPES.get(message[-1]) if len(message) > 0 else None
    if dtype is None:
        value = pickle.loads(message)
    else:
        axes = message[-2]
        value = np.ndarray(struct.unpack_from(f"={axes}q", message, -2 - 8 * axes), dtype, message)
    if out is None:
        return value
    array = np.asarray(value)
    # NumPy calls it safe to round an int64 to a float64, and to assign fields by their places.
    if array.shape != out.shape or not np.can_cast(array.dtype, out.dtype, "equiv"):
        raise Error(f"the message is {array.dtype} of shape {array.shape}, but out is {out.dtype} of shape {out.shape}",
                    Status.MISMATCH)
    out[...] = array
    return out
