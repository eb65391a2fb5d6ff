"""Null spaces, several right-hand sides, and solvers inside other solvers."""
import io
import runpy
import unittest
from contextlib import redirect_stdout
from pathlib import Path

import mpimgr
import numpy as np
import scipy.sparse as sparse
from hard_systems import grid_laplacian, helmholtz
from mpimgr import Matrix, Method, Preconditioner, Solver, Status

from .common import fails, last, rank, size, world

RANDOM = np.random.default_rng(0)
WAYS = [{}, {"preconditioner": "jacobi"}, {"method": "gmres"}, {"preconditioner": "multigrid"}]


def check_the_constant_leaves_b_and_x():
    whole = grid_laplacian(12, 2, neumann=True)
    b = RANDOM.normal(size=144) + 3
    wanted = np.linalg.pinv(whole.toarray(), 1e-10) @ b
    for dtype, bound in [(float, 1e-6), (np.complex64, 2e-3)]:
        a = Matrix.scatter(world, whole.astype(dtype), root=last)
        for way in WAYS:
            solver = Solver(a, null_space="constant", **way)
            x = solver.solve(b[a.owned()].astype(dtype), np.full(a.local_shape[0], 5, dtype))
            assert np.allclose(x, wanted[a.owned()], rtol=0, atol=bound), way
            assert np.isclose(solver.convergence.removed, 12 * b.mean() / np.linalg.norm(b))
    assert not solver.solve(np.full(a.local_shape[0], 0.1, dtype)).any() and np.isclose(solver.convergence.removed, 1)


def check_b_of_a_general_matrix_loses_only_what_is_outside_the_range():
    whole = sparse.diags(RANDOM.uniform(1, 9, 100)) @ grid_laplacian(10, 2, neumann=True)
    wanted = RANDOM.normal(size=100)
    wanted -= wanted.mean()
    a = Matrix.scatter(world, whole)
    for way in WAYS:
        for constant in [0, 2]:
            b = whole @ wanted + constant
            solver = Solver(a, null_space="constant", **way)
            assert np.allclose(solver.solve(b[a.owned()]), wanted[a.owned()], rtol=0, atol=1e-5), way
            assert np.isclose(solver.convergence.removed, 10 * constant / np.linalg.norm(b), atol=1e-7)


def check_given_null_vectors_need_not_be_orthogonal_but_must_be_right():
    whole = sparse.block_diag([grid_laplacian(5, 2, True), 1e3 * grid_laplacian(9, 1, True)]).tocsr()
    a = Matrix.scatter(world, whole)
    vectors = np.stack([np.ones(34), np.arange(34) < 25], 1)[a.owned()]
    b = RANDOM.normal(size=34)
    for way in WAYS[:3]:
        x = a.solve(b[a.owned()], null_space=vectors, **way)
        assert np.allclose(x, (np.linalg.pinv(whole.toarray(), 1e-12) @ b)[a.owned()], rtol=0, atol=1e-7)
    fails("null vector 1 is a combination", Solver, a, null_space=vectors[:, [0, 0]])
    fails("null vector 0 is not in the matrix's null space", Solver, a, null_space=b[a.owned()])
    fails("null_space has the shape", Solver, a, null_space=np.ones(a.local_shape[0] + (rank == last)))
    fails("constant vector is not in", Solver, Matrix.scatter(world, grid_laplacian(9, 2)), null_space="constant")


