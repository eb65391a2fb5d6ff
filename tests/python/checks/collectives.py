"""Collectives and exact sums."""
import math
from fractions import Fraction

import numpy as np
from mpimgr import Op, Status

from .common import equal, fails, last, rank, size, world


def check_reductions_keep_every_dtype_and_shape():
    for dtype in [*"bhilqBHILQfdgFDG", ">f8"]:
        values = np.arange(12).astype(dtype).reshape(3, 4)[::-1, ::2]
        result = world.allreduce(values)
        assert result.dtype == values.dtype.newbyteorder("=")
        equal(result, values * size)
    equal(world.allreduce([True, rank == 0], Op.LAND), [True, size == 1])
    equal(world.allreduce(np.uint64(2**63 if rank == 0 else 1), Op.MAX), 2**63)
    equal(world.allreduce([]), [])
    equal(world.scan(rank + 1, Op.PROD), math.factorial(rank + 1))
    equal(world.exscan([2.0]), [2.0 * rank])
    equal(world.reduce(rank, Op.MAX, last), last if rank == last else None)


def check_scalars_reduce_to_scalars():
    for reduction in [world.allreduce, world.scan, world.exscan, world.exact_allreduce]:
        assert isinstance(reduction(1.5), float)
    out = np.empty(())
    assert world.allreduce(1.5, out=out) is out and out == 1.5 * size


def check_bcast_value_needs_the_roots_value_alone():
    assert isinstance(world.bcast_value(1.5 if rank == last else 0, last), float)
    for value in [1.5, np.arange(6, dtype=np.int16).reshape(2, 3).T, np.empty((0, 4), complex)]:
        result = world.bcast_value(value if rank == last else None, last)
        equal(result, value)
        assert result.dtype == np.asarray(value).dtype and not np.shares_memory(result, value)
    fails("dtype object", world.bcast_value, None, last)
    fails("root", world.bcast_value, 1, size)


def check_outputs_may_be_or_overlap_the_input():
    values = np.arange(6.0)
    assert world.allreduce(values, out=values) is values
    world.allreduce(values[:5], out=values[1:])
    equal(values[1:], np.arange(5.0) * size * size)


def check_moving_data():
    values = np.full((2, 2), rank, np.int16)
    assert world.bcast(values, last) is values
    equal(values, np.full((2, 2), last))
    pieces = [np.arange(r, dtype=np.float32) for r in range(size)]
    mine = world.scatter(pieces if rank == last else None, last)
    assert mine.dtype == np.float32
    equal(mine, np.arange(rank))
    whole = [i for r in range(size) for i in range(r)]
    equal(world.allgather(mine), whole)
    equal(world.allgather(list(range(rank))), whole)
    equal(world.gather(mine, last), whole if rank == last else None)
    equal(world.alltoall([[rank, r] for r in range(size)]), [[r, rank] for r in range(size)])
    part = world.split(None if rank == 1 else 0, -rank)
    equal(part and part.allgather(rank), None if rank == 1 else [r for r in range(size)[::-1] if r != 1])


def check_exact_sums():
    values = np.random.default_rng(1).standard_normal(200) * np.logspace(-40, 40, 200)
    values = np.concatenate([values, -values[100:]])
    mine = values[rank::size]
    assert world.exact_sum(mine) == math.fsum(values)
    assert world.exact_sum(mine * 1j) == math.fsum(values) * 1j
    assert world.exact_dot(mine, abs(mine)) == float(sum(Fraction(v) * Fraction(abs(v)) for v in values))
    terms = [1e30, 1.0, -1e30][:size]
    equal(world.exact_allreduce([terms[rank]]), [math.fsum(terms)])


def check_bad_arguments():
    fails("^allreduce: .*dtype <U1; bcast_object", world.allreduce, ["a"])
    fails("dtype object", world.allreduce, [None])
    fails("must be float64 of shape", world.allreduce, [1.0, 2.0], out=np.empty(1))
    fails("contiguous", world.allreduce, [1.0, 2.0], out=np.empty(4)[::2])
    fails("writable", world.allreduce, [1.0], out=np.frombuffer(bytes(8)))
    fails("land", world.allreduce, [1.0], Op.LAND)
    fails("shape", world.alltoall, np.zeros(size + 1))
    fails("but y has", world.exact_dot, [1.0], [1.0, 2.0])
    fails("^allreduce: .*'most'", world.allreduce, 1, "most")
    fails("op 1.5 must be an integer", world.allreduce, 1, 1.5)
    fails("for float64, use bcast_value", world.bcast, np.float64(1))
    fails("out of range", world.bcast, np.zeros(1), 2**32)


