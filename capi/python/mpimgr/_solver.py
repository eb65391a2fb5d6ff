"""Solving A x = b."""
from __future__ import annotations

from enum import IntEnum
from typing import Any, Callable, Optional, Union

import numpy as np
from numpy.typing import ArrayLike

from . import _declarations as c
from ._arrays import Array
from ._c import Error, Status
from ._convergence import Convergence, ConvergenceError, Method, Preconditioner, convergence_of
from ._function import Function, apply_function
from ._origins import remember
from ._runtime import Fixed, Handle, call, fields, integer, query
from ._vectors import Vectors

Monitor = Callable[[int, float], Optional[bool]]


def _constant(kind: type[IntEnum], value: Union[int, str]) -> int:
    try:
        return kind[value.upper()] if isinstance(value, str) else kind(value)
    except (KeyError, ValueError):
        raise Error(f"{value!r} is not one of {', '.join(repr(item.name.lower()) for item in kind)}") from None


class Solver(Fixed):
    """Solves with one matrix many times, and follows changes of its values. All methods are collective.

    The method and the preconditioner can be named, as in "cg" and "ilu", and are by default chosen from the matrix.
    The preconditioner can also be a function from r to M^-1 r. `monitor(iteration, residual)` hears of each
    iteration, and stops the solve by returning True. `convergence` says how the latest solve went.
    With `full_precision`, a large matrix is never copied to single precision for the iterations.
    Meeting `absolute_tolerance`, or a `reduction` of the first guess's residual, is enough too; with either,
    `tolerance` has no default.
    """

    def __init__(self, matrix: Vectors, *, method: Union[Method, str] = Method.AUTOMATIC,
                 preconditioner: Union[Preconditioner, str, Function] = Preconditioner.AUTOMATIC,
                 tolerance: float = 0, max_iterations: int = 0, restart: int = 0,
                 monitor: Optional[Monitor] = None, full_precision: bool = False,
                 absolute_tolerance: float = 0, reduction: float = 0) -> None:
        self.matrix = matrix
        self.convergence: Optional[Convergence] = None
        with matrix.comm._together():
            self._options = c.SolverOptions(method=_constant(Method, method), tolerance=tolerance,
                                            max_iterations=integer(max_iterations, "max_iterations", 64),
                                            restart=integer(restart, "restart", 64),
                                            full_precision=bool(full_precision),
                                            absolute_tolerance=absolute_tolerance, reduction=reduction)
            self._precondition = preconditioner if callable(preconditioner) else None
            if not callable(preconditioner):
                self._options.preconditioner = _constant(Preconditioner, preconditioner)
            if monitor is not None:
                hear = monitor
                self._options.monitor = lambda k, residual: bool(hear(k, residual))
        self._make(matrix)

    def solve(self, b: ArrayLike, guess: Optional[ArrayLike] = None) -> Array:
        """This rank's part of x. Raises ConvergenceError unless its true residual meets the tolerance."""
        matrix = self.matrix._precise_enough(b, guess)
        if matrix is not self._made_for:
            self._make(matrix)
        with matrix.comm._together():
            right = matrix._vector(b, matrix.local_shape[0])
            x = np.zeros_like(right) if guess is None else matrix._vector(guess, matrix.local_shape[1]).copy()
        report = c.Convergence()
        try:
            call("solver_solve", self._handle, right.ctypes, x.ctypes, report)
        except Error as error:
            if error.status != Status.CONVERGENCE:
                raise
            self.convergence = convergence_of(report)
            raise ConvergenceError(str(error), x, self.convergence) from None
        self.convergence = convergence_of(report)
        return remember(x, matrix._owners[1])

    def info(self) -> dict[str, Any]:
        """Local. What it has chosen: the fields of mpimgr_solver_info."""
        return fields(query("solver_get_info", self._handle)[0])

    def levels(self) -> list[dict[str, Any]]:
        """Local. The fields of mpimgr_level_info for each level of its multigrid, from the matrix itself."""
        return [fields(query("solver_get_level", self._handle, level)[0]) for level in range(self.info()["levels"])]

    def _make(self, matrix: Vectors) -> None:
        """A matrix in single precision solves for a b in double through a copy, which needs a solver of its own."""
        with matrix.comm._together():
            precondition = None
            if self._precondition is not None:
                precondition = apply_function(self._precondition, *matrix.local_shape, matrix.dtype)
                self._options.precondition = precondition
        self._handle = Handle("solver", "solver_create", matrix._handle, self._options, borrows=(matrix, precondition))
        self._made_for = matrix


def solve(self: Vectors, b: ArrayLike, guess: Optional[ArrayLike] = None, **options: Any) -> Array:
    """This rank's part of the x with A x = b. The options are those of Solver."""
    return Solver(self._precise_enough(b, guess), **options).solve(b, guess)
