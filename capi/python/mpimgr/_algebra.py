"""Products, sums, transposes and parts of matrices."""
from __future__ import annotations

from abc import abstractmethod
from numbers import Number
from typing import Any, Optional, Union

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, readable
from ._c import Error, Operation, Side, Status
from ._origins import refuse_other_owners
from ._runtime import call
from ._vectors import Vectors


class Operators:
    """What a matrix and a view of one share."""

    __array_ufunc__ = None  # So that NumPy's scalars leave their products to this class.

    def _stored(self) -> Algebra:
        raise NotImplementedError

    def __add__(self, other: Operators) -> Any:
        return Algebra.from_sum(1, self, 1, other) if isinstance(other, Operators) else NotImplemented

    def __sub__(self, other: Operators) -> Any:
        return Algebra.from_sum(1, self, -1, other) if isinstance(other, Operators) else NotImplemented

    def __mul__(self, factor: Any) -> Any:
        is_scalar = isinstance(factor, Number) or getattr(factor, "shape", None) == ()
        return Algebra.from_sum(factor, self, 0, self) if is_scalar else NotImplemented

    __rmul__ = __mul__

    def __truediv__(self, divisor: complex) -> Any:
        return self.__mul__(1 / divisor)

    def __neg__(self) -> Any:
        return self * -1


def _operands(a: Operators, b: Operators) -> tuple[Algebra, Algebra]:
    for name, operand in ("a", a), ("b", b):
        if not isinstance(operand, Operators):
            raise Error(f"{name} is a {type(operand).__name__}, but must be a Matrix")
    return a._stored(), b._stored()


class Algebra(Vectors, Operators):
    """The second of the layers that Matrix is built in."""

    _reproducible: bool
    _changes = 0

    @staticmethod
    def from_product(a: Operators, b: Operators, **options: Any) -> Any:
        """`a @ b`, with the options of `repartition`. By default its rows have the owners of `a`."""
        first, second = _operands(a, b)
        return first._derive("matrix_product", (first._handle, second._handle), second, options)

    @staticmethod
    def from_sum(alpha: complex, a: Operators, beta: complex, b: Operators, **options: Any) -> Any:
        """`alpha * a + beta * b` in one step, with the options of `repartition`. By default it has `a`'s owners."""
        first, second = _operands(a, b)
        x, y = first._factors(alpha, beta)
        return first._derive("matrix_sum", (x, first._handle, y, second._handle), second, options)

    def set_product(self, a: Operators, b: Operators) -> None:
        """New values for a product, from operands with the patterns of those that made it."""
        first, second = _operands(a, b)
        call("matrix_set_product", self._handle, first._handle, second._handle)
        self._note_change()

    def set_sum(self, alpha: complex, a: Operators, beta: complex, b: Operators) -> None:
        """The same for a sum."""
        first, second = _operands(a, b)
        x, y = first._factors(alpha, beta)
        call("matrix_set_sum", self._handle, x, first._handle, y, second._handle)
        self._note_change()

    def transpose(self, **options: Any) -> Any:
        """The transpose as a matrix of its own, with the options of `repartition`."""
        return self._derive("matrix_transpose", (self._handle,), self, options)

    def adjoint(self, **options: Any) -> Any:
        """The same, with conjugate values."""
        return self._derive("matrix_adjoint", (self._handle,), self, options)

    @property
    def T(self) -> Transposed:
        """A view of the transpose. `a.T @ x` copies nothing; any other use makes `transpose()` first."""
        return Transposed(self, False)

    @property
    def H(self) -> Transposed:
        """The same for the conjugate transpose."""
        return Transposed(self, True)

    def submatrix(self, row_mask: Optional[ArrayLike], col_mask: Optional[ArrayLike], **options: Any) -> Any:
        """The rows and columns where this rank's masks are true, so that `x[mask]` is a vector of it. None is all."""
        with self.comm._together():
            masks = [None if mask is None else self._mask(mask, side) for mask, side in zip((row_mask, col_mask), Side)]
        return self._derive("matrix_submatrix", (self._handle, *masks), self, options)

    def scale(self, left: Optional[ArrayLike] = None, right: Optional[ArrayLike] = None) -> None:
        """Multiplies entry (i, j) by `left[i] * right[j]`, in place. Each is a vector, one number, or None for 1."""
        with self.comm._together():
            factors = [None if given is None else self._one_each(given, side)
                       for given, side in zip((left, right), Side)]
        call("matrix_scale", self._handle, *factors)
        self._note_change()

    def add_diagonal(self, d: ArrayLike) -> None:
        """Adds a vector, or one number, to the diagonal in place. Entries that the diagonal lacks are inserted."""
        with self.comm._together():
            values = self._one_each(d, Side.ROWS)
        call("matrix_add_diagonal", self._handle, values)
        self._note_change()

    def __matmul__(self, x: Union[ArrayLike, Operators]) -> Any:
        return self.from_product(self, x) if isinstance(x, Operators) else self.multiply(x)

    def _stored(self) -> Algebra:
        return self

    def _factors(self, *factors: complex) -> list[Array]:
        with self.comm._together():
            if any(np.ndim(factor) != 0 for factor in factors):
                raise Error("alpha and beta must be one number each")
            return [readable([factor], self.dtype) for factor in factors]

    def _one_each(self, values: Any, side: Side) -> Array:
        length = self.local_shape[side]
        refuse_other_owners(values, self._owners[side])
        return self._vector(np.full(length, values) if np.ndim(values) == 0 else values, length)

    def _mask(self, given: ArrayLike, side: Side) -> Array:
        mask, name = np.asarray(given), ("row_mask", "col_mask")[side]
        if mask.size > 0 and mask.dtype != bool:
            raise Error(f"{name} holds {mask.dtype}, but must hold booleans; np.isin(a.owned(), indices) makes one")
        if mask.shape != (self.local_shape[side],):
            raise Error(f"{name} has the shape {mask.shape}, but must have {self.local_shape[side]} elements")
        return mask.astype(np.int32)

    @abstractmethod
    def _derive(self, name: str, arguments: tuple[Any, ...], other: Algebra, options: dict[str, Any]) -> Any:
        """The Matrix that this C call makes of this one and `other`."""

    @abstractmethod
    def _note_change(self) -> None:
        """After the entries have changed."""