def check_an_empty_sum_takes_the_other_ranks_dtype():
    for dtype in [float, np.float32, np.uint64, complex]:
        terms = np.full(0 if rank == 0 < last else 2, 3, dtype)
        for total in [world.allreduce(sum(terms, 0 if rank == 0 < last else dtype(0))), world.scan(terms.sum())]:
            assert total.dtype == dtype
        assert world.allreduce(sum(terms)) == 6 * max(last, 1)
    equal(world.allreduce([1 if rank < last else 0.5]), [last + 0.5])
    equal(world.exact_allreduce(0 if rank < last else 0.5), 0.5)
    equal(world.exact_sum([] if rank < last else [1j]), 1j)
    equal(world.exact_dot([2.0], [1.0] if rank < last else [1j]), 2 * last + 2j)
    equal(world.alltoall([rank if rank < last else 0.5] * size), [*range(last), 0.5])


def check_what_has_no_common_form_fails_on_all_ranks():
    fails("dtype <U1", world.allreduce, ["a"] if rank == last else [1])
    fails("several dtypes: float32, float64", world.allreduce, [1.0], out=np.empty(1, "f"), status=Status.MISMATCH)
    if size > 1:
        fails(f"rank 0 gives 1 elements, but rank {last} gives 3", world.allreduce, np.ones(3) if rank == last else 0,
              status=Status.MISMATCH)
        fails("int64, uint64", world.allreduce, np.uint64(1) if rank == last else -1, status=Status.MISMATCH)
        fails("int64, float64", world.bcast, np.ones(1, float if rank == last else int), status=Status.MISMATCH)
        fails("writable", world.bcast, np.frombuffer(bytes(8)) if rank == last else np.ones(1))
        fails("several dtypes", world.scatter, [[1.0]] + [[1]] * last, status=Status.MISMATCH)
        fails("int64, float64", world.allgather, [1.0] if rank == last else [1], status=Status.MISMATCH)
    equal(world.allreduce(1), size)


def check_bcast_fills_any_layout():
    wanted = np.arange(6.0).reshape(2, 3)
    for array in [np.zeros((2, 3), order="F"), np.zeros((2, 6))[:, ::2], np.zeros((2, 3), ">f8", "FC"[rank % 2])]:
        if rank == last:
            array[...] = wanted
        equal(world.bcast(array, last), wanted)
    equal(world.bcast(np.array([rank]), last), [last])


def check_objects_and_texts():
    value = {"name": "\N{GREEK SMALL LETTER PSI}", "shape": (2, None)}
    assert world.bcast_object(value if rank == last else None, last) == value
    fails("pickle", world.bcast_object, lambda: 0, last)
    assert world.concatenate("\N{GREEK SMALL LETTER PSI}" * rank) == value["name"] * (size * last // 2)
    assert world.same_on_all_ranks([1, 2.0] if rank else [1, 2]) and world.same_on_all_ranks(rank) == (size == 1)


def check_pieces_of_any_sizes():
    received = world.alltoallv([[rank + 0.5] * r for r in range(size)])
    assert [piece.tolist() for piece in received] == [[r + 0.5] * rank for r in range(size)]
    arrived = world.sparse_exchange({last: [rank] * (rank + 1)} if rank < last else {})
    assert {source: piece.tolist() for source, piece in arrived.items()} == {
        r: [r] * (r + 1) for r in range(last if rank == last else 0)}
    assert world.sparse_exchange({}) == {}
    equal(world.reduce_scatter([[r, rank] for r in range(size)], Op.MAX), [rank, last])


def check_one_ranks_bad_argument_in_a_set_up_is_everyones():
    root = "0" if rank == last else 0
    for collective in [world.gather, world.bcast_value, world.bcast_object]:
        fails("root '0' must be an integer", collective, 1, root)
    fails("0 pieces", world.scatter, None, last)
    fails("dtype <U1", world.allgather, ["a"] if rank == last else [1])
    fails("pieces for", world.alltoallv, [[1]] * (size + (rank == last)))
    fails("a destination", world.sparse_exchange, {root: [1]})
    equal(world.allreduce(1), size)


def check_a_nan_on_any_rank_is_the_minimum_and_maximum_on_all():
    for dtype in "fdg":
        mine = np.where(np.arange(size) == rank, np.nan, rank).astype(dtype)
        for op in Op.MIN, Op.MAX:
            assert np.isnan(world.allreduce(mine, op)).all()
    assert math.isnan(world.allreduce(math.nan if rank == 0 else rank, Op.MAX))
