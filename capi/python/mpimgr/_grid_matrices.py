"""A stencil on a domain as a matrix, and solving for a field."""
from __future__ import annotations

from typing import Any, Optional

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _declarations as c
from ._arrays import Array, readable, type_of
from ._c import Error, Status
from ._convergence import ConvergenceError, convergence_of
from ._matrix import Matrix, matrix_options
from ._runtime import Handle, call
from ._solver import Solver


def _in_memory_order(domain: Any, points: int, coefficients: ArrayLike, dtype: DTypeLike) -> Array:
    given, for_each_cell = np.asarray(coefficients), domain._with_cell(domain.count, (points,))
    if given.shape not in ((points,), for_each_cell):
        raise Error(f"the coefficients have the shape {given.shape}, but must have {(points,)} or {for_each_cell}")
    return readable(given, dtype, domain.order).ravel(domain.order)


class StencilMatrix(Matrix):
    """What Domain.stencil_matrix gives."""

    def __init__(self, domain: Any, points: int, handle: Handle, reproducible: bool) -> None:
        super().__init__(domain.comm, handle, reproducible)
        self._domain, self._points = domain, points

    def refill(self, values: Optional[ArrayLike]) -> None:
        """New coefficients, in either of the forms that Domain.stencil_matrix takes."""
        with self.comm._together():
            flat = _in_memory_order(self._domain, self._points, [] if values is None else values, self.dtype)
        super().refill(flat)


def stencil_matrix(self: Any, offsets: ArrayLike, coefficients: ArrayLike, *,
                   reproducible: bool = False) -> StencilMatrix:
    """The matrix with y[cell] = sum(coefficients[k] * x[cell + offsets[k]]). Terms past a wall are dropped.

    There is a coefficient for each offset, or an array of them for each cell of the box, whose axis is the last in C
    order and the first in F order. A vector is `field[domain.interior].ravel(domain.order)`.
    """
    with self.comm._comparing() as offer:
        given, dimensions = readable(offsets, np.int64), len(self.shape)
        steps = given.astype(np.int32)
        if given.shape[1:] not in [(dimensions,), *[()] * (dimensions == 1)] or not np.array_equal(steps, given):
            raise Error(f"the offsets have the shape {given.shape}, but must be rows of {dimensions} small integers")
        points = len(steps)
        offer.add(readable(coefficients))
    with self.comm._together():
        values = _in_memory_order(self, points, coefficients, offer.dtype if offer.dtype.kind in "fc" else float)
    handle = Handle("matrix", "domain_stencil_matrix", self._handle, steps, points, values, values.size,
                    type_of(values.dtype), matrix_options(reproducible=reproducible))
    return StencilMatrix(self, points, handle, reproducible)


def solve(self: Any, solver: Any, b: ArrayLike, x: Optional[Array] = None, **options: Any) -> Array:
    """The field x with A x = b, for a field b. A given x holds the first guess, and its box is overwritten.

    `solver` is a Solver whose vectors are the boxes, or such a matrix with the options of a Solver.
    """
    with self.comm._together():
        if options and isinstance(solver, Solver):
            raise Error("a Solver has its options already")
    chosen = solver if isinstance(solver, Solver) else Solver(solver, **options)
    with self.comm._together():
        dtype = chosen._made_for.dtype
        right, solution = readable(b, dtype, self.order), self.zeros(dtype) if x is None else self._in_place(x)
        if not right.shape == solution.shape == self.padded_shape or solution.dtype != dtype:
            raise Error(f"b and x must be fields of {dtype} with the shape {self.padded_shape}")
    report = c.Convergence()
    try:
        call("domain_solve", self._handle, chosen._handle, right, solution, report)
    except Error as error:
        if error.status != Status.CONVERGENCE:
            raise
        chosen.convergence = convergence_of(report)
        raise ConvergenceError(str(error), solution, chosen.convergence) from None
    chosen.convergence = convergence_of(report)
    return np.asarray(solution)
