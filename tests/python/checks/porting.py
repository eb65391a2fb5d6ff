"""What a program that comes from mpi4py needs: records, objects, its own reductions, and nonblocking calls."""
import functools
import operator

import numpy as np
from mpimgr import NO_RANK, Matrix, Op, Side, Solver, Status, generate

from .common import equal, fails, last, rank, size, world

right, left = (rank + 1) % size, (rank - 1) % size
PARTICLE = np.dtype([("tag", "S3"), ("x", float, (2, 2)), ("born", "M8[s]"), ("inner", [("id", "i2")])], align=True)


def particles(*numbers):
    return np.array([(b"p%d" % n, np.full((2, 2), n / 2), n, (n,)) for n in numbers], PARTICLE)


def check_records_go_through_every_collective():
    everyones = particles(*(r for r in range(size) for _ in range(r)))
    mine = particles(*[rank] * rank) if rank > 0 or size == 1 else []
    equal(world.allgather(mine), everyones)
    equal(world.gather(mine, last), everyones if rank == last else None)
    equal(world.bcast(particles(rank, 7), last), particles(last, 7))
    equal(world.bcast_value(particles(3) if rank == last else None, last), particles(3))
    equal(world.scatter([particles(*range(r)) for r in range(size)] if rank == last else None, last),
          particles(*range(rank)))
    equal(world.alltoall(particles(*range(rank, rank + size))), particles(*range(rank, rank + size)))
    for source, piece in enumerate(world.alltoallv([particles(*[rank] * r) for r in range(size)])):
        equal(piece, particles(*[source] * rank))
    equal(world.sparse_exchange({right: particles(rank)})[left], particles(left))
    assert world.same_on_all_ranks(particles(1)) and world.same_on_all_ranks(particles(rank)) == (size == 1)
    equal(world.allreduce(particles(rank), lambda a, b: np.where(a["born"] > b["born"], a, b)), particles(last))
    fails("does not fit the type struct", world.allreduce, particles(rank))


def check_a_broadcast_leaves_the_fields_that_a_view_hides():
    whole = np.array([(rank, rank, rank)], "i4,i4,i4")
    world.bcast(whole[["f0", "f2"]], last)
    assert whole.tolist() == [(last, rank, last)]


def check_records_that_differ_are_an_error_on_all_ranks():
    if size > 1:
        for other in np.zeros(1, "f8,i8"), np.zeros(1, [("b", "i8"), ("a", "f8")]), np.zeros(1, complex):
            for collective in world.allgather, world.bcast, world.allreduce:
                fails("several dtypes", collective, other if rank == last else np.zeros(1, "i8,f8"),
                      status=Status.MISMATCH)
    fails("allgather_object", world.allgather, np.zeros(1, "i4,O"))


def check_objects_are_gathered_and_scattered():
    values = [{"rank": r} if r else None for r in range(size)]
    assert world.allgather_object(values[rank]) == values
    assert world.gather_object(values[rank], last) == (values if rank == last else None)
    assert world.scatter_object(values if rank == last else None, last) == values[rank]
    fails("pickle", world.allgather_object, (lambda: 0) if rank == last else 1)
    fails(f"{size + 1} values for", world.scatter_object, [0] * (size + 1), last)


def check_a_function_reduces_whole_values_in_rank_order():
    pending = world.irecv()  # It must not take the reduction's messages.
    texts = [f"<{r}>" for r in range(size)]
    assert world.allreduce(texts[rank], operator.add) == "".join(texts)
    assert world.scan(texts[rank], operator.add) == "".join(texts[:rank + 1])
    assert world.exscan(texts[rank], operator.add) == ("".join(texts[:rank]) or None)
    assert world.reduce((-rank, rank), min, 0) == ((-last, last) if rank == 0 else None)
    matrices, out = [np.array([[1, r], [2, 1]]) for r in range(size)], np.empty((2, 2), int)
    assert world.allreduce(matrices[rank], np.matmul, out=out) is out
    equal(out, functools.reduce(np.matmul, matrices))
    if size > 1:
        fails("ZeroDivisionError", world.allreduce, last - rank, operator.truediv)
    world.send("mine", rank)
    assert pending.wait() == "mine"


