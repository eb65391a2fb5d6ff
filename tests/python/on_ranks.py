"""on_ranks.py FOLDER: every rank runs each check_ function. It needs NumPy and SciPy alone."""
import gc
import math
import os
import sys
import threading
import unittest
from fractions import Fraction
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse
from mpimgr import Comm, Error, Matrix, Op, Operation, Partition, Side, Status, Strategy

world = Comm.world()
rank, size, last = world.rank, world.size, world.size - 1
folder = Path(sys.argv[1])


def equal(actual, wanted):
    assert np.shape(actual) == np.shape(wanted) and np.array_equal(actual, wanted), (actual, wanted)


def fails(message, function, *arguments, status=Status.ARGUMENT, **options):
    with unittest.TestCase().assertRaisesRegex(Error, message) as caught:
        function(*arguments, **options)
    assert caught.exception.status == status, caught.exception


def sample(rows, cols, dtype):
    """Small integers, so that every product is exact."""
    random = np.random.default_rng(rows)
    dense = random.integers(-4, 5, (rows, cols)) * (random.random((rows, cols)) < 0.4)
    return (dense * (1 + 2j) if np.dtype(dtype).kind == "c" else dense).astype(dtype)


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
    fails("dtype <U1", world.allreduce, ["a"])
    fails("dtype object", world.allreduce, [None])
    fails("must be float64 of shape", world.allreduce, [1.0, 2.0], out=np.empty(1))
    fails("contiguous", world.allreduce, [1.0, 2.0], out=np.empty(4)[::2])
    fails("writable", world.allreduce, [1.0], out=np.frombuffer(bytes(8)))
    fails("land", world.allreduce, [1.0], Op.LAND)
    fails("shape", world.alltoall, np.zeros(size + 1))
    fails("but y has", world.exact_dot, [1.0], [1.0, 2.0])
    fails("'max' must be an integer", world.allreduce, 1, "max")
    fails("for float64, use bcast_value", world.bcast, np.float64(1))
    fails("out of range", world.bcast, np.zeros(1), 2**32)


def check_one_ranks_failure_in_a_set_up_is_everyones():
    fails("0 pieces", world.scatter, None, last)
    fails("dtype <U1", world.allgather, ["a"] if rank == last else [1])
    fails("type str, but must be one of scipy.sparse", Matrix.scatter, world, "a matrix", last)
    fails("csr", Matrix.scatter, world, None, status=Status.HANDLE)
    fails("absent.mtx", Matrix.load, world, folder / "absent.mtx", status=Status.IO)
    fails("NUL", Matrix.load, world, "a\0b")
    if size > 1:
        fails("several dtypes", world.scatter, [[1.0]] + [[1]] * last, status=Status.MISMATCH)
        fails("int64, float64", world.allgather, [1.0] if rank == last else [1], status=Status.MISMATCH)
    if os.environ.get("MPIMGR_CHECK") == "1":
        fails("dtype <U1", world.allreduce, ["a"] if rank == last else [1])
    equal(world.allreduce(1), size)


def check_multiply_is_the_dense_product():
    for dtype, shape, strategy in [("f", (11, 11), Strategy.ROWS), ("d", (2, 9), Strategy.ENTRIES),
                                   ("F", (9, 2), Strategy.ROWS), ("D", (12, 12), Strategy.GRID)]:
        dense, x, y = sample(*shape, dtype), sample(shape[1], 3, dtype), sample(shape[0], 1, dtype)[:, 0]
        a = Matrix.scatter(world, scipy.sparse.csr_matrix(dense) if rank == last else None, last,
                           strategy=strategy)
        rows, cols = a.owned(), a.owned(Side.COLS)
        assert (a.shape, a.dtype, a.entries) == (shape, dtype, np.count_nonzero(dense))
        equal(a @ x[cols], (dense @ x)[rows])
        equal(a.multiply(y[rows], Operation.ADJOINT), (dense.conj().T @ y)[cols])
        product = a @ a.scatter_vector(x[:, 0], root=last)
        equal(a.gather_vector(product, root=last), dense @ x[:, 0] if rank == last else None)
        assert a.dot(y[rows], product) == np.vdot(y, dense @ x[:, 0])
        assert math.isclose(a.norm(y[rows]), np.linalg.norm(y), rel_tol=1e-6)
        fails("x has the shape", a.multiply, np.zeros(len(cols) + 1))
        fails("as out=", a.multiply, x[cols, 0], product)
        fails("must have", a.scatter_vector, np.zeros(shape[1] + 1))


def check_rows_files_and_gathering():
    dense = sample(8, 8, "D")
    owners = Partition.from_owners(np.arange(8) % size, size)
    a = Matrix.from_rows(world, scipy.sparse.coo_array(dense[rank::size]), rows=owners, reproducible=True)
    equal(a.diagonal(), dense.diagonal()[rank::size])
    x = np.ones(a.local_shape[1], complex)
    equal(a.multiply(x, out=x), dense.sum(axis=1)[rank::size])
    a.write(folder / "a.mtx")
    equal(scipy.io.mmread(folder / "a.mtx").toarray(), dense)
    assert Matrix.load(world, folder / "a.mtx", np.complex64).dtype == np.complex64
    whole = Matrix.load(world, folder / "a.mtx").gather(last)
    gc.collect()
    equal(whole.toarray() if rank == last else whole, dense if rank == last else None)
    real = Matrix.scatter(world, scipy.sparse.identity(size))
    fails("complex128 cannot be taken as float64", real.multiply, [1j])


def check_garbage_is_freed_in_any_order_and_on_any_thread():
    cycles = [[Matrix.scatter(world.split(0), scipy.sparse.identity(size) * k)] for k in range(1, 7)]
    kept = cycles[3][0]
    for cycle in cycles:
        cycle.append(cycle)
    del cycles[rank::2], cycle
    collector = threading.Thread(target=gc.collect)
    collector.start()
    equal(kept @ [1], [4])
    collector.join()
    # MPICH has 2,046 contexts.
    for _ in range(2100 if size == 1 else 0):
        world.split(0)


for name, check in list(globals().items()):
    if name.startswith("check_"):
        check()
print("passed")
