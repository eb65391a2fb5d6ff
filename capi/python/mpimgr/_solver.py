"""Solving A x = b."""
from __future__ import annotations

from enum import IntEnum
from typing import Any, Callable, Optional, Union

import numpy as np
from numpy.typing import ArrayLike

from . import _declarations as c
from ._arrays import Array, readable, writable
from ._c import Error, Status
from ._convergence import Convergence, ConvergenceError, Method, Preconditioner, convergence_of
from ._function import Function, apply_function
from ._origins import refuse_other_owners, remember
from ._runtime import Fixed, Handle, call, fields, integer, query
from ._vectors import Vectors

Monitor = Callable[[int, float], Optional[bool]]


def _constant(kind: type[IntEnum], value: Union[int, str]) -> int:
    try:
        return kind[value.upper()] if isinstance(value, str) else kind(value)
    except (KeyError, ValueError):
        raise Error(f"{value!r} is not one of {', '.join(repr(item.name.lower()) for item in kind)}") from None


def _columns(values: ArrayLike, matrix: Vectors, name: str) -> Array:
    """One vector or several, as C reads them."""
    refuse_other_owners(values, *matrix._owners)
    array = readable(values, matrix.dtype, "F")
    if array.ndim not in (1, 2) or len(array) != matrix.local_shape[0]:
        raise Error(f"{name} has the shape {array.shape}, but must have {matrix.local_shape[0]} elements or rows")
    return array


class Solver(Fixed):
    """Solves with one matrix many times, and follows changes of its values. All methods are collective.

    The method and the preconditioner can be named, as in "cg" and "ilu", and are by default chosen from the matrix.
    The preconditioner can also be a function from r to M^-1 r. `monitor(iteration, residual)` hears of each
    iteration, and stops the solve by returning True. `convergence` says how the latest solve went.
    With `full_precision`, a large matrix is never copied to single precision for the iterations.
    Meeting `absolute_tolerance`, or a `reduction` of the first guess's residual, is enough too; with either,
    `tolerance` has no default. `null_space` is "constant", or this rank's parts of its vectors, one a column.
    `preconditioner_matrix` is another matrix to make the preconditioner from. With `fixed_iterations`, a solve stops
    after that many and never fails, as suits one inside a preconditioner. `flexible` allows a function that is not
    linear; one that calls other solvers needs no such flag.
    """

    def __init__(self, matrix: Vectors, *, method: Union[Method, str] = Method.AUTOMATIC,
                 preconditioner: Union[Preconditioner, str, Function] = Preconditioner.AUTOMATIC,
                 tolerance: float = 0, max_iterations: int = 0, restart: int = 0,
                 monitor: Optional[Monitor] = None, full_precision: bool = False,
                 absolute_tolerance: float = 0, reduction: float = 0,
                 null_space: Union[None, str, ArrayLike] = None, preconditioner_matrix: Optional[Vectors] = None,
                 fixed_iterations: int = 0, flexible: bool = False) -> None:
        self.matrix = matrix
        self.convergence: Optional[Convergence] = None
        with matrix.comm._together():
            self._options = c.SolverOptions(method=_constant(Method, method), tolerance=tolerance,
                                            max_iterations=integer(max_iterations, "max_iterations", 64),
                                            restart=integer(restart, "restart", 64),
                                            full_precision=bool(full_precision),
                                            absolute_tolerance=absolute_tolerance, reduction=reduction,
                                            fixed_iterations=integer(fixed_iterations, "fixed_iterations", 64),
                                            flexible=bool(flexible))
            self._null_vectors = None
            if isinstance(null_space, str):
                if null_space != "constant":
                    raise Error(f"null_space is {null_space!r}, but must be 'constant' or vectors")
                self._options.null_space = c.NULL_SPACE_CONSTANT
            elif null_space is not None:
                self._null_vectors = np.array(null_space)
            if not isinstance(preconditioner_matrix, (Vectors, type(None))):
                raise Error(f"preconditioner_matrix is a {type(preconditioner_matrix).__name__}, not a Matrix")
            self._other = preconditioner_matrix
            self._precondition = preconditioner if callable(preconditioner) else None
            if not callable(preconditioner):
                self._options.preconditioner = _constant(Preconditioner, preconditioner)
            if monitor is not None:
                hear = monitor
                self._options.monitor = lambda k, residual: bool(hear(k, residual))
        self._make(matrix)

    def solve(self, b: ArrayLike, guess: Optional[ArrayLike] = None) -> Array:
        """This rank's part of x. Raises ConvergenceError unless its true residual meets the tolerance.

        A two-dimensional b has a right-hand side in each column, and so has the guess.
        """
        matrix = self.matrix._precise_enough(b, guess)
        if matrix is not self._made_for:
            self._make(matrix)
        with matrix.comm._together():
            right = _columns(b, matrix, "b")
            x = np.zeros_like(right) if guess is None else _columns(guess, matrix, "the guess").copy("F")
            if x.shape != right.shape:
                raise Error(f"the guess has the shape {x.shape}, but b has {right.shape}")
        report = c.Convergence()
        try:
            if right.ndim == 1:
                call("solver_solve", self._handle, right, x, report)
            else:
                call("solver_solve_several", self._handle, right.shape[1], right.T, x.T, report)
        except Error as error:
            if error.status != Status.CONVERGENCE:
                raise
            self.convergence = convergence_of(report)
            raise ConvergenceError(str(error), x, self.convergence) from None
        self.convergence = convergence_of(report)
        return remember(x, matrix._owners[1])

    def precondition(self, r: ArrayLike) -> Array:
        """M^-1 r with its preconditioner, such as one cycle of multigrid."""
        matrix = self._made_for
        with matrix.comm._together():
            given = matrix._vector(r, matrix.local_shape[0])
            z = writable(None, given.shape, matrix.dtype)
        call("solver_precondition", self._handle, given, z)
        return z

    def info(self) -> dict[str, Any]:
        """Local. What it has chosen: the fields of mpimgr_solver_info."""
        return fields(query("solver_get_info", self._handle)[0])

    def levels(self) -> list[dict[str, Any]]:
        """Local. The fields of mpimgr_level_info for each level of its multigrid, from the matrix itself."""
        return [fields(query("solver_get_level", self._handle, level)[0]) for level in range(self.info()["levels"])]

    def _make(self, matrix: Vectors) -> None:
        """A matrix in single precision solves for a b in double through a copy, which needs a solver of its own."""
        other = self._other
        if other is not None and other._may_widen and other.dtype == self.matrix.dtype != matrix.dtype:
            other = other._in_double_precision()
        with matrix.comm._together():
            self._options.preconditioner_matrix = None if other is None else other._handle
            if self._null_vectors is not None:
                vectors = _columns(self._null_vectors, matrix, "null_space").T
                self._options.null_count = len(vectors) if vectors.ndim == 2 else 1
                self._options.null_vectors = vectors if vectors.size > 0 else None
            precondition = None
            if self._precondition is not None:
                precondition = apply_function(self._precondition, *matrix.local_shape, matrix.dtype)
                self._options.precondition = precondition
        self._handle = Handle("solver", "solver_create", matrix._handle, self._options,
                              borrows=(matrix, other, precondition))
        self._made_for = matrix


def solve(self: Vectors, b: ArrayLike, guess: Optional[ArrayLike] = None, **options: Any) -> Array:
    """This rank's part of the x with A x = b, for a b of one or several columns. The options are those of Solver."""
    return Solver(self._precise_enough(b, guess), **options).solve(b, guess)
