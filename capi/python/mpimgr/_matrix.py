"""The distributed matrix: making one, and what it holds."""
from __future__ import annotations

from typing import TYPE_CHECKING, Any, Optional, Sequence

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _function, _nodes, _owners, _solver, _spectral, _views
from ._algebra import Algebra
from ._arrays import Array, readable, type_of, writable
from ._c import Error, Side, Status, Strategy
from ._comm import Comm
from ._declarations import MatrixOptions
from ._runtime import Handle, Path, call, encoded, fields, integer, query
from ._sparse import Partition, Sparse, from_scipy, index_type_for, read_options, to_scipy, value_type_for
from ._vectors import Vectors

if TYPE_CHECKING:
    from ._paulis import PauliSum


def matrix_options(strategy: Strategy = Strategy.ROWS, rows: Optional[Partition] = None,
                   cols: Optional[Partition] = None, reproducible: bool = False,
                   block_size: int = 1, refillable: bool = False, like: Optional[Vectors] = None) -> MatrixOptions:
    owners = [None if given is None else given._handle for given in (rows, cols, like)]
    return MatrixOptions(rows=owners[0], cols=owners[1], strategy=Strategy(strategy), reproducible=bool(reproducible),
                         block_size=0 if block_size == 1 else integer(block_size, "block_size"),
                         refillable=bool(refillable), like=owners[2])


def _given_rows(matrix: Sparse, refillable: bool) -> Handle:
    """A refill follows the order of the values in `data`, which a conversion would change."""
    if refillable and getattr(matrix, "format", "csr") != "csr":
        raise Error("a refillable matrix must be CSR; call tocsr() first, or give the triplets to Matrix.assemble")
    return from_scipy(matrix)


