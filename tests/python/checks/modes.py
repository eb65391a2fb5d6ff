"""Eigenproblems with a mass matrix, stiff ones, and values inside the spectrum, against LAPACK and formulas."""
import numpy as np
import scipy.linalg
import scipy.sparse as sparse
from mpimgr import Matrix, Method, Preconditioner, Status, Strategy

from .common import equal, fails, last, rank, size, world
from .spectra import (as_function, is_single, needs_eigen, random_dense, second_differences, spread,
                      values_of_second_differences, whole)


def pencil(k, m, **options):
    a = Matrix.scatter(world, sparse.csr_matrix(k), last, **{"strategy": Strategy.ENTRIES, **options})
    return a, None if m is None else Matrix.scatter(world, sparse.csr_matrix(m), last, like=a)


def expect_modes(k, m, count, wanted=None, matrices=None, **options):
    """Each value must be right to its own size, so a zero must be exact."""
    a, mass = matrices or pencil(k, m)
    k = sparse.csr_matrix(k, dtype=complex)
    m = sparse.csr_matrix(sparse.eye(a.shape[0]) if m is None else m, dtype=complex)
    if wanted is None:
        wanted = scipy.linalg.eigh(k.toarray(), m.toarray(), eigvals_only=True)[::-1 if options.get("highest") else 1]
        if "near" in options:
            wanted = np.sort(wanted[np.argsort(abs(wanted - options["near"]))[:count]])
    result = a.eigenpairs(count, mass=mass, **options)
    values, vectors, wanted = result.values, whole(a, result.vectors), np.array(wanted[:count])
    accuracy = 1e-4 if is_single(a.dtype) else 1e-8
    assert (abs(values - wanted) <= accuracy * abs(wanted)).all(), (values, wanted)
    assert abs(vectors.conj().T @ (m @ vectors) - np.eye(count)).max() < 300 * np.finfo(a.dtype).eps
    assert abs(vectors.conj().T @ (k @ vectors) - np.diag(values)).max() <= accuracy * abs(wanted).max()
    return result


def grid(*sides, dtype=float):
    """The Laplacian of a box, and all its values."""
    a, values = sparse.csr_matrix((1, 1)), np.zeros(1)
    for side in sides:
        a = sparse.kronsum(a, sparse.csr_matrix(second_differences(side)))
        values = np.add.outer(values, values_of_second_differences(side)).ravel()
    return a.tocsr().astype(dtype), np.sort(values)


def bending(elements):
    """The matrices of a free beam of length 1, in cubic elements. Each node has a deflection and a slope."""
    h, k, m = 1 / elements, *np.zeros((2, 2 * elements + 2, 2 * elements + 2))
    units = np.outer([1, h, 1, h], [1, h, 1, h])
    for first in range(0, 2 * elements, 2):
        part = np.s_[first:first + 4, first:first + 4]
        k[part] += units / h**3 * [[12, 6, -12, 6], [6, 4, -6, 2], [-12, -6, 12, -6], [6, 2, -6, 4]]
        m[part] += units * h / 420 * [[156, 22, 54, -13], [22, 4, 13, -3], [54, 13, 156, -22], [-13, -3, -22, 4]]
    return k, m


def random_pencil(rows, dtype):
    half, root = random_dense(rows, dtype), random_dense(rows, dtype, 2)
    return half + half.conj().T, (root @ root.conj().T / rows + np.eye(rows)).astype(dtype)


@needs_eigen
def check_modes_with_a_mass_matrix_are_lapacks():
    for dtype in "fdFD":
        k, m = random_pencil(60, dtype)
        expect_modes(k, m, 3, highest=dtype in "fD")
        expect_modes(k, m, 3, near=0.3)
        expect_modes(k[:7, :7], m[:7, :7], 7)
        expect_modes(k[:7, :7], m[:7, :7], 2, near=0.5)
    units = 10.0 ** (np.arange(60) % 3 * 5 - 20)
    wanted = scipy.linalg.eigh(k, m, eigvals_only=True)
    expect_modes(1e30 * k * np.outer(units, units), m * np.outer(units, units), 2, 1e30 * wanted)
    a, mass = pencil(k, m)
    functions = [Matrix.from_function(world, a.local_shape[0], b.multiply, dtype) for b in (a, mass)]
    expect_modes(k, m, 2, matrices=functions)


@needs_eigen
def check_a_cantilever_and_a_free_beam_have_their_known_frequencies():
    k, m = bending(128)
    a, mass = pencil(k, m, block_size=2)
    free = a.eigenpairs(4, mass=mass).values
    equal(free[:2], [0, 0])
    assert np.allclose(free[2:], np.array([4.730040744863, 7.853204624096]) ** 4, 1e-6, 0), free
    assert np.allclose(a.eigenpairs(3, mass=mass, near=0).values, free[:3], 1e-6, 0)

    wanted = np.array([1.875104068712, 4.694091132974, 7.854757438238]) ** 4
    for constrained in (a, mass):
        constrained.constrain([0, 1], 0.0, np.zeros(a.local_shape[0]))
        values, vectors = a.eigenpairs(3, mass=mass)
        assert np.allclose(values, wanted, 1e-6, 0) and not whole(a, vectors)[:2].any(), values
        assert np.allclose(a.eigenpairs(2, mass=mass, near=3000).values, wanted[1:], 1e-6, 0)
    fails("row 0 .* is fixed in the mass matrix", pencil(k, None, block_size=2)[0].eigenpairs, mass=mass)


