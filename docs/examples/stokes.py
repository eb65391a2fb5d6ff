"""Stokes flow in a closed box, with a block preconditioner whose iterations do not grow with the mesh."""
import mpimgr
import numpy as np
import scipy.sparse as sparse

world = mpimgr.Comm.world()
viscosity = 1e-3


def stokes_matrix(side):
    """On a staggered grid: the two velocities, and then the pressures."""
    difference = sparse.diags([-1.0, 1.0], [0, 1], (side - 1, side))
    walls = sparse.diags([2.0] + [0.0] * (side - 2) + [2.0])
    along, across, same = difference @ difference.T, difference.T @ difference + walls, sparse.eye(side)
    friction = sparse.block_diag([sparse.kronsum(across, along), sparse.kronsum(along, across)])
    gradient = sparse.vstack([sparse.kron(difference, same), sparse.kron(same, difference)])
    return sparse.bmat([[viscosity * friction, gradient], [gradient.T, None]])


def iterations_on(side):
    k = mpimgr.Matrix.scatter(world, stokes_matrix(side) if world.rank == 0 else None)
    u = k.owned() < 2 * side * (side - 1)
    p = ~u
    velocity = mpimgr.Solver(k.submatrix(u, u), preconditioner="multigrid")
    gradient = k.submatrix(u, p)

    def precondition(r):
        z = np.empty_like(r)
        z[p] = -viscosity * r[p]  # The Schur complement is near -I / viscosity.
        z[u] = velocity.precondition(r[u] - gradient @ z[p])
        return z

    solver = mpimgr.Solver(k, method="gmres", restart=60, preconditioner=precondition, null_space=1.0 * p)
    wanted = np.sin(k.owned() ** 2) * np.where(p, viscosity, 1)
    x = solver.solve(k @ wanted)
    assert np.allclose(x[u], wanted[u], rtol=0, atol=1e-4)
    return solver.convergence.iterations


counts = [iterations_on(side) for side in (16, 32, 64)]
assert max(counts) <= 1.25 * counts[0]
if world.rank == 0:
    print("iterations:", *counts)