class Matrix(Algebra):
    """A sparse matrix spread over a communicator. A method is collective unless it says otherwise.

    A vector is an array on each rank: x holds the rank's columns and y its rows, in rising global order.
    `rows` and `cols` name the owners in place of a strategy, and `like` takes those of another matrix, so that the
    two can share vectors. A reproducible matrix gives the same bits on any number of ranks. Each block of
    `block_size` consecutive rows has one owner. A refillable matrix takes new values through `refill`.
    `a @ b`, `a + b`, `a - b`, `-a`, `2.5 * a` and `a / 2` make new matrices.
    """

    def __init__(self, comm: Comm, handle: Handle, reproducible: bool = False) -> None:
        super().__init__(comm, handle)
        self.entries: int = self.info()["entries"]
        self._reproducible = reproducible
        self._double: Optional[Matrix] = None  # Until the values change.
        self._complex: Optional[Matrix] = None

    def __repr__(self) -> str:
        rows, cols = self.shape
        return f"<mpimgr.Matrix: {rows} x {cols}, {self.entries} entries of {self.dtype}>"

    @staticmethod
    def scatter(comm: Comm, matrix: Optional[Sparse], root: int = 0, *, strategy: Strategy = Strategy.ROWS,
                rows: Optional[Partition] = None, cols: Optional[Partition] = None,
                reproducible: bool = False, block_size: int = 1, refillable: bool = False,
                like: Optional[Matrix] = None) -> Matrix:
        """Spreads the root's scipy.sparse matrix, which is not needed afterwards."""
        with comm._together():
            is_root = integer(root, "root") == comm.rank
            csr = _given_rows(matrix, refillable) if is_root and matrix is not None else None
            options = matrix_options(strategy, rows, cols, reproducible, block_size, refillable, like)
        return Matrix(comm, Handle("matrix", "matrix_scatter", comm._handle, csr, root, options), reproducible)

    @staticmethod
    def from_rows(comm: Comm, matrix: Sparse, *, strategy: Strategy = Strategy.ROWS,
                  rows: Optional[Partition] = None, cols: Optional[Partition] = None,
                  reproducible: bool = False, block_size: int = 1, refillable: bool = False,
                  like: Optional[Matrix] = None) -> Matrix:
        """Each rank gives the rows that it has in `rows`, or else the next ones, with global columns."""
        with comm._together():
            csr = _given_rows(matrix, refillable)
            options = matrix_options(strategy, rows, cols, reproducible, block_size, refillable, like)
        return Matrix(comm, Handle("matrix", "matrix_from_rows", comm._handle, csr, options), reproducible)

    @staticmethod
    def assemble(comm: Comm, shape: tuple[int, int], row_indices: ArrayLike, col_indices: ArrayLike,
                 values: ArrayLike, *, strategy: Strategy = Strategy.ROWS, rows: Optional[Partition] = None,
                 cols: Optional[Partition] = None, reproducible: bool = False, block_size: int = 1,
                 refillable: bool = False, like: Optional[Matrix] = None) -> Matrix:
        """Each rank gives triplets for any rows, as three arrays of one shape. Those at one position are summed."""
        with comm._comparing() as offer:
            height, width = (integer(extent, "an element of shape", 64) for extent in shape)
            i, j, v = np.asarray(row_indices), np.asarray(col_indices), readable(values)
            if not i.shape == j.shape == v.shape:
                raise Error(f"the indices and values have the shapes {i.shape}, {j.shape} and {v.shape}")
            offer.add(v)
        with comm._together():
            index = np.int32 if i.dtype == j.dtype == np.int32 else np.int64
            i, j = readable(i, index), readable(j, index)
            v = readable(v, offer.dtype if offer.dtype.kind in "fc" else np.float64)
            options = matrix_options(strategy, rows, cols, reproducible, block_size, refillable, like)
        return Matrix(comm, Handle("matrix", "matrix_assemble", comm._handle, height, width, v.size, i, j,
                                   v, type_of(index), type_of(v.dtype), 0, options), reproducible)

    @staticmethod
    def load(comm: Comm, path: Path, dtype: DTypeLike = None, *, strategy: Strategy = Strategy.ROWS,
             rows: Optional[Partition] = None, cols: Optional[Partition] = None,
             reproducible: bool = False, block_size: int = 1, file_type: DTypeLike = None,
             object: int = 0, like: Optional[Matrix] = None) -> Matrix:
        """Reads a Matrix Market, PETSc, .npz or .npy file, by default as float64 or complex128, as the file is.

        For a PETSc file, `file_type` names the type of its values, and `object` counts its objects from 1.
        """
        with comm._together():
            name, options = encoded(path), matrix_options(strategy, rows, cols, reproducible, block_size, like=like)
            kind, reading = value_type_for(name, dtype, file_type), read_options(file_type, object)
        return Matrix(comm, Handle("matrix", "matrix_load", comm._handle, name, kind, options, reading), reproducible)

    @staticmethod
    def from_paulis(comm: Comm, words: Sequence[str], coefficients: ArrayLike, dtype: DTypeLike = complex, *,
                    ones: Optional[int] = None, qubits: Optional[int] = None, reproducible: bool = False) -> PauliSum:
        """The sum of coefficients[k] times words[k], such as "XXI" or "X0 X1". Qubit 0 is a state's highest bit.

        With `ones`, it acts on the states that have so many bits set. By default `qubits` is as many as the words name.
        """
        from ._paulis import PauliSum  # It derives from this class.
        return PauliSum(comm, words, coefficients, dtype, reproducible, ones, qubits)

    @staticmethod
    def from_function(comm: Comm, local_rows: int, function: _function.Function, dtype: DTypeLike = np.float64, *,
                      diagonal: Optional[ArrayLike] = None, hermitian: bool = False, reproducible: bool = False,
                      local_cols: Optional[int] = None) -> Matrix:
        """A matrix without entries: `function` takes this rank's part of x, and returns its part of A x.

        It runs on all ranks at once, and may communicate. By default x is as long as the result.
        A `diagonal` allows Jacobi.
        """
        return Matrix(comm, _function.function_handle(comm, local_rows, function, dtype, diagonal, hermitian,
                                                      reproducible, local_cols), reproducible)

    def write(self, path: Path) -> None:
        """Writes a .petsc or .npz file, or Matrix Market for any other suffix. It reads back exactly."""
        with self.comm._together():
            name = encoded(path)
        call("matrix_write", self._handle, name)

    def gather(self, root: int = 0) -> Any:
        """The whole matrix as a scipy.sparse.csr_array on the root; None elsewhere."""
        with self.comm._together_if_all_python():
            root = integer(root, "root")
        csr = Handle("csr", "matrix_gather", self._handle, index_type_for(self.entries, *self.shape), 0, root)
        with self.comm._together_if_all_python():
            return to_scipy(csr, csr) if csr else None

    def repartition(self, *, strategy: Strategy = Strategy.ROWS, rows: Optional[Partition] = None,
                    cols: Optional[Partition] = None, reproducible: bool = False, block_size: int = 1,
                    like: Optional[Matrix] = None) -> Matrix:
        """The same matrix, spread in another way."""
        with self.comm._together():
            options = matrix_options(strategy, rows, cols, reproducible, block_size, like=like)
        return Matrix(self.comm, Handle("matrix", "matrix_repartition", self._handle, options), reproducible)

    def update(self, values: ArrayLike) -> None:
        """New values for this rank's entries, in the order of `local_csr().data`. See also `refill`."""
        with self.comm._together():
            array = readable(values, self.dtype)
        call("matrix_update", self._handle, array, array.size)
        self._note_change()

    def refill(self, values: Optional[ArrayLike]) -> None:
        """New values for a refillable matrix, in the order of those that made it; after `scatter`, on the root."""
        with self.comm._together():
            array = readable([] if values is None else values, self.dtype)
        call("matrix_refill", self._handle, array, array.size)
        self._note_change()

    def constrain(self, rows: ArrayLike, values: ArrayLike, b: Array, x: Optional[Array] = None) -> None:
        """Fixes the solution of A x = b in those global rows, at one value or at one for each. It keeps symmetry.

        It changes the matrix, `b`, and the first guess `x` in place. Call it again for each new b, and after a refill.
        """
        with self.comm._together():
            indices, shape = readable(rows, np.int64), self.local_shape[:1]
            fixed = readable(np.broadcast_to(values, indices.shape), self.dtype)
            b = writable(b, shape, self.dtype)
            guess = None if x is None else writable(x, shape, self.dtype)
        call("matrix_constrain", self._handle, indices.size, indices, 0, fixed, b, guess)
        self._note_change()

    def local_csr(self) -> Any:
        """Local. A copy of this rank's entries, with global columns, as a scipy.sparse.csr_array."""
        csr = Handle("csr", "matrix_local_csr", self._handle, index_type_for(self.entries, *self.shape), 0)
        return to_scipy(csr, csr)

    def partition(self, side: Side = Side.ROWS) -> Partition:
        """Local. Who owns the rows or the columns."""
        return Partition(Handle("partition", "matrix_partition", self._handle, side))

    def info(self) -> dict[str, Any]:
        """Local. The fields of mpimgr_matrix_info: sizes, balance and storage."""
        return fields(query("matrix_get_info", self._handle)[0])

    @property
    def nnz(self) -> int:
        """SciPy's name for `entries`: those stored on all ranks together."""
        return self.entries

    eigenpairs = _spectral.eigenpairs
    exponential = _spectral.exponential
    variance = _spectral.variance
    as_linear_operator = _views.as_linear_operator
    renew_diagonal = _function.renew_diagonal
    solve = _solver.solve
    set_coordinates = _nodes.set_coordinates
    set_near_null_vectors = _nodes.set_near_null_vectors
    move_vector = _owners.move_vector

    def as_complex(self) -> Matrix:
        """A view of a real matrix as a complex one. Methods turn to it by themselves when given a complex vector."""
        if self._is_real and self._complex is None:
            handle = Handle("matrix", "matrix_as_complex", self._handle, borrows=self._handle)
            self._complex = Matrix(self.comm, handle, self._reproducible)
        return self._complex or self

    def _derive(self, name: str, arguments: tuple[Any, ...], other: Algebra, options: dict[str, Any]) -> Matrix:
        with self.comm._together():
            chosen = matrix_options(**options)
        inherited = self._reproducible and other._reproducible and chosen.strategy != Strategy.GRID
        return Matrix(self.comm, Handle("matrix", name, *arguments, chosen), inherited or bool(chosen.reproducible))

    def _note_change(self) -> None:
        self._double = None
        self._changes += 1
        self.entries = self.info()["entries"]

    def _in_double_precision(self) -> Matrix:
        if self._double is None:
            try:
                # Under the grid strategy, a rank's entries are not yet those of its own rows.
                whole_rows = self.repartition(like=self)
            except Error as error:
                if error.status != Status.UNSUPPORTED:
                    raise
                raise Error(f"this {self.dtype} matrix has no form in double precision, and would round the vector: "
                            f"convert the vector with astype", Status.UNSUPPORTED) from error
            with self.comm._together():
                mine = whole_rows.local_csr().astype(np.promote_types(self.dtype, np.float64))
            self._double = Matrix.from_rows(self.comm, mine, like=self, reproducible=self._reproducible)
        return self._double
