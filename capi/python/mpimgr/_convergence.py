"""How an iteration went."""
from __future__ import annotations

from enum import IntEnum
from typing import Any, NamedTuple

from . import _declarations as c
from ._arrays import Array
from ._c import Error, Status


class Method(IntEnum):
    """The MPIMGR_METHOD_ constants."""
    AUTOMATIC = 0
    CG = c.METHOD_CG
    MINRES = c.METHOD_MINRES
    GMRES = c.METHOD_GMRES
    BICGSTAB = c.METHOD_BICGSTAB
    DIRECT = c.METHOD_DIRECT
    COCG = c.METHOD_COCG


class Preconditioner(IntEnum):
    """The MPIMGR_PRECONDITIONER_ constants."""
    AUTOMATIC = 0
    NONE = c.PRECONDITIONER_NONE
    JACOBI = c.PRECONDITIONER_JACOBI
    ILU = c.PRECONDITIONER_ILU
    FUNCTION = c.PRECONDITIONER_FUNCTION
    MULTIGRID = c.PRECONDITIONER_MULTIGRID
    FACTORS = c.PRECONDITIONER_FACTORS


class Convergence(NamedTuple):
    """The fields of mpimgr_convergence. The residual is the true relative one."""
    iterations: int
    residual: float
    multiplies: int
    method: Method
    preconditioner: Preconditioner
    removed: float = 0


def convergence_of(report: c.Convergence) -> Convergence:
    return Convergence(report.iterations, report.residual, report.multiplies, Method(report.method),
                       Preconditioner(report.preconditioner), report.removed)


class ConvergenceError(Error):
    """An iteration that did not reach its tolerance. `x` is the finite vector that it ended with."""

    __module__ = "mpimgr"

    def __init__(self, message: str, x: Array, convergence: Convergence) -> None:
        super().__init__(message, Status.CONVERGENCE)
        self.x, self.convergence = x, convergence

    def __reduce__(self) -> tuple[Any, ...]:
        return ConvergenceError, (str(self), self.x, self.convergence)
