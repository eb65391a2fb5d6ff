"""Products, sums, transposes and parts, against SciPy. The values are small integers, so results are exact."""
import itertools

import numpy as np
import scipy.sparse as sp
from mpimgr import Assembler, Matrix, Partition, Side, Solver, Status, Strategy, partition_from_indices

from .common import equal, fails, folder, last, rank, size, world

DTYPES = np.float32, np.float64, np.complex64, np.complex128
random = np.random.default_rng(25)


def values(count, dtype):
    numbers = random.choice([-2, -1, 1, 2], (2, count))
    return (numbers[0] + 1j * numbers[1] if np.dtype(dtype).kind == "c" else numbers[0]).astype(dtype)


def refilled(whole):
    return sp.csr_array((values(whole.nnz, whole.dtype), whole.indices, whole.indptr), whole.shape)


def pattern(rows, cols, kind, dtype):
    """Scattered entries with empty rows, a stencil, or nodes of several unknowns."""
    if kind == 0:
        dense = (random.random((rows, cols)) < 0.15) & (random.random((rows, 1)) < 0.8)
    elif kind == 1:
        dense = sum(np.eye(rows, cols, offset) for offset in (-5, -1, 0, 1, 5))
    else:
        node = random.integers(2, 8)
        dense = np.kron(random.random((rows, cols)) < 0.3, np.ones((node, node)))[:rows, :cols]
    return refilled(sp.csr_array(dense.astype(dtype)))


def some_owners(count):
    kind, owners = random.integers(4), random.integers(size, size=count)
    if kind == 0:
        return partition_from_indices(world, np.flatnonzero(owners == rank))
    return Partition.from_owners([owners, np.sort(owners), np.full(count, last)][kind - 1], size)


def spread(whole, **options):
    if not options.get("reproducible") and random.random() < 0.2:
        return Matrix.scatter(world, whole, last, strategy=Strategy.GRID, **options)
    return Matrix.scatter(world, whole, last, rows=some_owners(whole.shape[0]), cols=some_owners(whole.shape[1]),
                          **options)


def holds(a, whole):
    """By its entries, and by a product."""
    whole, x = sp.csr_array(whole).toarray(), np.arange(a.shape[1]) % 5
    gathered = a.gather(last)
    if rank == last:
        equal(gathered.toarray(), whole)
    equal(a @ x[a.owned(Side.COLS)].astype(a.dtype), (whole @ x)[a.owned()])


def cases():
    for kind, dtype in itertools.product(range(3), DTYPES):
        yield kind, dtype, *random.integers(1, 40, 3)


def check_products_and_their_new_values():
    for kind, dtype, m, k, n in cases():
        x, y = pattern(m, k, kind, dtype), pattern(k, n, kind, dtype)
        a, b = spread(x), spread(y)
        p = a @ b
        holds(p, x @ y)
        assert p.nnz == (abs(x) @ abs(y)).nnz
        equal(p.owned(), a.owned())
        moved = Matrix.from_product(a, b, strategy=Strategy.GRID if kind else Strategy.ENTRIES)
        for other in (Matrix.scatter(world, x := refilled(x), like=a), spread(x)):
            for result in p, moved:
                result.set_product(other, b)
                holds(result, x @ y)
        b.update(2 * b.local_csr().data)
        p.set_product(other, b)
        holds(p, 2 * x @ y)


def check_sums_and_their_new_values():
    for kind, dtype, m, n, _ in cases():
        x = pattern(m, n, kind, dtype)
        y = refilled(x) if kind == 1 else pattern(m, n, 0, dtype)
        a, (alpha, beta) = spread(x), values(2, dtype)
        b = spread(y) if random.integers(2) else Matrix.scatter(world, y, like=a)
        for result, whole in (a + b, x + y), (a - b, x - y), (alpha * a, alpha * x), (-a / 2, -x / 2):
            holds(result, whole)
            equal(result.owned(Side.COLS), a.owned(Side.COLS))
        assert (a - a).nnz == a.nnz
        for s in a + b, Matrix.from_sum(1, a, 1, b, rows=some_owners(m)):
            s.set_sum(alpha, a, beta, b)
            holds(s, alpha * x + beta * y)
            s.set_sum(1, spread(x), 3, spread(other := refilled(y)))
            holds(s, x + 3 * other)


