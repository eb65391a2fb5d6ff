"""A matrix from triplets that come a batch at a time."""
from __future__ import annotations

from typing import Optional

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._arrays import readable, type_of
from ._c import Error, Strategy
from ._comm import Comm
from ._matrix import Matrix, matrix_options
from ._runtime import Fixed, Handle, call, integer
from ._sparse import Partition


class Assembler(Fixed):
    """Sums triplets as they come, so that they need not all be held at once. The options are those of `Matrix`."""

    def __init__(self, comm: Comm, shape: tuple[int, int], dtype: DTypeLike = np.float64, *,
                 strategy: Strategy = Strategy.ROWS, rows: Optional[Partition] = None,
                 cols: Optional[Partition] = None, reproducible: bool = False, block_size: int = 1,
                 refillable: bool = False, like: Optional[Matrix] = None) -> None:
        with comm._together():
            height, width = (integer(extent, "an element of shape", 64) for extent in shape)
            self.dtype = np.dtype(dtype)
            kind = type_of(dtype)
            options = matrix_options(strategy, rows, cols, reproducible, block_size, refillable, like)
        self._handle = Handle("assembler", "assembler_create", comm._handle, height, width, kind, options)
        self.comm = comm
        self._reproducible = reproducible

    def add(self, row_indices: ArrayLike, col_indices: ArrayLike, values: ArrayLike) -> None:
        """Local. Triplets for any rows, as three arrays of one shape. If it fails, `finish` does too, on all ranks."""
        try:
            i, j, v = readable(row_indices, np.int64), readable(col_indices, np.int64), readable(values, self.dtype)
            if not i.shape == j.shape == v.shape:
                raise Error(f"the indices and values have the shapes {i.shape}, {j.shape} and {v.shape}")
        except Exception as error:
            self.cancel(str(error))
            raise
        call("assembler_add", self._handle, v.size, i, j, v, type_of(np.int64), 0)

    def cancel(self, reason: str) -> None:
        """Local. For a rank that cannot give all its batches: `finish` then raises on all ranks."""
        call("assembler_cancel", self._handle, reason.encode(errors="replace"))

    def finish(self) -> Matrix:
        """Collective, once. The sum of all ranks' batches."""
        return Matrix(self.comm, Handle("matrix", "assembler_finish", self._handle), self._reproducible)
