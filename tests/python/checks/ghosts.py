"""Ghost particles against all pairs of points and images, and migration in place."""
import itertools

import numpy as np
from mpimgr import NO_RANK, Exchange, Migration, Partition, Status, balance_points

from .common import equal, fails, last, rank, size, world


def ghosts_by_all_pairs(points, is_mine, cutoff, period):
    """Rows of an index and a position."""
    found = []
    for image in itertools.product(*(range(-5, 6) if length else [0] for length in period)):
        shifted = points + np.multiply(image, period)
        is_near = (((shifted[:, None] - points[is_mine]) ** 2).sum(-1) <= cutoff**2).any(1)
        wanted = np.flatnonzero(is_near & ~(is_mine & (not any(image))))
        found += [(k, *shifted[k]) for k in wanted]
    return sorted(found)


def check_the_ghosts_are_exactly_those_in_reach():
    for seed in range(18):
        random = np.random.default_rng(seed)
        dimensions, unit = 1 + seed % 3, [1, 2.0**-40, 2.0**50][seed // 6]
        period = unit * np.array([4, 0, 2] if seed % 5 == 0 else [4, 3, 2])[:dimensions]
        # On a lattice, so that many distances are exactly the cutoff; and some lie outside the first period.
        points = unit * random.integers(-2, 34, (50, dimensions)) / 8
        points[:3, 0] += unit * np.array([-4, 4, 8]) * (seed % 2)
        cutoff = unit * [0.125, 0.625, 2.5][seed // 2 % 3]
        owners = [np.argsort(np.argsort(points[:, 0] % (4 * unit))) * size // 50, random.integers(0, size, 50),
                  np.full(50, last)][seed % 4 % 3]
        mine = np.zeros((owners == rank).sum(), [("id", "i4"), ("x", "f8", (dimensions,))])
        mine["id"], mine["x"] = np.flatnonzero(owners == rank), points[owners == rank]

        plan, ghosts = Exchange.from_points(world, mine["x"], cutoff, period=period)
        ids = plan.copy(mine["id"])
        assert sorted(zip(ids, *ghosts.T)) == ghosts_by_all_pairs(points, owners == rank, cutoff, period), seed
        equal(plan.copy_points(mine["x"] + unit), ghosts + unit)
        copies = world.allreduce(np.bincount(ids, minlength=50))
        equal(plan.reduce(np.ones(len(ids), int), np.zeros(len(mine), int)), copies[mine["id"]])
        equal(balance_points(world, mine["x"]), balance_points(world, mine["x"].copy()))


def check_bad_points_are_refused_on_all_ranks():
    fails("is nan", Exchange.from_points, world, [[np.nan if rank == last else 0]], 1)
    fails("cutoff is 0", Exchange.from_points, world, [[0.0]], 0)
    fails(r"periods\[0\] is -1", Exchange.from_points, world, [[0.0]], 1, period=-1)
    fails("periodic images", Exchange.from_points, world, [[0.0, 0, 0]], 100, period=1)
    if size > 1:
        fails("cutoff differs", Exchange.from_points, world, [[0.0]], 1 + rank, status=Status.MISMATCH)
    plain = Exchange(world, Partition.uniform(size, size), [])
    fails("not made from points", plain.copy_points, [[0.0]], status=Status.STATE)
    plan, ghosts = Exchange.from_points(world, [[0.0, 0]] if rank == last else [], 1)
    assert ghosts.shape == (0, 2)


def check_a_move_in_place_keeps_what_stays_where_it_is():
    for seed in range(12):
        random = np.random.default_rng([seed, rank])
        count = int(random.integers(0, [3, 3000][seed % 2]))
        leaves = random.random(count) < [0.05, 0.5, 1][seed % 3]
        destinations = np.where(leaves, random.choice([NO_RANK, 0, *range(size)], count), rank)
        ids = 10000 * rank + np.arange(count)
        plan = Migration(world, destinations)
        rows = np.zeros((count + 4000 * size * (seed < 6), 2), np.int32)
        rows[:count] = ids[:, None] * [1, -1]
        moved, moved_ids = plan.in_place(rows), plan.in_place(ids.copy())
        equal(np.sort(moved_ids), plan.forward(ids))
        equal(moved, moved_ids[:, None] * [1, -1])
        kept = np.flatnonzero(destinations[:len(moved)] == rank)
        equal(moved_ids[kept], ids[kept])
        assert seed >= 6 or len(moved) == 0 or np.shares_memory(moved, rows)
