"""Python functions that the library calls, and a matrix that is one."""
from __future__ import annotations

from typing import Any, Callable, Optional

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _declarations as c
from ._arrays import Array, readable, type_of, view
from ._c import Error
from ._comm import Comm
from ._runtime import Handle, call, integer
from ._vectors import Vectors

Function = Callable[[Array], ArrayLike]


def apply_function(function: Function, rows: int, cols: int, dtype: np.dtype[Any]) -> Any:
    """An mpimgr_apply_function that sets y to function(x). It must be kept for as long as C may call it."""
    kind = type_of(dtype)

    def apply(x: int, y: int) -> None:
        # A copy, since the function may keep it or change it.
        result = readable(function(view(None, x, cols, kind).copy()), dtype)
        if result.shape != (rows,):
            raise Error(f"the function's result has the shape {result.shape}, but must have {rows} elements")
        view(None, y, rows, kind)[...] = result

    return apply


def function_handle(comm: Comm, local_rows: int, function: Function, dtype: DTypeLike, diagonal: Optional[ArrayLike],
                    hermitian: bool, reproducible: bool, local_cols: Optional[int]) -> Handle:
    """For Matrix.from_function."""
    with comm._together():
        rows = integer(local_rows, "local_rows", 64)
        cols = rows if local_cols is None else integer(local_cols, "local_cols", 64)
        kind, callback = type_of(dtype), apply_function(function, rows, cols, np.dtype(dtype))
        entries = None if diagonal is None else readable(diagonal, dtype)
        if entries is not None and entries.shape != (rows,):
            raise Error(f"the diagonal has the shape {entries.shape}, but must have {rows} elements")
        options = c.FunctionOptions(diagonal=entries, hermitian=bool(hermitian), reproducible=bool(reproducible))
    return Handle("matrix", "matrix_from_function", comm._handle, rows, cols, kind, callback, None, options,
                  borrows=callback)


def renew_diagonal(self: Vectors, diagonal: ArrayLike) -> None:
    """The new diagonal of a matrix that is a function, after the function has changed. Its solvers follow."""
    with self.comm._together():
        entries = self._vector(diagonal, self.local_shape[0])
    call("matrix_renew_diagonal", self._handle, entries)