def check_ops_have_names():
    assert world.allreduce(rank, "max") == last and world.scan(2, "prod") == 2**(rank + 1)


def check_a_nonblocking_reduction_gives_what_the_blocking_one_does():
    for count in 0, 3, 1000:
        for dtype, ops in [(float, ["sum", "prod", "min", "max"]), (np.int8, Op), (bool, ["land", "lxor"])]:
            values = ((np.arange(count) + rank) % 5).astype(dtype)
            requests = [world.iallreduce(values, op) for op in ops]
            for request, op in zip(requests, ops):
                equal(request.wait(), world.allreduce(values, op))
                assert request.test() and request.wait().dtype == dtype
        values = np.ones(count)
        assert world.iallreduce(values, out=values).wait() is values
        equal(values, np.full(count, size))


def check_a_small_nonblocking_reduction_waits_for_no_rank():
    if rank > 0:
        world.recv(left)
    request = world.iallreduce(0.5)
    if rank < last:
        world.send("started", right)
    assert request.wait() == size / 2


def check_a_nonblocking_reduction_of_different_dtypes_is_an_error():
    def reduce(values, op="sum"):
        return world.iallreduce(values, op).wait()
    fails("land", reduce, 1.0, "land")
    if size > 1:
        for count in 1, 20, 1000:
            fails(f"rank {last} gives {count} of float32", reduce, np.ones(count, "f" if rank == last else "d"),
                  status=Status.MISMATCH)
        fails("dtype <U1" if rank == last else f"rank {last} were refused", reduce, "a" if rank == last else 1)


def check_receives_that_are_started_first_let_long_sends_through():
    out = np.empty((300, 400))
    requests = [world.irecv(left, 1, out=out), world.irecv(left, 1), world.irecv(tag=1, max_bytes=2**23)]
    world.barrier()
    for value in np.full(out.shape, rank + 0.5), particles(rank), np.arange(2**19):
        world.send(value, right, 1)
    assert requests[0].wait() is out
    equal(out, np.full(out.shape, left + 0.5))
    equal(requests[1].wait(), particles(left))
    equal(requests[2].wait(), np.arange(2**19))
    assert world.irecv(NO_RANK).wait() is None
    world.irecv(left, 2)  # Dropped, and so cancelled.
    short = world.irecv(left, 2, max_bytes=0)
    world.barrier()
    world.send(np.zeros(2**14), right, 2)
    fails("^wait: ", short.wait, status=Status.TRUNCATED)


def check_results_go_into_an_array():
    out = np.zeros((2, 6))[:, ::2]
    assert world.sendrecv(np.full((2, 3), rank + 0.5), right, left, out=out) is out
    equal(out, np.full((2, 3), left + 0.5))
    for wrong in np.zeros((2, 3), int), np.zeros(3):
        fails("but out is float64", world.sendrecv, wrong, right, left, out=out, status=Status.MISMATCH)
    for value in np.array(2.5), np.empty((0, 3), bool):
        equal(world.sendrecv(value, right, left), value)
    table = np.empty((size, 2), int)
    for mine in np.full(2, rank), [rank, rank]:
        table[...] = -1
        assert world.allgather(mine, out=table) is table
        equal(table, [[r, r] for r in range(size)])
    fails("out has", world.allgather, np.ones(3, int), out=table)


def check_an_argument_that_would_be_ignored_is_refused():
    a = Matrix.scatter(world, generate("stencil", 2))
    x = np.ones(a.local_shape[0])
    fails("always Euclidean", a.norm, x, 1)
    assert a.norm(x, Side.COLS) == np.sqrt(8)
    for owner, name in (Solver(a), "tolerance"), (a, "shape"), (world, "rank"):
        try:
            setattr(owner, name, 1e-2)
        except AttributeError as error:
            assert f"{name} cannot be set" in str(error)
        else:
            raise AssertionError(name)
