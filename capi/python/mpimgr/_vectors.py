"""What a distributed matrix does with vectors."""
from __future__ import annotations

from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any, Optional

import numpy as np
from _mpimgr import alike, overlap
from numpy.typing import ArrayLike, DTypeLike

from ._arrays import DTYPES, Array, plain_type, readable, writable
from ._c import Error, Operation, Side
from ._comm import Comm
from ._origins import origins, owners_of, refuse_other_owners, remember
from ._runtime import Fixed, Handle, Path, call, encoded, integer, query
from ._sparse import read_options

_PLAIN = Operation.PLAIN  # Looking a member up takes as long as a small multiply.


class Vectors(Fixed, ABC):
    """The first of the layers that Matrix is built in."""

    def __init__(self, comm: Comm, handle: Handle) -> None:
        self._handle = handle
        info = query("matrix_get_info", handle)[0]
        self.comm = comm
        self.shape: tuple[int, int] = (info.rows, info.cols)
        self.local_shape: tuple[int, int] = (info.local_rows, info.local_cols)
        self.dtype = DTYPES[info.value_type]
        self._type: int = info.value_type
        self._is_real = self.dtype.kind == "f"
        self._may_widen = self.dtype in (np.float32, np.complex64) and comm._all_python
        self._owners = owners_of(handle, self.shape, comm.size)

    def owned(self, side: Side = Side.ROWS) -> Array:
        """Local. The global index of each element of this rank's vector on that side."""
        result = np.empty(self.local_shape[Side(side)], np.int64)
        call("matrix_owned", self._handle, side, 0, result)
        return result

    def multiply(self, x: ArrayLike, operation: Operation = Operation.PLAIN, *,
                 out: Optional[Array] = None) -> Array:
        """op(A) x. A two-dimensional x has a vector in each column, and is read in place in Fortran order.

        A real matrix takes a complex x too; if any rank's is complex, all get a complex result.
        """
        matrix = self._widened(x, out)
        made_complex = self._is_real and self._any_complex(x, out)
        if matrix is self and not made_complex and operation is _PLAIN and self._suit(x, out):
            result = np.empty(self.local_shape[0], self.dtype) if out is None else out
            call("matrix_apply", self._handle, 0, 1, None, x, None, result)
            return remember(result, self._owners[0]) if out is None else result
        own, dtype = (np.promote_types(one.dtype, np.complex64) if made_complex else one.dtype
                      for one in (self, matrix))
        with self.comm._locally():
            if isinstance(operation, np.ndarray):
                raise Error("the second argument is the Operation; give the result's array as out=")
            height, width = self.local_shape if operation == Operation.PLAIN else self.local_shape[::-1]
            refuse_other_owners(x, self._owners[operation == Operation.PLAIN])
            source = readable(x, dtype, "F")
            if source.shape[:1] != (width,) or source.ndim > 2:
                raise Error(f"x has the shape {source.shape}, but this rank's part has {width} elements")
            shape = (height, *source.shape[1:])
            # A result in double precision is rounded once, into an `out` in single.
            rounds = out is not None and out.dtype == own != dtype
            result = writable(out, shape, own if rounds else dtype, "F")
            product = np.empty(shape, dtype, "F") if rounds else result
            if np.may_share_memory(source, product):
                source = source.copy("F")
        vectors = source.shape[1] if source.ndim == 2 else 1
        call("matrix_apply_complex" if made_complex else "matrix_apply", matrix._handle, operation, vectors,
             None, source, None, product)
        if rounds:
            result[...] = product
        return remember(result, self._owners[operation != Operation.PLAIN]) if out is None else result

    def diagonal(self) -> Array:
        """Entry (i, i) for each of this rank's rows."""
        with self.comm._together_if_all_python():
            result = np.empty(self.local_shape[Side.ROWS], self.dtype)
        call("matrix_diagonal", self._handle, result)
        return remember(result, self._owners[0])

    def dot(self, x: ArrayLike, y: ArrayLike, side: Side = Side.ROWS) -> Any:
        """The sum of conj(x) * y over two vectors of that side, as a scalar."""
        matrix = self._precise_enough(x, y)
        with self.comm._locally():
            left, right = matrix._vector(x, self.local_shape[side]), matrix._vector(y, self.local_shape[side])
        result = np.empty((), matrix.dtype)
        call("matrix_dot", matrix._handle, side, left, right, result)
        return result[()]

    def norm(self, x: ArrayLike, side: Side = Side.ROWS) -> float:
        """The Euclidean norm of a vector of that side."""
        matrix = self._precise_enough(x)
        with self.comm._locally():
            if not isinstance(side, Side):
                raise Error(f"side is {side!r}, but must be Side.ROWS or Side.COLS; the norm is always Euclidean")
            vector = matrix._vector(x, self.local_shape[side])
        return float(query("matrix_norm", matrix._handle, side, vector)[0])

    def expectation(self, x: ArrayLike) -> Any:
        """<x|A|x>, as a scalar. The rows and the columns must have the same owners."""
        matrix = self._precise_enough(x)
        with self.comm._locally():
            vector = matrix._vector(x, self.local_shape[Side.COLS])
        result = np.empty((), matrix.dtype)
        call("matrix_expectation", matrix._handle, vector, result)
        return result[()]

    def scatter_vector(self, whole: Optional[ArrayLike], side: Side = Side.COLS, root: int = 0) -> Array:
        """This rank's part of the root's whole vector."""
        given = whole if np.array_equal(root, self.comm.rank) else None
        matrix = self._precise_enough(given)
        with self.comm._together():
            root = integer(root, "root")
            source = None if given is None else matrix._vector(given, self.shape[Side(side)])
            result = np.empty(self.local_shape[Side(side)], matrix.dtype)
        call("matrix_scatter_vector", matrix._handle, side, source, result, root)
        return remember(result, self._owners[side])

    def gather_vector(self, local: ArrayLike, side: Side = Side.ROWS, root: int = 0) -> Optional[Array]:
        """The whole vector, in global order, on the root; None elsewhere."""
        matrix = self._precise_enough(local)
        with self.comm._together():
            source = matrix._vector(local, self.local_shape[Side(side)])
            result = np.empty(self.shape[side] if integer(root, "root") == self.comm.rank else 0, matrix.dtype)
        call("matrix_gather_vector", matrix._handle, side, source, result, root)
        return result if self.comm.rank == root else None

    def read_vector(self, path: Path, side: Side = Side.ROWS, *, file_type: DTypeLike = None,
                    object: int = 0) -> Array:
        """This rank's part of the vector in a file. The keywords are those of Matrix.load."""
        with self.comm._together():
            name, result = encoded(path), np.empty(self.local_shape[Side(side)], self.dtype)
            reading = read_options(file_type, object)
        call("matrix_read_vector", self._handle, side, name, reading, result)
        return remember(result, self._owners[side])

    def read_vectors(self, path: Path, count: int, side: Side = Side.ROWS, *, file_type: DTypeLike = None,
                     object: int = 0) -> Array:
        """The same for a file of `count` columns, which are the result's."""
        with self.comm._together():
            shape = self.local_shape[Side(side)], max(integer(count, "count"), 0)
            name, result = encoded(path), np.empty(shape, self.dtype, "F")
            reading = read_options(file_type, object)
        call("matrix_read_vectors", self._handle, side, count, name, reading, result)
        return result

    def write_vector(self, path: Path, local: ArrayLike, side: Side = Side.ROWS) -> None:
        """Writes the whole vector, in global order."""
        matrix = self._precise_enough(local)
        with self.comm._together():
            name, source = encoded(path), matrix._vector(local, self.local_shape[Side(side)])
        call("matrix_write_vector", matrix._handle, side, source, name)

    def write_vectors(self, path: Path, local: ArrayLike, side: Side = Side.ROWS) -> None:
        """The same for the columns of a two-dimensional array, such as eigenvectors."""
        matrix = self._precise_enough(local)
        with self.comm._together():
            name, source, length = encoded(path), readable(local, matrix.dtype, "F"), self.local_shape[Side(side)]
            if source.ndim != 2 or len(source) != length:
                raise Error(f"the vectors have the shape {source.shape}, but must be columns of {length} elements")
        call("matrix_write_vectors", matrix._handle, side, source.shape[1], source, name)

    def _vector(self, values: ArrayLike, length: int) -> Array:
        refuse_other_owners(values, *self._owners)
        vector = readable(values, self.dtype)
        if vector.shape != (length,):
            raise Error(f"the vector has the shape {vector.shape}, but must have {length} elements")
        return vector

    def _suit(self, x: Any, y: Any) -> bool:
        """Whether C can take these as they are, for y = A x."""
        rows, cols = self.local_shape
        if id(x) in origins and origins[id(x)][1] != self._owners[1]:
            return False
        return plain_type(x) == self._type and x.shape == (cols,) and (
            y is None or (plain_type(y) == self._type and y.shape == (rows,) and not overlap(x, y)))

    def _any_complex(self, *vectors: Optional[ArrayLike]) -> bool:
        """On any rank. Python chooses a dtype by the values, so the ranks' parts of one vector may differ."""
        if not self.comm._all_python:
            return False
        here = False
        for vector in vectors:
            if type(vector) is np.ndarray:
                here = here or vector.dtype.kind == "c"
            elif vector is not None:
                with suppress(Exception):  # The call's own checks refuse it.
                    here = here or np.iscomplexobj(vector)
        return not alike(self.comm._peers, not here, 0)

    def _precise_enough(self, *vectors: Optional[ArrayLike]) -> Vectors:
        """The form of this matrix that takes these vectors as they are, even if they are complex."""
        matrix = self._widened(*vectors)
        return matrix.as_complex() if self._is_real and self._any_complex(*vectors) else matrix

    def _widened(self, *vectors: Optional[ArrayLike]) -> Vectors:
        """This matrix, or its copy in double precision if it would round any rank's vectors. As in SciPy."""
        if not self._may_widen or alike(self.comm._peers, all(
                vector is None or plain_type(vector) == self._type for vector in vectors), 0):
            return self
        with self.comm._comparing() as offer:
            offer.add(np.ones(1, self.dtype))
            for vector in vectors:
                if vector is not None:
                    offer.add(readable(vector))
        return self if offer.dtype in (np.float32, np.complex64) else self._in_double_precision()

    @abstractmethod
    def as_complex(self) -> Vectors:
        """It is made once, in a set-up call."""

    @abstractmethod
    def _in_double_precision(self) -> Vectors:
        """A copy with the same owners. It is made once, in a set-up call."""
