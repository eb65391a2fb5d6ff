"""Solvers, and matrices that are a function."""
import gc
import unittest

import mpimgr
import numpy as np
import scipy.sparse
from mpimgr import Matrix, Method, Solver, Status

from .common import fails, last, rank, world

N = 20
LAPLACIAN = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (N, N))


def parabola(a):
    return (a.owned() + 1) * (N - a.owned()) / 2


def check_each_dtype_is_solved_by_a_named_method():
    for dtype, method in [(np.float32, "cg"), (float, "MINRES"), (np.complex64, Method.GMRES), (complex, "bicgstab")]:
        a = Matrix.scatter(world, LAPLACIAN.astype(dtype), root=last)
        x = a.solve(np.ones(a.local_shape[0], dtype), method=method, preconditioner="none", tolerance=1e-4)
        assert x.dtype == dtype and np.allclose(x, parabola(a), rtol=1e-3)
    fails("'lu' is not one of 'automatic', 'cg'", a.solve, x, method="lu" if rank == last else "cg")


def check_a_solver_reports_keeps_the_guess_and_promotes():
    a = Matrix.scatter(world, LAPLACIAN.astype(np.float32))
    solver, b, guess = Solver(a, method="cg"), np.ones(a.local_shape[0]), np.zeros(a.local_shape[0])
    x = solver.solve(b, guess)
    assert x.dtype == np.float64 and np.allclose(x, parabola(a), rtol=1e-9) and not guess.any()
    assert (solver.convergence.method, solver.convergence.iterations) == (Method.CG, N // 2)
    solver.solve(b, x)
    assert solver.convergence.iterations == 0


def check_a_stopped_solve_raises_with_its_x():
    a = Matrix.scatter(world, LAPLACIAN)
    with unittest.TestCase().assertRaisesRegex(mpimgr.ConvergenceError, "the monitor stopped it") as caught:
        a.solve(np.ones(a.local_shape[0]), method="cg", monitor=lambda iteration, _: rank == last and iteration == 3)
    assert caught.exception.convergence.iterations == 3 and np.all(caught.exception.x > 0)


def check_functions_multiply_and_precondition():
    stored = Matrix.scatter(world, LAPLACIAN)
    a = Matrix.from_function(world, stored.local_shape[0], lambda x: 2 * (stored @ x), hermitian=True)
    solver = Solver(a, preconditioner=lambda r: stored.solve(r, tolerance=1e-12))
    del a
    gc.collect()
    assert np.allclose(2 * solver.solve(np.ones(stored.local_shape[0])), parabola(stored))
    assert solver.convergence.iterations == 1


def check_an_exception_in_a_function_fails_all_ranks_and_is_the_cause_on_its_own():
    def divide(*arguments):
        return arguments[0] * 0 + 1 // (rank != last)

    a = Matrix.from_function(world, rank % 2, divide)
    with unittest.TestCase().assertRaisesRegex(mpimgr.Error, f"function failed on rank {last}") as caught:
        a @ np.ones(rank % 2)
    assert isinstance(caught.exception.__cause__, ZeroDivisionError) == (rank == last)
    stored = Matrix.scatter(world, LAPLACIAN)
    fails("the monitor failed", stored.solve, parabola(stored), monitor=divide, status=Status.CALLBACK)
    fails("needs stored entries", a.local_csr, status=Status.UNSUPPORTED)
