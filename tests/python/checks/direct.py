"""The direct method, the default's use of it, and COCG. A result is judged by its error."""
import os
import unittest
from pathlib import Path

import mpimgr
import numpy as np
import scipy.io
import scipy.sparse as sparse
from hard_systems import grid_laplacian, helmholtz, scrambled, stokes
from mpimgr import Comm, Matrix, Method, Solver, Status, Strategy
from scipy.sparse.linalg import spsolve

from .common import equal, fails, folder, last, rank, size, world


def solved(whole, b, comm=world, making=None, **options):
    """All of x, and the report."""
    a = Matrix.scatter(comm, whole, root=comm.size - 1, **(making or {}))
    solver = Solver(a, **options)
    x = np.zeros_like(b)
    x[a.owned()] = solver.solve(b[a.owned()])
    return comm.allreduce(x), solver.convergence


def error_of(whole, units=1, **options):
    wanted = (units * np.random.default_rng(1).uniform(1, 2, whole.shape[0])).astype(whole.dtype)
    x, report = solved(whole, whole @ wanted, **options)
    return np.abs(x / wanted - 1).max(), report


def check_each_dtype_is_factored_on_any_owners():
    for dtype, strategy in [(np.float32, Strategy.ROWS), (float, Strategy.GRID), (np.complex64, Strategy.ENTRIES),
                            (complex, Strategy.ROWS)]:
        twist = 1j if np.dtype(dtype).kind == "c" else 1
        skew = twist * sparse.diags([0.5, -0.5], [1, -1], (81, 81))
        for whole in [grid_laplacian(9, 2) + skew, helmholtz(9, 2, 3.9), helmholtz(9, 2, 3.9) + skew]:
            error, report = error_of(whole.astype(dtype), method="direct", making={"strategy": strategy})
            assert error < 30 * np.linalg.cond(whole.toarray()) * np.finfo(dtype).eps
            assert (report.method, report.iterations) == (Method.DIRECT, 1)
    equal(solved(sparse.csr_matrix([[4.0]]), np.ones(1), method="direct")[0], [0.25])
    equal(solved(sparse.csr_matrix((0, 0)), np.ones(0), method="direct")[0], [])


def check_the_default_is_accurate_in_any_units():
    whole, units = scrambled(400)
    assert error_of(whole, units)[0] < 1e-11
    for viscosity in [1e-12, 1, 1e21]:
        whole = stokes(12, viscosity)
        assert error_of(whole, np.where(whole.diagonal() == 0, viscosity, 1))[0] < 1e-10


def check_a_real_matrix_is_factored_for_a_complex_b_and_followed():
    whole, units = scrambled(400)
    wanted = units * np.exp(1j * np.arange(len(units)))
    a = Matrix.scatter(world, whole, root=last)
    solver = Solver(a)
    for factor in [1, 3]:
        a.update(factor * a.local_csr().data)
        x = solver.solve((whole @ wanted)[a.owned()])
        assert np.allclose(factor * x, wanted[a.owned()], 1e-10, 0) and solver.convergence.method == Method.DIRECT


def check_iterations_on_a_saddle_point_do_not_depend_on_the_viscosity():
    counts = []
    for viscosity in [1e-12, 1, 1e21]:
        whole = stokes(12, viscosity)
        error, report = error_of(whole, np.where(whole.diagonal() == 0, viscosity, 1), method="minres")
        assert error < 1e-5, (viscosity, error)
        counts.append(report.iterations)
    assert max(counts) < 1.5 * min(counts), counts


def check_a_hermitian_matrix_whose_elimination_needs_pivots():
    whole = sparse.block_diag([[[1, 1, 0], [1, 1 + 1e-15, 1], [0, 1, 1]]] * 9).tocsr()
    assert error_of(whole, method="direct")[0] < 1e-14


def check_a_dense_row_and_column_do_not_fill_the_factors():
    border = sparse.csr_matrix(np.ones((1, 1600)))
    for corner in [stokes(24, 1)[:1600, :1600], grid_laplacian(40, 2, neumann=True)]:
        whole = sparse.bmat([[corner, border.T], [border, None]])
        assert world.allreduce(Solver(Matrix.scatter(world, whole), method="direct").info()["bytes"]) < 2e6


def check_iterations_stay_where_they_are_quick_and_give_way_where_they_stall():
    assert error_of(helmholtz(50, 2, -1))[1].method == Method.CG
    error, report = error_of(grid_laplacian(3000, 1) @ grid_laplacian(3000, 1) - 1e-3 * sparse.eye(3000))
    assert error < 1e-9 and report.method == Method.DIRECT and 1 < report.iterations < 2000, (error, report)


