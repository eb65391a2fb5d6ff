"""Partitions and blocks, and SciPy's matrices to and from the library's. None of it needs MPI started."""
from __future__ import annotations

from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, readable, type_of, view
from ._c import Error
from ._runtime import Handle, call, query


class Sparse(Protocol):
    """Any of scipy.sparse's matrices and arrays."""

    def tocsr(self) -> Any: ...


def from_scipy(matrix: Sparse) -> Handle:
    """A local matrix that borrows the arrays of a CSR one. Other formats, and integers, are converted."""
    if not hasattr(matrix, "tocsr"):
        raise Error(f"the matrix has the type {type(matrix).__name__}, but must be one of scipy.sparse's")
    csr = matrix.tocsr()
    rows, cols = csr.shape
    index = np.result_type(csr.indptr, csr.indices, np.int32)
    offsets, columns = readable(csr.indptr, index), readable(csr.indices, index)
    values = readable(csr.data, None if csr.dtype.kind in "fc" else np.float64)
    if offsets.size != rows + 1:
        raise Error(f"indptr has {offsets.size} elements, but the matrix has {rows} rows")
    entries = min(int(offsets[-1]), columns.size, values.size)
    return Handle("csr", "csr_wrap", rows, cols, entries, offsets.ctypes, columns.ctypes, values.ctypes,
                  type_of(index), type_of(values.dtype), 0, borrows=(offsets, columns, values))


def to_scipy(csr: object, owner: Handle) -> Any:
    """A scipy.sparse.csr_array over the memory of a local matrix, which `owner` holds."""
    # Imported late: it takes longer than all the rest, and the collectives do without it.
    from scipy.sparse import csr_array  # type: ignore
    rows, cols, entries = query("csr_shape", csr)
    index, value, _ = query("csr_format", csr)
    offsets, columns, values = query("csr_arrays", csr)
    starts = view(owner, offsets, rows + 1, index)
    # Empty blocks share their offsets, and SciPy may write to them.
    return csr_array((view(owner, values, entries, value), view(owner, columns, entries, index),
                      starts if entries > 0 else starts.copy()), shape=(rows, cols))


class Partition:
    """Which of `parts` parts owns each of `size` indices."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        shape = query("partition_shape", handle)
        self.size: int = shape[0]
        self.parts: int = shape[1]

    @staticmethod
    def uniform(size: int, parts: int) -> Partition:
        """Contiguous; the first size % parts parts hold one more."""
        return Partition(Handle("partition", "partition_uniform", size, parts))

    @staticmethod
    def from_sizes(sizes: ArrayLike) -> Partition:
        """Contiguous; part p holds the next sizes[p] indices."""
        array = readable(sizes, np.int64)
        return Partition(Handle("partition", "partition_from_sizes", array.ctypes, array.size))

    @staticmethod
    def from_owners(owners: ArrayLike, parts: int) -> Partition:
        """Index i belongs to part owners[i]."""
        array = readable(owners, np.int32)
        if not np.array_equal(array, owners):
            raise Error(f"an owner does not fit in 32 bits, but there are {parts} parts")
        return Partition(Handle("partition", "partition_from_owners", array.ctypes, array.size, parts))

    def indices(self, part: int) -> Array:
        """A part's indices, in rising order."""
        result = np.empty(query("partition_part", self._handle, part)[1], np.int64)
        call("partition_indices", self._handle, part, 0, result.ctypes)
        return result


class Blocks:
    """A copy of a matrix, cut into a grid by a partition of its rows and one of its columns."""

    def __init__(self, matrix: Sparse, rows: Partition, cols: Partition) -> None:
        self._handle = Handle("blocks", "csr_split", from_scipy(matrix), rows._handle, cols._handle)
        self.shape = (rows.parts, cols.parts)

    def __getitem__(self, position: tuple[int, int]) -> Any:
        """Block (i, j), with local indices, as a scipy.sparse.csr_array over the grid's memory."""
        i, j = position
        return to_scipy(query("blocks_get", self._handle, i, j)[0], self._handle)
