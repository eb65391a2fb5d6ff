"""Algebraic multigrid. Each x is judged by its error from the one that b was made from."""
from types import SimpleNamespace

import equations
import mpimgr
import numpy as np
import scipy.sparse as sparse
from mpimgr import Comm, Matrix, Partition, Preconditioner, Solver, Status
from scipy.sparse.linalg import spsolve

from .common import equal, fails, last, size, world


def solved(whole, most, *, x=None, error=1e-5, units=1.0, singular=False, pieces=(), points=None, vectors=None,
           comm=world, solving=None, **making):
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
    return SimpleNamespace(x=found, iterations=solver.convergence.iterations, levels=solver.levels(),
                           info=solver.info())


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


def check_a_real_matrix_has_levels_for_a_complex_b():
    whole, points = beam()
    a = Matrix.scatter(world, whole, root=last, block_size=3)
    solver = Solver(a.as_complex(), preconditioner="multigrid")
    a.set_coordinates(points[a.owned()[::3] // 3])
    wanted = np.exp(1j * np.arange(whole.shape[0]))
    assert np.allclose(solver.solve((whole @ wanted)[a.owned()]), wanted[a.owned()], 0, 1e-3)
    assert solver.convergence.iterations < 25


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
    solved(a, 150, error=1e-3)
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


def by_default(whole, b=None, **options):
    """The report of a solve with no options, whose x is SciPy's."""
    b = np.random.default_rng(0).random(whole.shape[0]) if b is None else b
    a = Matrix.scatter(world, whole)
    solver = Solver(a, **options)
    x, wanted = solver.solve(b[a.owned()]), spsolve(whole.tocsc(), b)
    assert np.abs(x - wanted[a.owned()]).max() <= 1e-6 * np.abs(wanted).max()
    return solver.convergence


def check_the_default_takes_multigrid_only_where_jacobi_is_slow():
    for whole in [square(110), mpimgr.generate("wind", 110), equations.elasticity_on_mesh(60, 2)[0]]:
        report = by_default(whole)
        assert report.preconditioner == Preconditioner.MULTIGRID and report.iterations < 70, report
    wave = np.sin(np.pi * np.arange(1, 111) / 111)
    assert by_default(square(110) + 0.3 * sparse.identity(12100)).preconditioner == Preconditioner.JACOBI
    assert by_default(square(110), np.outer(wave, wave).ravel()).iterations <= 2


def check_the_default_goes_on_where_multigrid_does_not_suit():
    gradient = sparse.diags([1.0, -1.0], [0, 1], (4899, 4900)).tocsr()[::2]
    for whole in [square() - 1.5 * sparse.identity(4900), square() - 0.05 * sparse.identity(4900),
                  sparse.bmat([[square(), gradient.T], [gradient, None]])]:
        assert by_default(whole.tocsr()).preconditioner != Preconditioner.MULTIGRID


def check_a_singular_system_without_a_solution_ends_soon():
    a = Matrix.scatter(world, equations.grid_laplacian((110, 110)))
    solver, b = Solver(a), np.cos(a.owned() / 999) + 0.3
    fails("singular", solver.solve, b, status=Status.CONVERGENCE)
    assert solver.convergence.iterations < 700, solver.convergence
    solver = Solver(a, null_space="constant")
    solver.solve(b)
    assert solver.convergence.preconditioner == Preconditioner.MULTIGRID
    assert solver.convergence.iterations < 40, solver.convergence


def check_many_solves_of_middling_length_turn_to_multigrid():
    a = Matrix.scatter(world, square(110) + 0.02 * sparse.identity(12100))
    solver, chosen = Solver(a), []
    for step in range(8):
        solver.solve(np.random.default_rng(step).normal(size=12100)[a.owned()])
        chosen.append(solver.convergence.preconditioner)
    assert (chosen[0], chosen[-1]) == (Preconditioner.JACOBI, Preconditioner.MULTIGRID), chosen


def check_new_values_refresh_the_levels_until_those_are_stale():
    def plate(weights):
        return equations.grounded(equations.grid_laplacian((90, 90), weights), 90)

    random = np.random.default_rng(4)
    elastic, points = beam()
    for wholes, nodes in [([plate(lambda axis, count: np.ones(count)),
                            1e5 * plate(lambda axis, count: random.uniform(1, 1.5, count)),
                            plate(lambda axis, count: np.full(count, 1e3 ** axis))], None),
                          ([elastic, 3 * elastic], points)]:
        a = Matrix.scatter(world, wholes[0], block_size=1 if nodes is None else 3)
        if nodes is not None:
            a.set_coordinates(nodes[a.owned()[::3] // 3])
        solver, seen, x = Solver(a, preconditioner="multigrid"), [], np.cos(np.arange(wholes[0].shape[0]))
        for whole in [*wholes, wholes[-1]]:
            a.update(sparse.csr_matrix(whole).sorted_indices()[a.owned()].data)
            assert np.abs(solver.solve((whole @ x)[a.owned()]) - x[a.owned()]).max() < 1e-3
            seen.append((solver.convergence.iterations, solver.levels()))
        assert seen[1][1] == seen[0][1] and seen[1][0] <= seen[0][0] + 2, seen
        if nodes is None:
            assert seen[2][1] != seen[0][1] and seen[2][0] < 70 and seen[3][0] < 28, seen