class Transposed(Operators):
    """`a.T` or `a.H`, which follows `a`. In `a.T @ x`, x follows the rows of `a`, and the result its columns.

    It lends all other methods from a stored transpose, which it makes collectively when it needs one.
    """

    _IN_PLACE = "update", "refill", "constrain", "scale", "add_diagonal", "set_sum", "set_product", "set_coordinates"

    def __init__(self, matrix: Algebra, conjugate: bool) -> None:
        self._matrix, self._conjugate = matrix, conjugate
        self._copy: Optional[tuple[int, Algebra]] = None
        self.shape, self.local_shape = matrix.shape[::-1], matrix.local_shape[::-1]
        self.dtype, self.comm = matrix.dtype, matrix.comm

    def owned(self, side: Side = Side.ROWS) -> Array:
        return self._matrix.owned(Side(1 - Side(side)))

    def __matmul__(self, x: Union[ArrayLike, Operators]) -> Any:
        if isinstance(x, Operators):
            return Algebra.from_product(self, x)
        if self._matrix._reproducible and getattr(self._matrix, "entries") > 0:
            return self._stored().multiply(x)
        return self._matrix.multiply(x, Operation.ADJOINT if self._conjugate else Operation.TRANSPOSE)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "_matrix" or not hasattr(self._matrix, name):
            raise AttributeError(name)
        if name in self._IN_PLACE:
            raise Error(f"this is a view of a matrix, which {name} cannot change; transpose() makes a copy",
                        Status.STATE)
        return getattr(self._matrix if name in ("entries", "nnz") else self._stored(), name)

    def _stored(self) -> Algebra:
        matrix = self._matrix
        if self._copy is None or self._copy[0] != matrix._changes:
            self._copy = matrix._changes, matrix.adjoint() if self._conjugate else matrix.transpose()
        return self._copy[1]
