"""Discretised equations beyond those of mpimgr.generate, as SciPy matrices. They are the same on every run."""
import numpy as np
import scipy.sparse as sparse
from scipy.spatial import Delaunay


def simplices(side, axes, seed=0):
    """The points and cells of a mesh of the unit square or cube: a grid whose inner points are shaken."""
    points = np.indices((side,) * axes).reshape(axes, -1).T.astype(float)
    inner = (points > 0) & (points < side - 1)
    points = (points + inner * np.random.default_rng(seed).uniform(-0.35, 0.35, points.shape)) / (side - 1)
    cells = Delaunay(points).simplices
    volumes = np.abs(np.linalg.det(points[cells[:, 1:]] - points[cells[:, :1]]))
    return points, cells[volumes > 0.02 / side ** axes]


def gradients(points, cells):
    """Of each cell's linear shape functions, with the shape (cells, corners, axes), and the cells' sizes."""
    edges = points[cells[:, 1:]] - points[cells[:, :1]]
    others = np.linalg.inv(edges).transpose(0, 2, 1)
    return np.concatenate([-others.sum(1, keepdims=True), others], 1), np.abs(np.linalg.det(edges))


def assembled(unknowns, elements):
    rows = np.broadcast_to(unknowns[:, :, None], elements.shape)
    return sparse.coo_matrix((elements.ravel(), (rows.ravel(), rows.transpose(0, 2, 1).ravel()))).tocsr()


def clamped(a, fixed):
    """With those rows and columns zero but for the diagonal, on the same pattern."""
    rows = np.repeat(np.arange(a.shape[0]), np.diff(a.indptr))
    a.data[(fixed[rows] | fixed[a.indices]) & (rows != a.indices)] = 0
    return a


def diffusion_on_mesh(side, axes, anisotropy=1.0):
    """Linear elements, fixed at x = 0. Conduction is `anisotropy` times as strong along a direction that turns."""
    points, cells = simplices(side, axes)
    slopes, sizes = gradients(points, cells)
    angles = 2 * points[cells].mean(1).sum(1)
    along = np.cos(angles)[:, None] * slopes[:, :, 0] + np.sin(angles)[:, None] * slopes[:, :, 1]
    elements = slopes @ slopes.transpose(0, 2, 1) + (anisotropy - 1) * along[:, :, None] * along[:, None, :]
    return clamped(assembled(cells, sizes[:, None, None] * elements), points[:, 0] == 0)


def elasticity_on_mesh(side, axes):
    """The matrix of linear elements with Poisson's ratio 0.3, clamped at x = 0, and the nodes' coordinates."""
    points, cells = simplices(side, axes)
    slopes, sizes = gradients(points, cells)
    outer = np.einsum("c,cpa,cqb->cpaqb", sizes, slopes, slopes)
    elements = 1.5 * outer + outer.transpose(0, 1, 4, 3, 2) + np.einsum("cpaqa,bd->cpbqd", outer, np.eye(axes))
    unknowns = (axes * cells[:, :, None] + np.arange(axes)).reshape(len(cells), -1)
    a = assembled(unknowns, elements.reshape(*unknowns.shape, -1))
    return clamped(a, np.repeat(points[:, 0] == 0, axes)), points


def laplacian(first, second, weights, nodes):
    """That of a graph with those links."""
    links = sparse.coo_matrix((weights, (first, second)), (nodes, nodes)).tocsr()
    links = links + links.T
    return (sparse.diags(np.asarray(links.sum(1)).ravel()) - links).tocsr()


def grid_laplacian(shape, weights=lambda axis, count: np.ones(count)):
    """With no flow through the walls, so it is singular."""
    numbers = np.arange(np.prod(shape)).reshape(shape)
    first = [np.delete(numbers, -1, axis).ravel() for axis in range(len(shape))]
    second = [np.delete(numbers, 0, axis).ravel() for axis in range(len(shape))]
    return laplacian(np.concatenate(first), np.concatenate(second),
                     np.concatenate([weights(axis, len(ends)) for axis, ends in enumerate(first)]), numbers.size)


def grounded(a, every=1000):
    """With some rows tied to zero as strongly as to their neighbours."""
    return (a + sparse.diags(a.diagonal() * (np.arange(a.shape[0]) % every == 0))).tocsr()


def network(nodes):
    """A road map: each node is linked to near ones, with weights over three decades, and a few to hubs."""
    random = np.random.default_rng(1)
    points, cells = simplices(int(nodes ** 0.5), 2)
    links = cells[random.random(len(cells)) < 0.9, :2]
    chain = np.arange(len(points) - 1)
    spokes = chain[::50]
    first = np.concatenate([links[:, 0], chain, spokes])
    second = np.concatenate([links[:, 1], chain + 1, spokes // 20000 * 20000 + 1])
    return grounded(laplacian(first, second, 10 ** random.uniform(-3, 0, len(first)), len(points)), 10 ** 9)


def shuffled(a):
    order = np.random.default_rng(2).permutation(a.shape[0])
    return a[order][:, order].tocsr()


def convection(shape, peclet):
    """Diffusion with u = 0 beyond the walls, and upwind differences for a swirling flow along the last axis."""
    numbers = np.arange(np.prod(shape)).reshape(shape)
    at = [(index + 0.5) / length for index, length in zip(np.indices(shape), shape)]
    flow = [0.5 - at[1], at[0] - 0.5, 0.3 * np.sin(3 * at[0])][:len(shape)]
    a = sparse.diags(sum(2 + peclet * np.abs(speed) for speed in flow).ravel())
    for axis, speed in enumerate(flow):
        for rows, cols, sign in ((0, -1, 1), (-1, 0, -1)):
            links = 1 + peclet * np.maximum(sign * np.delete(speed, rows, axis), 0)
            ends = np.delete(numbers, rows, axis).ravel(), np.delete(numbers, cols, axis).ravel()
            a = a - sparse.coo_matrix((links.ravel(), ends), a.shape)
    return a.tocsr()
