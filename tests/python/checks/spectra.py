"""Eigenpairs and the exponential, against formulas, SciPy and the LAPACK under NumPy, in all four value types."""
import math
import unittest

import numpy as np
import scipy.linalg
import scipy.sparse
import scipy.stats
from mpimgr import ConvergenceError, Matrix, Status, Strategy, library_info

from .common import equal, fails, folder, last, rank, size, world


def random_dense(rows, dtype, seed=1):
    random = np.random.default_rng(seed)
    parts = random.standard_normal((2, rows, rows)) * (random.random((rows, rows)) < 0.3)
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


def spread(dense):
    return Matrix.scatter(world, scipy.sparse.csr_matrix(dense), last, strategy=Strategy.ENTRIES)


def whole(a, local):
    result = np.zeros((a.shape[0], *local.shape[1:]), complex)
    result[a.owned()] = local
    return world.allreduce(result)


def is_single(dtype):
    return np.finfo(dtype).bits == 32


def needs_eigen(check):
    if "eigen" in library_info()["features"]:
        return check
    return lambda: rank == 0 and print(f"[  SKIPPED ] {check.__name__} needs Eigen")


def second_differences(rows, dtype=float):
    return (2 * np.eye(rows) - np.eye(rows, k=1) - np.eye(rows, k=-1)).astype(dtype)


def values_of_second_differences(rows):
    return 4 * np.sin(np.arange(1, rows + 1) * np.pi / (2 * rows + 2)) ** 2


def as_function(dense):
    a = spread(dense)
    return Matrix.from_function(world, a.local_shape[0], a.multiply, dense.dtype)


def expect_eigenpairs(dense, count, highest=False, **options):
    a, precise = spread(dense), dense.astype(complex)
    values, vectors = a.eigenpairs(count, highest=highest, **options)
    vectors, expected = whole(a, vectors), np.linalg.eigvalsh(precise)[::-1 if highest else 1]
    norm, tolerance = abs(expected).max() or 1, 1e-5 if is_single(dense.dtype) else 1e-8
    assert abs(values - expected[:count]).max() <= tolerance * norm, (values, expected)
    assert np.linalg.norm((precise @ vectors - vectors * values) / norm, axis=0).max() <= 1.1 * tolerance
    assert abs(vectors.conj().T @ vectors - np.eye(count)).max() < 30 * np.finfo(dense.dtype).eps


@needs_eigen
def check_eigenpairs_are_lapacks():
    for dtype in "fdFD":
        half = random_dense(30, dtype)
        dense = half + half.conj().T
        expect_eigenpairs(dense, 1)
        expect_eigenpairs(dense, 1, highest=True, work_vectors=4)
        expect_eigenpairs(scipy.linalg.block_diag(dense, dense), 3, highest=dtype in "fF")
        expect_eigenpairs(dense[:6, :6], 6)
        expect_eigenpairs(dense * (1e30 if is_single(dtype) else 1e-200), 2, work_vectors=12)
        fails("not Hermitian", spread(half).eigenpairs)


@needs_eigen
def check_eigenpairs_of_matrices_with_few_distinct_values():
    for dtype in "fD":
        for diagonal in ([0] * 5, [1] * 5, [3], [0, 0, 0, 1, 1] * 6):
            for count, options in [(1, {}), (1, {"work_vectors": 4}), (min(5, len(diagonal)), {})]:
                expect_eigenpairs(np.diag(np.array(diagonal, dtype)), count, **options)
    assert spread(np.zeros((3, 3))).eigenpairs(2, vectors=False).vectors is None


def expect_exponential(dense, t, **options):
    a = spread(dense)
    x = (random_dense(len(dense), dense.dtype, 2).sum(axis=0) + 1).astype(dense.dtype)
    expected = scipy.linalg.expm(t * dense.astype(complex)) @ x
    error = np.linalg.norm(whole(a, a.exponential(t, x[a.owned()], **options)) - expected)
    assert error <= options.get("tolerance", 1e-5 if is_single(dense.dtype) else 1e-10) * np.linalg.norm(expected)


@needs_eigen
def check_the_exponential_is_scipys():
    for dtype in "fdFD":
        general = random_dense(40, dtype)
        for dense in (general / 2, (general + general.conj().T) / 4):
            expect_exponential(dense, -1.5)
            expect_exponential(dense, 0.5 - 4j, work_vectors=9, tolerance=1e-4)
        expect_exponential(2 * np.eye(5, dtype=dtype), 1)
        expect_exponential(np.eye(4, k=1, dtype=dtype), 3)
        expect_exponential(np.zeros((2, 2), dtype), 1)
        a = spread(general)
        equal(a.exponential(1, np.zeros(a.local_shape[1], dtype)), np.zeros(a.local_shape[0]))
    expect_exponential(np.array([[0.0, 1], [-1, 0]]), 32 * np.pi)
    expect_exponential(np.diag(-np.logspace(-2, 3, 40)), 1)
    fails("not square", Matrix.scatter(world, scipy.sparse.eye(2, 3)).eigenpairs)


@needs_eigen
def check_a_function_has_eigenpairs_and_an_exponential():
    levels = np.arange(rank, 30, size) - 3.0
    a = Matrix.from_function(world, len(levels), lambda x: levels * x)
    assert np.allclose(a.eigenpairs(4).values, [-3, -2, -1, 0], rtol=0, atol=1e-12)
    assert np.allclose(a.exponential(1j, np.ones(len(levels))), np.exp(1j * levels), rtol=0, atol=1e-9)
    with unittest.TestCase().assertRaises(ConvergenceError) as caught:
        a.eigenpairs(max_iterations=3)
    assert caught.exception.convergence.multiplies == 4 and -3 < caught.exception.x[0] < 10
    fails("function failed on rank", Matrix.from_function(world, 2, lambda x: x * (1 / (last - rank))).eigenpairs,
          status=Status.CALLBACK)