def check_sums_of_one_pattern_in_each_storage():
    """Tables, plain values, half storage and reordered rows, when MPIMGR_TUNING makes these sizes large."""
    n = 600
    grid = sp.diags([1.0] * 5, [-24, -1, 0, 1, 24], (n, n)).tocsr()
    order = random.permutation(n)
    for shape, dtype, few in itertools.product([grid, grid[order][:, order]], DTYPES, [False, True]):
        def some(few=False):
            half = refilled(sp.csr_array(shape, dtype=dtype))
            half.data = half.data * 0 + 1 if few else half.data * random.integers(1, 999, half.nnz).astype(dtype)
            return half + half.conj().T + 5000 * shape.astype(dtype)
        x, y, z = some(few), some(), some(few)
        a, b, c = (Matrix.scatter(world, whole) for whole in (x, y, z))
        s = a - b
        holds(s, x - y)
        holds(2 * a + c, 2 * x + z)
        s.set_sum(3, c, -1, a)
        holds(s, 3 * z - x)
        s.set_sum(1, s, 1, b)
        holds(s, 3 * z - x + y)
        s.update(np.ones(s.local_csr().nnz, dtype))
        holds(s, shape)
        holds(a, x)
        s.set_sum(1, spread(x), 1, b)
        holds(s, x + y)
        fails("b has another pattern", s.set_sum, 1, a, 1, Matrix.scatter(world, y[::-1]))


def check_transposes():
    for kind, dtype, m, n, _ in cases():
        x = pattern(m, n, kind, dtype)
        a = spread(x)
        holds(a.T, x.T)
        holds(a.adjoint(), x.conj().T)
        holds(a.H @ a - 2 * (a.T @ a).T, x.conj().T @ x - 2 * x.T @ x)
        holds(a.H.T, x.conj())
        equal(a.transpose().owned(), a.owned(Side.COLS))
    view = a.T
    view.gather()
    a.scale(np.full(a.local_shape[0], 2), None)
    holds(view, 2 * x.T)
    fails("a view", lambda: view.scale(None, None), status=Status.STATE)


def check_parts_and_scaling():
    for kind, dtype, m, n, _ in cases():
        x = pattern(m, n, kind, dtype)
        a = spread(x)
        rows, cols = random.random(m) < 0.7, random.random(n) < 0.7
        part = a.submatrix(rows[a.owned()], cols[a.owned(Side.COLS)])
        holds(part, x[rows][:, cols])
        equal(np.flatnonzero(cols)[part.owned(Side.COLS)], a.owned(Side.COLS)[cols[a.owned(Side.COLS)]])
        holds(a.submatrix(None, cols[a.owned(Side.COLS)]), x[:, cols])
        left, right = values(m, dtype), values(n, dtype)
        a.scale(left[a.owned()], right[a.owned(Side.COLS)])
        holds(a, left[:, None] * x.toarray() * right)

        x = pattern(m, m, kind, dtype)
        a = spread(x)
        for times in 1, 2:
            a.add_diagonal(left[a.owned()])
            holds(a, x + times * sp.diags(left))
            assert a.nnz == (abs(x) + sp.eye(m)).nnz


def check_scaling_keeps_symmetry_and_range():
    half, d = random.random((9, 9)), random.random(9)
    a = Matrix.scatter(world, sp.csr_array(half + half.T))
    a.scale(d[a.owned()], d[a.owned()])
    equal((a - a.T).local_csr().data, np.zeros(9 * a.local_shape[0]))
    a = Matrix.scatter(world, sp.csr_array(2.0**-900 * half))
    a.scale(np.full(a.local_shape[0], 2.0**600), np.full(a.local_shape[0], 2.0**600))
    equal(a.local_csr().toarray(), 2.0**300 * half[a.owned()])


def check_a_wide_matrix_takes_no_memory_for_its_width():
    mine = slice(None if rank == last else 0)
    b = Matrix.assemble(world, (2, 2**40), np.array([0, 1, 1])[mine], np.array([2**39, 5, 2**39])[mine],
                        np.ones(3)[mine])
    p = (Matrix.scatter(world, sp.csr_array([[1.0, 2.0]])) @ b).gather()
    assert rank != 0 or (p.indices.tolist(), p.data.tolist()) == ([5, 2**39], [2, 3])


def check_reproducible_operands_give_the_bits_of_a_sum_in_order():
    for kind in range(3):
        x, y = (pattern(30, 30, kind, float).multiply(random.random((30, 30))).tocsr() for _ in range(2))
        p = spread(x, reproducible=True) @ spread(y, reproducible=True)
        expected = sum(np.outer(column, row) for column, row in zip(x.toarray().T, y.toarray()))
        equal(p.local_csr().toarray(), expected[p.owned()])
        v = random.random(30)
        equal(p.T @ v[p.owned()], sum(expected * v[:, None])[p.owned()])
        fails("cannot be reproducible", p.multiply, v[p.owned()], 1, status=Status.UNSUPPORTED)


