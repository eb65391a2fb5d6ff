"""Stencil matrices against shifted NumPy arrays, and domains with the same cuts."""
import numpy as np
from mpimgr import Domain, Solver, Status

from .common import equal, fails, last, rank, size, world


def dense_stencil(shape, periodic, order, offsets, coefficients):
    """`coefficients` has the grid's axes, and then one for the offsets."""
    numbers = np.arange(np.prod(shape)).reshape(shape, order=order)
    dense = np.zeros((numbers.size, numbers.size), coefficients.dtype)
    for cell in np.ndindex(*shape):
        for offset, coefficient in zip(offsets, coefficients[cell]):
            to = np.where(periodic, (cell + offset) % shape, cell + offset)
            if (to >= 0).all() and (to < shape).all():
                dense[numbers[cell], numbers[tuple(to)]] += coefficient
    return numbers, dense


def check_random_stencils():
    for seed in range(16):
        random = np.random.default_rng(seed)
        shape, order = tuple(random.integers(1, 6, 1 + seed % 4).tolist()), "CF"[seed // 4 % 2]
        periodic, offsets = random.random(len(shape)) < 0.5, random.integers(-3, 4, (1 + seed % 5, len(shape)))
        domain = Domain(world, shape, periodic=periodic, order=order)
        unit = np.array([1.0, 1 + 2j][seed % 3 == 0], ["f8", "c8"][seed % 3 == 0])
        constant, varying = (unit * random.integers(1, 9, lengths).astype("f4")
                             for lengths in (len(offsets), (*shape, len(offsets))))
        mine = varying[domain.box] if order == "C" else np.moveaxis(varying[domain.box], -1, 0)
        forms = [(constant, np.broadcast_to(constant, varying.shape)), (mine, varying)][::(-1) ** seed]
        a = domain.stencil_matrix(offsets, forms[0][0])
        for given, whole in [*forms, forms[0]]:
            numbers, dense = dense_stencil(shape, periodic, order, offsets, whole)
            rows, x = numbers[domain.box].ravel(order), np.arange(len(dense)) % 7
            equal(a.owned(), rows)
            equal(a.local_csr().toarray(), dense[rows])
            equal(a @ x[rows].astype(a.dtype), (dense @ x)[rows])
            a.refill(forms[1][0] if given is forms[0][0] else forms[0][0])


def check_a_solve_takes_padded_fields():
    offsets, weights = np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]), np.array([4, -1, -1, -0.5, -1.5])
    for order in "CF":
        domain = Domain(world, (7, 6), 2, (True, False), order=order)
        numbers, dense = dense_stencil((7, 6), (True, False), order, offsets, np.broadcast_to(weights, (7, 6, 5)))
        exact = np.cos(np.arange(42.0))
        b, x = domain.zeros() + np.nan, domain.zeros() - 1
        b[domain.interior] = (dense @ exact)[numbers[domain.box]]
        a = domain.stencil_matrix(offsets, weights)
        assert domain.solve(Solver(a, tolerance=1e-12), b, x) is x
        np.testing.assert_allclose(x[domain.interior], exact[numbers[domain.box]], atol=1e-9)
        assert (x == -1).sum() == x.size - np.prod(domain.count)
        np.testing.assert_allclose(domain.solve(a, b)[domain.interior], x[domain.interior], atol=1e-5)
    fails("^solve: ", domain.solve, a, b, method="bicgstab", max_iterations=1, status=Status.CONVERGENCE)


def check_bad_stencils_are_refused_on_all_ranks():
    domain = Domain(world, (2 * size, 2), ranks=(0, 1))
    fails("rows of 2 small integers", domain.stencil_matrix, [(0, 0, 0)] if rank == last else [(0, 0)], [1])
    fails(r"must have \(1,\) or \(2, 2, 1\)", domain.stencil_matrix, [(0, 0)], [1, 2] if rank == last else [1])
    if size > 1:
        fails("offsets differs", domain.stencil_matrix, [(0, rank)], [1], status=Status.MISMATCH)
    other = Domain(world, (3 * size, 2))
    fails("but the box has 6 cells", other.solve, domain.stencil_matrix([(0, 0)], [1]), other.zeros())


def check_faces_are_cut_like_their_cells():
    for shape in (32, 32), (1, 2):
        cells = Domain(world, shape)
        for longer in (1, 0), (0, 1), (1, 1):
            faces = Domain(world, np.add(shape, longer), like=cells)
            assert faces.ranks == cells.ranks
            for d, (mine, theirs) in enumerate(zip(cells.box, faces.box)):
                is_last = mine.start < mine.stop == shape[d]
                assert faces.count[d] == cells.count[d] + longer[d] * is_last
                assert theirs.start == mine.start or cells.count[d] == 0
    fails("like has 2 dimensions", Domain, world, (4,), like=cells)
    fails("like is set", Domain, world, (4, 4), like=cells, ranks=(size, 1))
