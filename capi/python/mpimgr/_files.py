"""Files apart from any matrix: their headers, converting them, and distributed arrays as .npy."""
from __future__ import annotations

import functools
import math
import os
import re
from typing import Any, Optional

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _declarations as c
from ._arrays import DTYPES, Array, type_of
from ._c import Error
from ._comm import Comm
from ._runtime import Path, call, encoded, fields, integer, query
from ._sparse import read_options

_FORMATS = {c.FORMAT_MATRIX_MARKET: "matrix market", c.FORMAT_PETSC: "petsc", c.FORMAT_NPZ: "npz", c.FORMAT_NPY: "npy",
            c.FORMAT_TABLE: "table"}


def file_info(path: Path) -> dict[str, Any]:
    """Local. What a file's header says: mpimgr_file_info's fields, with the format's name and a dtype."""
    info = fields(query("file_get_info", encoded(path))[0])
    return {**info, "format": _FORMATS[info["format"]], "value_type": DTYPES[info["value_type"]]}


def write_file(path: Path, content: bytes) -> None:
    """Local. Writes the bytes whole, or leaves an existing file as it was."""
    data = np.frombuffer(content, np.uint8)
    call("file_write", encoded(path), data, data.size)


def convert_file(comm: Comm, source: Path, target: Path, *, file_type: DTypeLike = None, object: int = 0) -> None:
    """Writes a matrix or a vector in the format of the target's suffix. The keywords are those of Matrix.load."""
    with comm._together():
        arguments = encoded(source), encoded(target), read_options(file_type, object)
    call("file_convert", comm._handle, *arguments)


@functools.lru_cache(maxsize=None)
def flat_type_of(dtype: np.dtype[Any]) -> int:
    """The type of a number, a string, a subarray or a struct. It is registered once, and kept."""
    if dtype.subdtype is not None:
        element, (length, *rest) = dtype.subdtype
        return int(query("type_array", flat_type_of(np.dtype((element, tuple(rest)))), length, None)[0])
    if dtype.kind in "SU":
        letter, size = (c.CHAR, 1) if dtype.kind == "S" else (c.WCHAR, 4)
        return int(query("type_array", letter, dtype.itemsize // size, None)[0])
    if dtype.fields is None or dtype.names is None:
        return type_of(dtype)
    parts = [dtype.fields[name] for name in dtype.names]
    types = np.array([flat_type_of(part[0]) for part in parts], np.int32)
    offsets = np.array([part[1] for part in parts], np.int64)
    kind = int(query("type_struct", types.size, offsets, None, types, dtype.itemsize, None)[0])
    if not _can_list(dtype.names):
        return kind
    return int(query("type_with_field_names", kind, encoded(",".join(dtype.names)))[0])


def _can_list(names: tuple[str, ...]) -> bool:
    return not any("," in name or name != name.lstrip() for name in names)


@functools.lru_cache(maxsize=None)
def fortran_array_type_of(dtype: np.dtype[Any], shape: tuple[int, ...]) -> int:
    """The type of an array that lies in Fortran's order. It travels, and is written, in C's."""
    kind = flat_type_of(dtype)
    for axis in reversed(range(len(shape))):
        kind = query("type_strided", kind, shape[axis], 1, math.prod(shape[:axis]), 1, None)[0]
    offsets, types = np.zeros(1, np.int64), np.array([kind], np.int32)
    return int(query("type_struct", 1, offsets, None, types, math.prod(shape) * dtype.itemsize, None)[0])


def has_reversed_cells(path: Path) -> bool:
    """Whether cells of several axes are the field f0 of a file in Fortran's order, and so have their axes reversed."""
    try:
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
            start = file.read(256) or b""
    except OSError:
        return False  # The library then refuses the file, with its own status and cause.
    return re.search(rb"'descr': \[\('f0', '[^']+', \(\d+(, \d+)+\)\)\], 'fortran_order': True", start) is not None


def write_array(comm: Comm, path: Path, local: ArrayLike) -> None:
    """Writes one .npy file of the ranks' arrays, joined along their first axis. Structured dtypes are allowed.

    Further axes of length 1 are dropped.
    """
    with comm._together():
        given = np.asarray(local)
        if given.ndim == 0:
            raise Error("the array has no axis to join along")
        array = np.require(given, given.dtype.newbyteorder("="), ["C", "A"])
        if not _can_list(array.dtype.names or ()):
            raise Error(f"a field's name may not hold a comma or start with a space, but they are {array.dtype.names}")
        name = encoded(path)
        kind = flat_type_of(np.dtype((array.dtype, array.shape[1:])))
    call("array_write", comm._handle, name, array, len(array), kind, None)


def _element_in(path: Path) -> np.dtype[Any]:
    try:
        stored = np.lib.format.open_memmap(path, "r")  # type: ignore[no-untyped-call]
    except (OSError, ValueError):
        return np.dtype(np.uint8)  # The library then refuses the file, with its own status and cause.
    element: np.dtype[Any] = np.dtype((stored.dtype, stored.shape[1:]))
    return element


def read_array(comm: Comm, path: Path, dtype: DTypeLike = None, count: Optional[int] = None) -> Array:
    """This rank's `count` elements of a .npy file along its first axis; by default an even share.

    `dtype` is that of one element, such as ("f8", 3), and is by default the file's. Nothing is converted, but
    fields that have the file's names may be in another order.
    """
    with comm._together():
        name, element = encoded(path), (_element_in(path) if dtype is None else np.dtype(dtype)).newbyteorder("=")
        kind = flat_type_of(element)
    even: int = query("array_count", comm._handle, name, kind)[0]
    with comm._together():
        result = np.zeros(even if count is None else integer(count, "count", 64), element)
    call("array_read", comm._handle, name, result, len(result), kind)
    return result