def check_a_solver_follows_new_values_and_a_new_diagonal():
    n = 60
    line = sp.diags([-1.0, 2, -1], [-1, 0, 1], (n, n)).tocsr()
    k = Matrix.scatter(world, line, rows=some_owners(n))
    m = Matrix.scatter(world, sp.eye(n).tocsr(), like=k)
    hollow = Matrix.scatter(world, sp.csr_array(np.diag(np.arange(n) % 2) * 9.0 + np.eye(n, k=1) + np.eye(n, k=-1)),
                            like=k)
    s, wanted = m + k, np.sin(np.arange(n))
    for a, change, whole in ((s, lambda: s.set_sum(1, m, 5, k), sp.eye(n) + 5 * line),
                             (hollow, lambda: hollow.add_diagonal(7),
                              world.bcast_object(hollow.gather()) + 7 * sp.eye(n))):
        solvers = [Solver(a, tolerance=1e-12), Solver(a, preconditioner="ilu" if a is s else "none", tolerance=1e-12)]
        change()
        for solver in solvers:
            assert np.allclose(solver.solve((whole @ wanted)[a.owned()]), wanted[a.owned()], rtol=0, atol=1e-9)
    free = k.owned() % 7 != 0
    x = k.submatrix(free, free).solve(np.ones(free.sum()), tolerance=1e-12)
    chosen = np.arange(n) % 7 != 0
    wanted[chosen] = np.linalg.solve(line.toarray()[chosen][:, chosen], np.ones(chosen.sum()))
    assert np.allclose(x, wanted[k.owned()][free], rtol=1e-9)


def check_like_takes_the_owners_in_every_maker():
    x = pattern(20, 20, 1, float)
    k, triplets = spread(x), x.tocoo()
    mine = slice(None if rank == last else 0)
    k.write(folder / "like.mtx")
    assembler = Assembler(world, x.shape, like=k)
    assembler.add(triplets.row[mine], triplets.col[mine], triplets.data[mine])
    for a in (Matrix.assemble(world, x.shape, triplets.row[mine], triplets.col[mine], triplets.data[mine], like=k),
              Matrix.from_rows(world, x[k.owned()], like=k), Matrix.load(world, folder / "like.mtx", like=k),
              spread(x).repartition(like=k), assembler.finish(), spread(x.T.tocsr()).transpose(like=k)):
        holds(a, x)
        for side in Side:
            equal(a.owned(side), k.owned(side))
    fails("like is 20 x 20, but the matrix is 20 x 19", Matrix.scatter, world, x[:, 1:], like=k)
    fails("like already gives the owners", Matrix.scatter, world, x, like=k, strategy=Strategy.ENTRIES)


def check_like_and_sums_keep_the_nodes():
    k = Matrix.scatter(world, pattern(12, 12, 1, float), block_size=3)
    for a in (m := Matrix.scatter(world, sp.eye(12).tocsr(), like=k)), 2 * m + k:
        a.set_coordinates(np.zeros((a.local_shape[0] // 3, 2)))


def check_a_vector_of_other_owners_is_refused():
    n = 4 * size
    whole = sp.diags(np.arange(1.0, n + 1)).tocsr()
    m = Matrix.scatter(world, whole)
    k = Matrix.scatter(world, whole, rows=Partition.from_owners(np.arange(n) % size, size))
    b = m @ np.ones(4)
    if size > 1:
        for method in k.solve, k.multiply, k.norm, k.gather_vector:
            fails("other owners", method, b, status=Status.MISMATCH)
    assert np.allclose(k.solve(m.move_vector(b, k)), 1)
    b[:] = k.diagonal() * 2
    assert np.allclose(k.solve(b), 2)
    same = Matrix.scatter(world, whole, rows=partition_from_indices(world, k.owned()))
    assert np.allclose(k.solve(same @ np.ones(4)), 1)


def check_misfits_are_named_and_change_nothing():
    x = pattern(6, 4, 1, float)
    a, single = Matrix.scatter(world, x, refillable=True), Matrix.scatter(world, x.astype(np.float32))
    fails("a is 6 x 4 and b is 6 x 4", a.__matmul__, a)
    fails("a is 6 x 4 and b is 4 x 6", a.__add__, a.T)
    fails("a holds float64, but b holds float32", a.__sub__, single)
    fails("cannot be taken as float64", a.__mul__, 1j)
    fails("6 x 4, so it is not square", a.add_diagonal, 1)
    fails("must hold booleans", a.submatrix, [2] * (a.local_shape[0] + 1) if rank == last else None, None)
    fails("must have", a.scale, np.ones(a.local_shape[0] + (rank == last)), None)
    if size > 1:
        fails("alpha differs between ranks", a.__mul__, rank, status=Status.MISMATCH)
    fails("stored entries", Matrix.from_paulis(world, ["XZIZ"], [1], float).__neg__, status=Status.UNSUPPORTED)
    s, p, shifted = a + a, a.T @ a, Matrix.scatter(world, x[::-1])
    fails("b has another pattern", s.set_sum, 1, a, 1, shifted)
    fails("b has another pattern", p.set_product, a.T, shifted)
    fails("not made as a product", s.set_product, a.T, a, status=Status.STATE)
    holds(s, 2 * x)
    holds(p, x.T @ x)
    hollow = Matrix.scatter(world, sp.csr_array(np.eye(3, k=1)), refillable=True)
    fails("lacks entries on its diagonal", hollow.add_diagonal, 1, status=Status.STATE)
    holds(hollow, np.eye(3, k=1))
