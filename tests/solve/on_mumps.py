"""Run on all ranks by test_mumps.py, with every matrix left to MUMPS."""
import unittest

import mpimgr
import numpy as np
import scipy.sparse as sparse
from hard_systems import grid_laplacian, helmholtz, scrambled, stokes

world, random = mpimgr.Comm.world(), np.random.default_rng(0)


def error_of(whole, wanted, making=None, **options):
    a = mpimgr.Matrix.scatter(world, whole, **(making or {}))
    x = a.solve((whole @ wanted).astype(whole.dtype)[a.owned()], method="direct", **options)
    return world.allreduce(np.abs((x - wanted[a.owned()]) / wanted[a.owned()]).max(initial=0), "max")


for dtype in [np.float32, float, np.complex64, complex]:
    for whole in [helmholtz(12, 2, 1.1), helmholtz(12, 2, 1.1) + sparse.eye(144, k=1)]:
        whole = (whole * (1 + 1j if np.dtype(dtype).kind == "c" else 1)).astype(dtype)
        error = error_of(whole, random.uniform(1, 2, 144), {"strategy": mpimgr.Strategy.GRID})
        assert error < 1e4 * np.finfo(dtype).eps
assert error_of(sparse.csr_matrix([[0.0, 2.0], [1.0, 0.0]]), np.ones(2)) == 0
assert error_of(*scrambled(400)) < 1e-10
for viscosity in [1e-12, 1, 1e21]:
    whole = stokes(20, viscosity)
    assert error_of(whole, np.where(whole.diagonal() == 0, viscosity, 1)) < 1e-8, viscosity

# Singular matrices, with and without their null space.
for whole in [grid_laplacian(100, 1, True), sparse.diags(random.uniform(1, 2, 100)) @ grid_laplacian(10, 2, True)]:
    wanted = random.permutation(np.repeat([-1.0, 1.0], 50))
    assert error_of(whole, wanted, null_space="constant") < 1e-9
    assert error_of(whole.astype(np.float32), wanted, null_space="constant") < 0.01
    assert error_of(whole, wanted) < 100
    a = mpimgr.Matrix.scatter(world, whole)
    with unittest.TestCase().assertRaisesRegex(mpimgr.ConvergenceError, "singular") as caught:
        a.solve(np.ones(a.local_shape[0]), method="direct")
    assert np.abs(caught.exception.x).max() < 1e6

# Each rank holds a share, new values are followed, and one rank may free its solver long before the others.
whole = helmholtz(20, 3, 0.5)
a = mpimgr.Matrix.scatter(world, whole)
solver = mpimgr.Solver(a, method="direct")
shares = world.allgather(solver.info()["bytes"])
assert shares.min() > 0.2 * shares.max()
for _ in range(2):
    assert np.allclose(solver.solve(a @ np.ones(a.local_shape[0])), 1, rtol=1e-10)
    a.add_diagonal(0.25)
if world.rank == 0:
    del solver
assert error_of(whole, np.ones(8000)) < 1e-10

# A reproducible matrix stays on one rank.
exact = mpimgr.Solver(mpimgr.Matrix.scatter(world, whole, reproducible=True), method="direct")
assert (exact.info()["bytes"] > 0) == (world.rank == 0)
if world.rank == 0:
    print("passed")
