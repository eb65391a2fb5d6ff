"""Systems that plain iterations solve badly or not at all, as SciPy matrices."""
import numpy as np
import scipy.sparse as sparse


def grid_laplacian(side, axes, neumann=False):
    line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side)).tolil()
    if neumann:
        line[0, 0] = line[-1, -1] = 1
    a = line
    for _ in range(axes - 1):
        a = sparse.kronsum(a, line)
    return a.tocsr()


def helmholtz(side, axes, shift):
    return (grid_laplacian(side, axes) - shift * sparse.eye(side ** axes)).tocsr()


def stokes(side, viscosity):
    """A closed box on a staggered grid: the velocities, and then the pressures, of which the first is left out."""
    difference = sparse.diags([-1.0, 1.0], [0, 1], (side - 1, side))
    along, across, same = grid_laplacian(side - 1, 1), grid_laplacian(side, 1), sparse.eye(side)
    friction = sparse.block_diag([sparse.kronsum(across, along), sparse.kronsum(along, across)])
    gradient = sparse.vstack([sparse.kron(difference, same), sparse.kron(same, difference)]).tocsc()[:, 1:]
    return sparse.bmat([[viscosity * friction, gradient], [gradient.T, None]]).tocsr()


def scrambled(rows, seed=0):
    """No diagonal, no symmetry, and rows and columns in units that differ by twelve orders of magnitude."""
    random = np.random.default_rng(seed)
    a = sparse.random(rows, rows, 3 / rows, random_state=seed) + 2 * sparse.eye(rows)
    units = 10 ** random.uniform(-6, 6, (2, rows))
    return (sparse.diags(units[0]) @ a.tocsr()[random.permutation(rows)] @ sparse.diags(1 / units[1])).tocsr(), units[1]
