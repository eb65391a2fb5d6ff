"""Eigenpairs, the variance and the exponential of a square matrix of any kind. These are methods of Matrix."""
from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Iterator, Optional

import numpy as np
from numpy.typing import ArrayLike

from . import _declarations as c
from ._arrays import Array, readable, writable
from ._c import Error, Status
from ._convergence import Convergence, ConvergenceError, convergence_of
from ._runtime import call, integer, query
from ._vectors import Vectors


@dataclass(frozen=True)
class Eigenpairs:
    """It unpacks as SciPy's result does: `values, vectors = a.eigenpairs(3)`."""
    values: Array
    vectors: Optional[Array]  # This rank's part of one in each column.
    convergence: Convergence

    def __iter__(self) -> Iterator[Optional[Array]]:
        return iter((self.values, self.vectors))


def _iterate(name: str, so_far: Array, *arguments: Any) -> Convergence:
    """Makes a call that ends in an mpimgr_convergence."""
    report = c.Convergence()
    try:
        call(name, *arguments, report)
    except Error as error:
        if error.status != Status.CONVERGENCE:
            raise
        raise ConvergenceError(str(error), so_far, convergence_of(report)) from None
    return convergence_of(report)


def _guesses(self: Vectors, start: ArrayLike, count: int) -> Array:
    """As C takes them: `count` vectors, one after another, of which those that are not given are zero."""
    given, rows = readable(start, self.dtype, "F"), self.local_shape[0]
    columns = given[:, None] if given.ndim == 1 else given
    if columns.ndim != 2 or columns.shape[0] != rows or columns.shape[1] > count:
        raise Error(f"start has the shape {given.shape}, but must have {rows} rows and at most {count} columns")
    guesses = np.zeros((count, rows), self.dtype)
    guesses[:columns.shape[1]] = columns.T
    return guesses.ravel()


def eigenpairs(self: Vectors, count: int = 1, *, mass: Optional[Vectors] = None, near: Optional[float] = None,
               highest: bool = False, start: Optional[ArrayLike] = None, vectors: bool = True, tolerance: float = 0,
               max_iterations: int = 0, work_vectors: int = 0) -> Eigenpairs:
    """The lowest eigenpairs of A v = value M v, each as often as it occurs; or the highest, or those nearest a number.

    A is Hermitian. `mass` is M, which is positive definite and has A's owners. `start` has guesses of the vectors as
    its columns, such as an earlier result's. The other options are those of mpimgr_eigen_options, and 0 is the default
    in each. The `x` of a ConvergenceError holds the values so far.
    """
    with self.comm._together():
        # The library refuses a count that is out of range.
        room = count if 0 <= integer(count, "count", 64) <= self.shape[0] else 1
        values = np.empty(room)
        found = np.empty((self.local_shape[0], room), self.dtype, "F") if vectors else None
        if mass is not None and not isinstance(mass, Vectors):
            raise Error(f"mass must be a Matrix, not {type(mass).__name__}")
        number = None if near is None else readable([near], float)
        guesses = None if start is None else _guesses(self, start, room)
        options = c.EigenOptions(highest=bool(highest), tolerance=tolerance, near=number, start=guesses,
                                 mass=None if mass is None else mass._handle,
                                 max_iterations=integer(max_iterations, "max_iterations", 64),
                                 work_vectors=integer(work_vectors, "work_vectors", 64))
    convergence = _iterate("matrix_eigenpairs", values, self._handle, count, options, values, found)
    return Eigenpairs(values, found, convergence)


def exponential(self: Vectors, t: complex, x: ArrayLike, *, out: Optional[Array] = None, tolerance: float = 0,
                max_iterations: int = 0, work_vectors: int = 0) -> Array:
    """exp(t A) x, where t and x may be complex even if A is real. `out` may be x.

    The options are those of mpimgr_exponential_options, and 0 is the default in each.
    """
    with self.comm._together():
        t = complex(t)
    matrix = self._precise_enough(x, out)
    if t.imag != 0:
        matrix = matrix.as_complex()
    with self.comm._together():
        time = np.array(t if t.imag != 0 else t.real, matrix.dtype)
        source = matrix._vector(x, self.local_shape[1])
        result = writable(out, self.local_shape[:1], matrix.dtype)
        options = c.ExponentialOptions(tolerance=tolerance,
                                       max_iterations=integer(max_iterations, "max_iterations", 64),
                                       work_vectors=integer(work_vectors, "work_vectors", 64))
    _iterate("matrix_exponential", source, matrix._handle, time, source, result, options)
    return result


def variance(self: Vectors, x: ArrayLike) -> float:
    """<A^2> - <A>^2 of a Hermitian matrix, in the state x, which need not be normalised."""
    matrix = self._precise_enough(x)
    with self.comm._together():
        vector = matrix._vector(x, self.local_shape[1])
    return float(query("matrix_variance", matrix._handle, vector)[0])
