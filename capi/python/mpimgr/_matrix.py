"""The distributed matrix."""
from __future__ import annotations

import os
from ctypes import sizeof
from typing import Any, Optional, Union

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._arrays import DTYPES, Array, readable, type_of, writable
from ._c import Error, FileInfo, MatrixInfo, MatrixOptions, Operation, Side, Strategy, Type
from ._comm import Comm
from ._runtime import Handle, call, query
from ._sparse import Partition, Sparse, from_scipy, to_scipy

Path = Union[str, "os.PathLike[str]"]


def _options(strategy: Strategy, rows: Optional[Partition], cols: Optional[Partition],
             reproducible: bool) -> MatrixOptions:
    owners = [None if partition is None else partition._handle._as_parameter_ for partition in (rows, cols)]
    return MatrixOptions(sizeof(MatrixOptions), *owners, Strategy(strategy), reproducible)


def _encoded(path: Path) -> bytes:
    if b"\0" in os.fsencode(path):
        raise Error(f"the path {path!r} holds a NUL")
    return os.fsencode(path)


class Matrix:
    """A sparse matrix spread over a communicator. Every method is collective, but for `owned`.

    A vector is an array on each rank: x holds the rank's columns and y its rows, in rising global order.
    `rows` and `cols` name the owners in place of a strategy. A reproducible matrix gives the same bits on any
    number of ranks.
    """

    def __init__(self, comm: Comm, handle: Handle) -> None:
        self._handle = handle
        info = MatrixInfo(sizeof(MatrixInfo))
        call("matrix_get_info", handle, info)
        self.comm = comm
        self.shape: tuple[int, int] = (info.rows, info.cols)
        self.local_shape: tuple[int, int] = (info.local_rows, info.local_cols)
        self.entries: int = info.entries
        self.dtype = DTYPES[info.value_type]

    def __repr__(self) -> str:
        rows, cols = self.shape
        return f"<mpimgr.Matrix: {rows} x {cols}, {self.entries} entries of {self.dtype}>"

    @staticmethod
    def scatter(comm: Comm, matrix: Optional[Sparse], root: int = 0, *, strategy: Strategy = Strategy.ROWS,
                rows: Optional[Partition] = None, cols: Optional[Partition] = None,
                reproducible: bool = False) -> Matrix:
        """Spreads the root's scipy.sparse matrix, which is not needed afterwards."""
        with comm._together():
            csr = from_scipy(matrix) if comm.rank == root and matrix is not None else None
            options = _options(strategy, rows, cols, reproducible)
        return Matrix(comm, Handle("matrix", "matrix_scatter", comm._handle, csr, root, options))

    @staticmethod
    def from_rows(comm: Comm, matrix: Sparse, *, strategy: Strategy = Strategy.ROWS,
                  rows: Optional[Partition] = None, cols: Optional[Partition] = None,
                  reproducible: bool = False) -> Matrix:
        """Each rank gives the rows that it has in `rows`, or else the next ones, with global columns."""
        with comm._together():
            csr, options = from_scipy(matrix), _options(strategy, rows, cols, reproducible)
        return Matrix(comm, Handle("matrix", "matrix_from_rows", comm._handle, csr, options))

    @staticmethod
    def load(comm: Comm, path: Path, dtype: DTypeLike = None, *, strategy: Strategy = Strategy.ROWS,
             rows: Optional[Partition] = None, cols: Optional[Partition] = None,
             reproducible: bool = False) -> Matrix:
        """Reads a Matrix Market file in parallel, by default as float64 or complex128, as the file is."""
        with comm._together():
            name, options = _encoded(path), _options(strategy, rows, cols, reproducible)
            info = FileInfo(sizeof(FileInfo))
            if dtype is None:
                call("file_get_info", name, info)
            kind = info.value_type if dtype is None else type_of(dtype)
        return Matrix(comm, Handle("matrix", "matrix_load", comm._handle, name, kind, options, None))

    def write(self, path: Path) -> None:
        """Writes a Matrix Market file, with digits that read back exactly."""
        with self.comm._together():
            name = _encoded(path)
        call("matrix_write", self._handle, name)

    def gather(self, root: int = 0) -> Any:
        """The whole matrix as a scipy.sparse.csr_array on the root; None elsewhere."""
        index = Type.INT32 if max(self.entries, *self.shape) < 2**31 else Type.INT64
        csr = Handle("csr", "matrix_gather", self._handle, index, 0, root)
        return to_scipy(csr, csr) if csr else None

    def owned(self, side: Side = Side.ROWS) -> Array:
        """Local. The global index of each element of this rank's vector on that side."""
        result = np.empty(self.local_shape[Side(side)], np.int64)
        call("matrix_owned", self._handle, side, 0, result.ctypes)
        return result

    def multiply(self, x: ArrayLike, operation: Operation = Operation.PLAIN, *,
                 out: Optional[Array] = None) -> Array:
        """op(A) x. A two-dimensional x has a vector in each column, and is read in place in Fortran order."""
        with self.comm._locally():
            if isinstance(operation, np.ndarray):
                raise Error("the second argument is the Operation; give the result's array as out=")
            height, width = self.local_shape if operation == Operation.PLAIN else self.local_shape[::-1]
            source = readable(x, self.dtype, "F")
            if source.shape[:1] != (width,) or source.ndim > 2:
                raise Error(f"x has the shape {source.shape}, but this rank's part has {width} elements")
            result = writable(out, (height, *source.shape[1:]), self.dtype, "F")
            if np.may_share_memory(source, result):
                source = source.copy("F")
        vectors = source.shape[1] if source.ndim == 2 else 1
        call("matrix_apply", self._handle, operation, vectors, None, source.ctypes, None, result.ctypes)
        return result

    def __matmul__(self, x: ArrayLike) -> Array:
        return self.multiply(x)

    def diagonal(self) -> Array:
        """Entry (i, i) for each of this rank's rows."""
        result = np.empty(self.local_shape[Side.ROWS], self.dtype)
        call("matrix_diagonal", self._handle, result.ctypes)
        return result

    def dot(self, x: ArrayLike, y: ArrayLike, side: Side = Side.ROWS) -> Any:
        """The sum of conj(x) * y over two vectors of that side, as a scalar."""
        with self.comm._locally():
            left, right = self._vector(x, self.local_shape[side]), self._vector(y, self.local_shape[side])
        result = np.empty((), self.dtype)
        call("matrix_dot", self._handle, side, left.ctypes, right.ctypes, result.ctypes)
        return result[()]

    def norm(self, x: ArrayLike, side: Side = Side.ROWS) -> float:
        """The Euclidean norm of a vector of that side."""
        with self.comm._locally():
            vector = self._vector(x, self.local_shape[side])
        return float(query("matrix_norm", self._handle, side, vector.ctypes)[0])

    def scatter_vector(self, whole: Optional[ArrayLike], side: Side = Side.COLS, root: int = 0) -> Array:
        """This rank's part of the root's whole vector."""
        with self.comm._together():
            given = whole if self.comm.rank == root else None
            source = None if given is None else self._vector(given, self.shape[side]).ctypes
            result = np.empty(self.local_shape[side], self.dtype)
        call("matrix_scatter_vector", self._handle, side, source, result.ctypes, root)
        return result

    def gather_vector(self, local: ArrayLike, side: Side = Side.ROWS, root: int = 0) -> Optional[Array]:
        """The whole vector, in global order, on the root; None elsewhere."""
        with self.comm._together():
            source = self._vector(local, self.local_shape[side])
            result = np.empty(self.shape[side] if self.comm.rank == root else 0, self.dtype)
        call("matrix_gather_vector", self._handle, side, source.ctypes, result.ctypes, root)
        return result if self.comm.rank == root else None

    def _vector(self, values: ArrayLike, length: int) -> Array:
        vector = readable(values, self.dtype)
        if vector.shape != (length,):
            raise Error(f"the vector has the shape {vector.shape}, but must have {length} elements")
        return vector
