"""Algebraic multigrid. Each x is judged by its error from the one that b was made from."""
from types import SimpleNamespace

import equations
import mpimgr
import numpy as np
import scipy.sparse as sparse
from mpimgr import Comm, Matrix, Partition, Solver, Status

from .common import equal, fails, last, size, world


def solved(whole, most, *, x=None, error=1e-5, units=1.0, singular=False, pieces=(), points=None, vectors=None, comm=world,
           solving=None, **making):
    """Solves in at most that many iterations, and returns x and what the solver says."""
    if x is None:
        x = np.cos(np.arange(whole.shape[0]) * 9 / whole.shape[0]) + np.random.default_rng(0).random(whole.shape[0])
    x = (x / units).astype(whole.dtype)
    a = Matrix.scatter(comm, whole, root=comm.size - 1, **making)
    if points is not None:
        a.set_coordinates(points[a.owned()[::points.shape[1]] // points.shape[1]])
    if vectors is not None:
        a.set_near_null_vectors(vectors[a.owned()])
    solver = Solver(a, **{"preconditioner": "multigrid", **(solving or {})})
    found = comm.bcast_object(a.gather_vector(solver.solve((whole @ x)[a.owned()])))
    off = (found - x) * units
    # Each piece of a singular system has a free constant.
    off = np.abs(np.concatenate([part - part.mean() for part in np.split(off, pieces)]) if singular else off).max()
    assert solver.convergence.iterations <= most and off <= error, (solver.convergence, off, solver.levels())
    return SimpleNamespace(x=found, iterations=solver.convergence.iterations, levels=solver.levels(), info=solver.info())


def square(side=70):
    return sparse.csr_matrix(mpimgr.generate("square", side))


def beam(side=4):
    return mpimgr.generate("beam", side), np.indices((6 * side + 1, side + 1, side + 1)).reshape(3, -1).T * 1.0


def check_the_generated_equations_are_what_they_say():
    line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (5, 5))
    plane = sparse.kronsum(line, line)
    equal(mpimgr.generate("square", 5).toarray(), plane.toarray())
    equal(mpimgr.generate("layers", 5).toarray(), sparse.kronsum(1000 * line, plane).toarray())
    a, points = beam(2)
    # A rotation costs nothing away from the clamp, and a unit strain along x costs lambda + 2 mu a cell.
    assert np.abs((a @ np.cross([1, 2, 3], points).ravel())[54:]).max() < 1e-12
    stretch = (points * [1, 0, 0]).ravel()
    assert np.isclose(stretch @ (a @ stretch), 48 * 0.7 / (1.3 * 0.4))


def check_each_kind_of_equation_takes_few_iterations():
    for kind, side, most in [("cube", 17, 16), ("layers", 17, 24), ("wind", 70, 24), ("stencil", 15, 14)]:
        solved(mpimgr.generate(kind, side), most)
    solved(mpimgr.generate("jumps", 20), 26, error=1e-3)
    solved(equations.diffusion_on_mesh(50, 2), 22)
    solved(equations.shuffled(equations.diffusion_on_mesh(12, 3)), 22)
    solved(equations.convection((15, 15, 15), 20), 20)
    solved(equations.network(2500), 32, error=1e-3)


def check_iterations_hardly_grow_with_the_mesh_or_the_ranks():
    few = solved(square(40), 15, comm=Comm.self()).iterations
    solver = solved(square(250), 1.5 * few)
    levels = solver.levels
    assert levels[0]["rows"] == 62500 and levels[0]["ranks"] == size and levels[-1]["ranks"] == 1
    assert all(3 * coarse["rows"] < fine["rows"] for fine, coarse in zip(levels, levels[1:]))
    assert world.allreduce(solver.info["bytes"]) < 1.5 * 12 * levels[0]["entries"]


def check_all_value_types_and_methods():
    shifted = square() + 0.01j * sparse.identity(4900)
    for dtype, error in [(np.float32, 1e-2), (np.complex64, 1e-2), (np.complex128, 1e-5)]:
        solved(square().astype(dtype), 16, error=error)
    solved(((1 - 2j) * shifted).tocsr(), 18)
    solved(beam()[0].astype(np.complex64), 25, error=0.3, points=beam()[1], block_size=3)
    for method in ["cg", "minres", "gmres", "bicgstab"]:
        solved(square(), 40, solving={"method": method, "full_precision": method == "cg"})


def check_elasticity_with_coordinates_vectors_or_neither():
    a, points = beam()
    with_points = solved(a, 20, error=1e-4, points=1e7 + points, block_size=3).iterations
    motions = np.column_stack([np.tile(np.eye(3), (len(points), 1)),
                               *(np.cross(axis, points).ravel() for axis in np.eye(3))])
    solved(a, with_points + 2, error=1e-4, vectors=motions, block_size=3)
    solved(a, 150, error=1e-3, block_size=3)
    solved(a, 300, error=1e-3)
    a, points = equations.elasticity_on_mesh(30, 2)
    solved(a, 24, error=1e-4, points=points, block_size=2)


def check_any_units():
    for factor in [1e40, 1e-40, -1]:
        solved(factor * square(), 16)
    units = 10 ** np.random.default_rng(3).uniform(-3, 3, 4900)
    scale = sparse.diags(units)
    solved((scale @ square() @ scale).tocsr(), 24, units=units, error=1e-4)
    solved((scale @ square()).tocsr(), 26, error=1e-4)
    units = 10 ** np.random.default_rng(3).uniform(-3, 3, 2500)
    solved((sparse.diags(units) @ equations.diffusion_on_mesh(50, 2) @ sparse.diags(units)).tocsr(), 40, units=units,
           error=1e-4)


def check_singular_systems():
    solved(equations.grid_laplacian((70, 70)), 18, singular=True)
    solved(equations.grid_laplacian((5000,)), 50, singular=True, error=1e-2)
    several = sparse.block_diag([equations.grid_laplacian((side, side)) for side in (50, 2, 30, 1)], "csr")
    solved(several, 30, singular=True, pieces=[2500, 2504, 3404])
    flow = equations.convection((60, 60), 2)
    solved((flow - sparse.diags(flow @ np.ones(3600))).tocsr(), 26, singular=True, error=1e-4)


def check_boundary_values_set_by_identity_rows_or_penalties():
    free, edge = 1e4 * equations.grid_laplacian((70, 70)), 1.0 * (np.arange(4900) < 70)
    for sign in [1, -1]:
        solved((sign * sparse.diags(1 - edge) @ free + sparse.diags(edge)).tocsr(), 22)
    for penalty in [1e12, 1e34]:
        solved((free + sparse.diags(penalty * edge)).tocsr(), 36)


def check_matrices_with_little_to_coarsen():
    solved(sparse.identity(5000, format="csr"), 2)
    assert len(solved((square() + 100 * sparse.identity(4900)).tocsr(), 8).levels) == 1
    solved(square(1), 2)
    nodes = np.arange(1, 4900)
    hub = equations.laplacian(nodes, 0 * nodes, np.full(4899, 1e-3), 4900)
    levels = solved((square() + hub).tocsr(), 20).levels
    assert sum(level["entries"] for level in levels) < 2 * levels[0]["entries"]


def check_any_owners():
    solved(square(), 16, rows=Partition.from_sizes([0] * last + [4900]))
    solved(square(), 22, rows=Partition.from_owners(np.arange(4900) * 7 // 3 % size, size))
    solved(square(), 18, strategy=mpimgr.Strategy.GRID)


def check_a_reproducible_matrix_keeps_its_bits():
    a, points = beam()
    units = sparse.diags(10 ** np.random.default_rng(3).uniform(-2, 2, 2500))
    for whole, nodes in [(mpimgr.generate("jumps", 20), {}), (mpimgr.generate("wind", 60), {}),
                         ((units @ equations.diffusion_on_mesh(50, 2) @ units).tocsr(), {}),
                         (a, {"points": points, "block_size": 3})]:
        owners = np.arange(whole.shape[0]) // 3 * 5 // 4 % size
        found = [solved(whole, 45, error=0.1, reproducible=True, **nodes, **spread).x
                 for spread in ({"comm": Comm.self()}, {}, {"rows": Partition.from_owners(owners, size)})]
        equal(found[1], found[0])
        equal(found[2], found[0])


def check_a_matrix_that_does_not_suit_is_refused_with_the_reason():
    def refused(reason, whole):
        fails(reason, Solver, Matrix.scatter(world, whole), preconditioner="multigrid", status=Status.UNSUPPORTED)

    refused("100 of its rows have a zero on the diagonal", sparse.bmat([[square(10), square(10)], [square(10), None]]))
    refused("it is indefinite", square() - 1.5 * sparse.identity(4900))
    a = Matrix.scatter(world, square(6), block_size=2)
    fails("but must be .* a block_size of 2", a.set_coordinates, np.zeros((37, 2)))
    fails("is nan on rank", a.set_coordinates, np.full((a.local_shape[0] // 2, 2), np.nan))