@needs_eigen
def check_several_vectors_are_a_files_columns():
    a = spread(np.diag([4.0, 3, 2, 1]))
    a.write_vectors(folder / "vectors.npy", a.eigenpairs(2).vectors)
    assert np.allclose(abs(np.load(folder / "vectors.npy")), np.eye(4)[:, [3, 2]])


@needs_eigen
def check_a_large_row_does_not_hide_the_values_of_the_rest():
    for dtype, wall, rows, make in [("d", 1e16, 10, spread), ("f", 1e6, 10, spread), ("D", 1e30, 40, spread),
                                    ("F", 1e20, 40, spread), ("d", 1e16, 10, as_function), ("d", 1e9, 40, as_function)]:
        dense = second_differences(rows, dtype)
        dense[0, 0] = wall
        rest = dense[1:, 1:].real.astype(float)
        rest[0, 0] -= 1 / wall
        for count, sign in [(1, 1), (2, -1)]:
            values = make(sign * dense).eigenpairs(count, highest=sign < 0).values
            wanted = sign * np.linalg.eigvalsh(rest)[:count]
            assert np.allclose(values, wanted, 2e-5 if is_single(dtype) else 1e-10, 0), (dtype, wall, values)
    dense = second_differences(10)
    dense[3, 3] = 1e20
    wanted = sorted([*values_of_second_differences(3), *values_of_second_differences(6), 1e20])
    assert np.allclose(spread(dense).eigenpairs(10).values, wanted, 1e-12, 0)
    fails("did not converge", spread(dense).eigenpairs, work_vectors=4, status=Status.CONVERGENCE)


@needs_eigen
def check_a_constant_on_the_diagonal_does_not_loosen_the_tolerance():
    a = spread(second_differences(30, "f") + np.float32(4096) * np.eye(30, dtype="f"))
    assert abs(a.eigenpairs(3).values - 4096 - values_of_second_differences(30)[:3]).max() < 1e-3


@needs_eigen
def check_fixed_rows_are_no_modes():
    for nodes, count, highest in [(6, 4, False), (6, 1, True), (60, 58, False), (60, 3, False)]:
        dense = second_differences(nodes)
        dense[0, 0], dense[-1, -1] = 1e-3, 100
        a = spread(dense)
        a.constrain([0, nodes - 1], [0.0, 0.0], np.zeros(a.local_shape[0]))
        values, vectors = a.eigenpairs(count, highest=highest)
        assert np.allclose(values, values_of_second_differences(nodes - 2)[::-1 if highest else 1][:count], 1e-12, 0)
        assert not whole(a, vectors)[[0, -1]].any()
    fails("only 58 of the matrix's rows are not fixed", a.eigenpairs, 59)


@needs_eigen
def check_a_search_that_is_cut_short_says_what_is_missing():
    a = as_function(np.diag([-9.0, -5, *np.linspace(0, 1, 300)]))
    fails("before it was certain that no value had been missed", a.eigenpairs, 2, max_iterations=25,
          status=Status.CONVERGENCE)


def expect_exponential_to_be(dense, t, x, wanted, make=spread):
    a = make(dense)
    error = whole(a, a.exponential(t, x.astype(dense.dtype)[a.owned()])) - wanted
    assert np.linalg.norm(error) <= (1e-5 if is_single(dense.dtype) else 1e-10) * np.linalg.norm(wanted), error


@needs_eigen
def check_the_exponential_of_a_matrix_that_is_not_normal():
    wanted = np.exp(-30) * np.cumsum([300.0**k / math.factorial(k) for k in range(10)])[::-1]
    for dtype, make in [("d", spread), ("D", as_function), ("f", spread)]:
        expect_exponential_to_be((10 * np.eye(10, k=1) - np.eye(10)).astype(dtype), 30, np.ones(10), wanted, make)
    # Upwind advection, until all but 1e-21 has left.
    upwind = 60 * (np.eye(60, k=-1) - np.eye(60))
    expect_exponential_to_be(upwind, 2.7, np.ones(60), scipy.stats.poisson.cdf(np.arange(60), 162))
    expect_exponential_to_be(np.array([[0, 0], [1e-30, -100]]), 1, np.array([1e-14, 1]), [1e-14, 0])


@needs_eigen
def check_the_exponential_of_a_stiff_matrix_is_right_or_fails():
    # A fast exchange between two states, of which one decays slowly.
    rates = np.array([[-1e5, 3e5], [1e5, -3e5 - 1]])
    slow = 1e5 / (2e5 + 0.5 + np.sqrt((2e5 + 0.5)**2 - 1e5))
    right, left = np.array([3e5, 1e5 - slow]), np.array([1e5, 1e5 - slow])
    expect_exponential_to_be(rates, 1, np.array([1.0, 0]), np.exp(-slow) * right * left[0] / (left @ right))
    a = spread(scipy.linalg.block_diag(10 * np.eye(10, k=1) - np.eye(10), -1e6))
    fails("amplifies the errors", a.exponential, 30, np.ones(a.local_shape[0]), status=Status.CONVERGENCE)
    a = spread(second_differences(5) + np.diag([1e16, 0, 0, 0, 0]))
    fails("no reliable digits", a.exponential, -1, np.ones(a.local_shape[0]), status=Status.CONVERGENCE)
    expect_exponential_to_be(np.diag([0.0, -100]), 1, np.array([1e-4, 1]), [1e-4, 0])