def check_several_right_hand_sides_of_any_sizes():
    wanted = RANDOM.normal(size=(216, 11)) * [1, 1e-200, 0, 1e200, *[1] * 7]
    definite = grid_laplacian(6, 3) + sparse.diags(RANDOM.uniform(0, 1, 216))
    for whole in [definite, definite + sparse.diags([0.5], [1], (216, 216)), helmholtz(6, 3, 1 + 0.5j)]:
        a = Matrix.scatter(world, whole)
        for way in [{}, {"preconditioner": "jacobi"}, {"preconditioner": "ilu"}]:
            x = a.solve((whole @ wanted)[a.owned()], **way)
            assert np.all(np.abs(x - wanted[a.owned()]) <= 1e-6 * np.abs(wanted).max(0)), way
    assert a.solve(np.ones((a.local_shape[0], 0))).shape == (a.local_shape[0], 0)
    fails("the guess has the shape", a.solve, x, x[:, :2])
    if size > 1:
        fails("number of right-hand sides", a.solve, x[:, :1 + rank], status=Status.MISMATCH)


def check_a_column_that_fails_is_named_and_the_others_are_solved():
    a = Matrix.scatter(world, grid_laplacian(8, 2))
    b = a @ np.ones((a.local_shape[0], 4))
    b[:, 2] = np.nan
    with unittest.TestCase().assertRaisesRegex(mpimgr.ConvergenceError, "for column 2 of b, b holds a NaN") as caught:
        a.solve(b, method="cg")
    assert np.allclose(caught.exception.x, [1, 1, 0, 1])


def check_a_few_inner_iterations_make_the_outer_solve_flexible():
    for whole, method in [(grid_laplacian(16, 2), Method.CG),
                          (helmholtz(16, 2, 0.1) + sparse.eye(256, k=1), Method.GMRES)]:
        a = Matrix.scatter(world, whole)
        inner = Solver(Matrix.scatter(world, grid_laplacian(16, 2)), method="cg", fixed_iterations=5)
        outer = Solver(a, preconditioner=inner.solve)
        assert np.allclose(outer.solve(a @ np.ones(a.local_shape[0])), 1, rtol=1e-6)
        assert (outer.convergence.method, inner.convergence.iterations) == (method, 5)
    assert Solver(a, preconditioner=lambda r: r, flexible=True).info()["description"].startswith("GMRES")


def check_a_preconditioner_can_be_applied_alone():
    a = Matrix.scatter(world, grid_laplacian(30, 2))
    ones = np.ones(a.local_shape[0])
    assert np.all(Solver(a, preconditioner="jacobi").precondition(ones) == 0.25)
    outer = Solver(a, preconditioner=Solver(a, preconditioner="multigrid").precondition)
    assert np.allclose(outer.solve(a @ ones), 1, rtol=1e-6) and outer.convergence.iterations < 25


def check_a_function_is_preconditioned_by_a_stored_matrix():
    for side, kind, most in [(20, Preconditioner.FACTORS, 8), (70, Preconditioner.MULTIGRID, 30)]:
        stored = Matrix.scatter(world, grid_laplacian(side, 2))
        a = Matrix.from_function(world, stored.local_shape[0], lambda x: stored @ x + 1e-3 * x)
        solver = Solver(a, preconditioner_matrix=stored)
        assert np.allclose(solver.solve(a @ np.ones(a.local_shape[0])), 1, rtol=1e-6)
        assert solver.convergence.preconditioner == kind and solver.convergence.iterations <= most, solver.convergence
    fails("size and owners", Solver, a, preconditioner_matrix=Matrix.scatter(world, grid_laplacian(3, 1)))


def check_a_solver_follows_the_new_diagonal_of_a_function():
    diagonal = np.arange(1.0, 6)
    a = Matrix.from_function(world, 5, lambda x: diagonal * x, diagonal=diagonal)
    solver = Solver(a)
    diagonal **= 2
    a.renew_diagonal(diagonal)
    assert np.allclose(solver.solve(diagonal), 1) and solver.convergence.iterations == 1
    stored = Matrix.scatter(world, grid_laplacian(3, 1))
    fails("not a function", stored.renew_diagonal, stored.diagonal(), status=Status.UNSUPPORTED)


def check_the_stokes_example():
    with redirect_stdout(io.StringIO()):
        runpy.run_path(Path(__file__).parents[3] / "docs/examples/stokes.py")