@needs_eigen
def check_a_bad_mass_matrix_is_refused():
    k = second_differences(60)
    hidden = np.eye(60)
    hidden[30, 31] = hidden[31, 30] = 1.01
    singular = k.copy()
    singular[0, 0] = singular[-1, -1] = 1
    for m, message in [(np.diag(np.arange(60.0)), "its diagonal has 0 in row 0"), (-k, "its diagonal has -2"),
                       (hidden, "it is indefinite"), (singular, "it is singular"),
                       (np.eye(60) + np.eye(60, k=1), "mass matrix is not Hermitian")]:
        a, mass = pencil(k, m)
        fails(message, a.eigenpairs, 2, mass=mass)
    fails("mass matrix is 3 x 3", a.eigenpairs, mass=spread(np.eye(3)))
    fails("values of float32", a.eigenpairs, mass=spread(k.astype("f")))
    fails("must be a Matrix", a.eigenpairs, mass=k if rank == last else a)
    fails("must be at least", a.eigenpairs, mass=a, work_vectors=5)
    fails("exclude each other", a.eigenpairs, near=1, highest=True)
    fails("near is not finite", a.eigenpairs, near=np.nan)
    if size > 1:
        fails("other owners", a.eigenpairs, mass=spread(np.eye(60) + 0.01 * np.pad(np.ones((20, 20)), (0, 40))))
        fails("near differs", a.eigenpairs, near=rank, status=Status.MISMATCH)


@needs_eigen
def check_values_near_a_number_that_may_be_an_eigenvalue():
    for dtype in "fd":
        k, values = grid(11, 11, dtype=dtype)
        expect_modes(k, None, 11, [4] * 11, near=4)
        expect_modes(k, None, 2, values[1:3], near=values[1])
    expect_modes(k, None, 4, near=1.3)
    expect_modes(k, None, 2, values[:2], near=-1)
    expect_modes(np.diag(np.arange(60.0)), None, 3, [0, 1, 2], near=0)
    for near in (0.3, values_of_second_differences(50)[7]):
        k = second_differences(50)
        result = expect_modes(k, None, 2, matrices=(as_function(k), None), near=near)
        assert result.convergence.method == Method.MINRES


@needs_eigen
def check_a_stiff_matrix_uses_multigrid_or_its_factors():
    k, values = grid(150, 150)
    result = expect_modes(k, None, 3, values)
    assert result.convergence.preconditioner == Preconditioner.MULTIGRID and result.convergence.multiplies < 1000
    # Walls leave a box of 70 x 60.
    inside = np.pad(np.ones((70, 60)), 5).ravel()
    expect_modes(grid(70, 80)[0] + sparse.diags(1e20 * (1 - inside)), None, 2, grid(70, 60)[1])
    k, values = grid(600)
    result = expect_modes(-k, None, 2, -values, highest=True)
    assert result.convergence.method == Method.DIRECT and result.convergence.multiplies < 1000


@needs_eigen
def check_a_value_far_below_the_others_is_not_missed():
    """A narrow well binds one state, which the inverse of the unshifted matrix would hide."""
    for rows in (3000, 6000):
        diagonal = np.full(rows, 2.0)
        diagonal[rows // 3] -= 0.02
        k = sparse.diags([-1, diagonal, -1], [-1, 0, 1], (rows, rows))
        wanted = scipy.linalg.eigh_tridiagonal(diagonal, -np.ones(rows - 1), True, "i", (0, 0))
        expect_modes(k, sparse.eye(rows), 1, wanted)


@needs_eigen
def check_start_vectors_save_work_and_hide_no_lower_value():
    k, values = grid(20, 17)
    for m in (None, sparse.eye(340)):
        matrices = pencil(k, m)
        for count, options in [(1, {}), (3, {}), (3, {"near": 1.0})]:
            cold = expect_modes(k, m, count, matrices=matrices, **options)
            warm = expect_modes(k, m, count, cold.values, matrices, start=cold.vectors, **options)
            assert warm.convergence.multiplies < 0.9 * cold.convergence.multiplies, (warm.convergence, cold.convergence)
        second = matrices[0].eigenpairs(2).vectors[:, 1]
        expect_modes(k, m, 1, values, matrices, start=second)
        expect_modes(k, m, 2, values, matrices, start=second)
    fails("at most 1 columns", matrices[0].eigenpairs, start=cold.vectors)
    fails("start vector 0 is not finite", matrices[0].eigenpairs, start=second * np.nan)


@needs_eigen
def check_reproducible_modes_have_the_bits_of_one_rank():
    def results(comm):
        k = grid(64, 63)[0]
        a = Matrix.scatter(comm, k, reproducible=True)
        mass = Matrix.scatter(comm, abs(k) / 4, like=a, reproducible=True)
        return [a.eigenpairs(2, **options).values for options in ({"mass": mass}, {"mass": mass, "near": 1.1})]
    equal(results(world), results(world.split(rank)))