def check_a_singular_matrix_is_solved_within_its_range_and_refused_outside():
    shift = sparse.diags([1.0], [1], (30, 30))
    repeated = scrambled(60)[0].sign().tocsr()[[*range(59), 0]]
    weights = sparse.diags(np.random.default_rng(0).uniform(1, 2, 49))
    for whole in [grid_laplacian(30, 1, True), weights @ grid_laplacian(7, 2, True) @ weights, shift, repeated]:
        whole = whole.tocsr()
        inside = whole @ np.random.default_rng(2).normal(size=whole.shape[0])
        outside = np.linalg.svd(whole.toarray())[0][:, -1]
        for b in [inside, inside + 1e-9 * outside]:
            x = solved(whole, b)[0]
            assert np.abs(whole @ x - inside).max() < 1e-8 and np.abs(x).max() < 1e3
        with unittest.TestCase().assertRaisesRegex(mpimgr.ConvergenceError, "singular.* outside its range") as caught:
            solved(whole, inside + outside)
        assert np.abs(caught.exception.x).max(initial=0) < 1e4


def check_a_value_that_is_not_finite_is_named():
    for value in [np.nan, np.inf]:
        whole = grid_laplacian(5, 2)
        whole[7, 8] = value
        fails("NaN or an infinity", solved, whole, np.ones(25), status=Status.CONVERGENCE)


def check_a_reproducible_matrix_keeps_its_bits():
    whole, b = scrambled(200)[0], np.random.default_rng(3).normal(size=200)
    alone = solved(whole, whole @ b, Comm.self(), {"reproducible": True})[0]
    for strategy in [Strategy.ROWS, Strategy.ENTRIES]:
        equal(solved(whole, whole @ b, making={"reproducible": True, "strategy": strategy})[0], alone)


def check_the_factors_follow_new_values():
    entries = helmholtz(8, 2, 1.1).tocoo()
    mine = slice(rank, None, size)
    a = Matrix.assemble(world, entries.shape, entries.row[mine], entries.col[mine], entries.data[mine], refillable=True)
    solver = Solver(a, method="direct")
    for values in [entries.data, np.where(entries.row == entries.col, 0, 1 + entries.row % 3), 7 * entries.data]:
        a.refill(values[mine].astype(float))
        whole = sparse.coo_matrix((values, (entries.row, entries.col))).toarray()
        b = whole @ np.ones(64)
        x = solver.solve(b[a.owned()])
        assert np.allclose(a @ x, b[a.owned()], atol=1e-12) and solver.convergence.iterations == 1
    assert np.allclose(x, 1, rtol=1e-12)


def check_what_cannot_be_factored_is_refused():
    function = Matrix.from_function(world, 2, lambda x: x)
    fails("needs stored entries", Solver, function, method="direct", status=Status.UNSUPPORTED)
    a = Matrix.scatter(world, grid_laplacian(3, 1), root=last)
    fails("direct method takes no preconditioner", Solver, a, method="direct", preconditioner="ilu")


def check_a_complex_symmetric_matrix_gets_cocg():
    whole = helmholtz(18, 3, 0.5 + 0.05j)
    for dtype, bound in [(complex, 1e-6), (np.complex64, 1e-3)]:
        error, report = error_of(whole.astype(dtype))
        assert error < bound and report.method == Method.COCG, (error, report)
    assert error_of(whole + sparse.diags([0.1], [1], whole.shape))[1].method == Method.BICGSTAB
    b = np.ones(whole.shape[0], complex)
    equal(solved(whole, b, making={"reproducible": True})[0], solved(whole, b, Comm.self(), {"reproducible": True})[0])


def check_the_real_matrices_are_solved_about_as_well_as_by_scipy():
    """The folders of MPIMGR_TEST_MATRICES add to the one that is written here."""
    if rank == 0:
        scipy.io.mmwrite(folder / "saddle.mtx", stokes(9, 1e-6))
    world.barrier()
    others = map(Path, filter(None, os.environ.get("MPIMGR_TEST_MATRICES", "").split(":")))
    for path in [folder / "saddle.mtx", *(path for other in others for path in sorted(other.glob("*.mtx*")))]:
        if path.stat().st_size < 1000:
            continue
        whole = mpimgr.read_matrix(path)
        if whole.shape[0] != whole.shape[1]:
            continue
        whole = whole.astype(np.result_type(whole.dtype, float))
        wanted = np.random.default_rng(4).uniform(1, 2, whole.shape[0])
        b = whole @ wanted
        x = solved(whole, b)[0]
        assert np.linalg.norm(whole @ x - b) <= 1e-8 * np.linalg.norm(b) and np.abs(x).max() < 1e4, path
        error = np.abs(x - wanted).max()
        # Those with only a pattern, or with empty rows, are singular.
        if error > 1e-5 and rank == 0 and scipy.io.mminfo(path)[4] != "pattern" and abs(whole).sum(1).all():
            assert error <= 100 * np.abs(spsolve(whole.tocsc(), b) - wanted).max(), path
