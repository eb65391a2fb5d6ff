"""Partitions and blocks, and SciPy's matrices to and from the library's. None of it needs MPI started."""
from __future__ import annotations

from typing import Any, Optional, Protocol

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._arrays import Array, readable, type_of, view
from ._c import Error, Strategy, Type
from ._declarations import PartitionQuality, ReadOptions
from ._runtime import Fixed, Handle, Path, call, encoded, fields, integer, query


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
    return Handle("csr", "csr_wrap", rows, cols, entries, offsets, columns, values,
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


def index_type_for(*sizes: int) -> Type:
    """The one that SciPy would choose."""
    return Type.INT32 if max(sizes) < 2**31 else Type.INT64


def read_options(file_type: DTypeLike, number: int) -> ReadOptions:
    return ReadOptions(file_type=0 if file_type is None else type_of(file_type), object=integer(number, "object"))


def value_type_for(path: bytes, dtype: DTypeLike, file_type: DTypeLike) -> int:
    """The one asked for, or else float64 or complex128, as the file is."""
    if dtype is not None:
        return type_of(dtype)
    if file_type is not None:
        return Type.COMPLEX128 if np.dtype(file_type).kind == "c" else Type.FLOAT64
    return int(query("file_get_info", path)[0].value_type)


def generate(kind: str, size: int, dtype: DTypeLike = np.float64) -> Any:
    """Local. A test matrix, such as "stencil", as a scipy.sparse.csr_array. mpimgr_csr_generate lists the kinds."""
    csr = Handle("csr", "csr_generate", encoded(kind), size, Type.INT64, type_of(dtype), 0)
    return to_scipy(csr, csr)


def read_matrix(path: Path, dtype: DTypeLike = None, *, file_type: DTypeLike = None, object: int = 0) -> Any:
    """Local. A whole file, in any form that Matrix.load reads, as a scipy.sparse.csr_array."""
    name = encoded(path)
    csr = Handle("csr", "csr_read", name, Type.INT64, value_type_for(name, dtype, file_type), 0,
                 read_options(file_type, object))
    return to_scipy(csr, csr)


def write_matrix(path: Path, matrix: Sparse) -> None:
    """Local. Writes a scipy.sparse matrix, as Matrix.write would."""
    call("csr_write", from_scipy(matrix), encoded(path))


class Partition(Fixed):
    """Which of `parts` parts owns each of `size` indices. Its calls are local."""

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
        return Partition(Handle("partition", "partition_from_sizes", array, array.size))

    @staticmethod
    def from_owners(owners: ArrayLike, parts: int) -> Partition:
        """Index i belongs to part owners[i]."""
        array = readable(owners, np.int32)
        if not np.array_equal(array, owners):
            raise Error(f"an owner does not fit in 32 bits, but there are {parts} parts")
        return Partition(Handle("partition", "partition_from_owners", array, array.size, parts))

    @staticmethod
    def plan(matrix: Sparse, parts: int, strategy: Strategy = Strategy.ROWS) -> tuple[Partition, Partition, int]:
        """The owners of the rows and of the columns under a strategy, and the columns in its grid of ranks."""
        rows, cols = Handle("partition"), Handle("partition")
        grid_cols = query("partition_plan", from_scipy(matrix), parts, strategy, rows, cols)[0]
        return Partition(rows), Partition(cols), grid_cols

    def measure(self, matrix: Sparse, cols: Optional[Partition] = None, grid_cols: int = 1) -> dict[str, Any]:
        """What a multiply costs with these owners of the rows: mpimgr_partition_quality's fields, and `loads`."""
        quality, loads = PartitionQuality(), np.empty(self.parts, np.int64)
        call("partition_measure", from_scipy(matrix), self._handle, cols and cols._handle, grid_cols, quality,
             loads)
        return {**fields(quality), "loads": loads}

    def locate(self, indices: ArrayLike) -> tuple[Array, Array]:
        """The owner and the local index of each global index."""
        array = readable(indices, np.int64)
        owners, places = np.empty(array.shape, np.int32), np.empty(array.shape, np.int64)
        call("partition_locate", self._handle, array, array.size, 0, owners, places)
        return owners, places

    def indices(self, part: int) -> Array:
        """A part's indices, in rising order."""
        result = np.empty(query("partition_part", self._handle, part)[1], np.int64)
        call("partition_indices", self._handle, part, 0, result)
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
