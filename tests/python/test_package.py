"""The package on several ranks, without MPI, and as the interpreter ends."""
import gc
import pickle
import sys

import mpimgr
import numpy as np
import pytest
import scipy.sparse
from harness import SOURCE, run
from mpimgr import Blocks, Partition, _runtime, _sparse

PRELUDE = "import atexit, gc, os, sys, threading, time, mpimgr\nworld = mpimgr.Comm.world()\n"


def program(text, ranks=3, **options):
    return run(sys.executable, "-c", PRELUDE + text, ranks=ranks, timeout=60, env={"PYTHONUNBUFFERED": ""}, **options)


def test_algebra_in_the_storage_of_large_matrices(tmp_path):
    run(sys.executable, SOURCE / "tests/python/on_ranks.py", tmp_path, "algebra", ranks=2,
        env={"MPIMGR_TUNING": "small"})


@pytest.mark.parametrize("ranks, check", [(1, "0"), (3, "0"), (2, "1")])
def test_on_ranks(ranks, check, tmp_path):
    output = run(sys.executable, SOURCE / "tests/python/on_ranks.py", tmp_path, ranks=ranks,
                 env={"MPIMGR_CHECK": check}, timeout=300)
    assert output.stdout.count("passed") == ranks and output.stderr == ""


def test_an_uncaught_exception_on_one_rank_ends_the_job():
    result = program("if world.rank == 1: raise KeyError('lost')\nworld.barrier()", status=None)
    assert result.returncode != 0 and "KeyError: 'lost'" in result.stderr


def test_a_failing_exit_on_one_rank_ends_the_job():
    result = program("if world.rank == 1: sys.exit('no input')\nworld.barrier()", status=None)
    assert result.returncode != 0 and "no input" in result.stderr


@pytest.mark.parametrize("before, leaving, waiting", [
    ("", "sys.exit(0)", "world.allreduce(1)"),
    ("part = world.split(world.rank // 2)", "sys.exit()", "part.barrier()"),
    ("grid = mpimgr.Domain(world, [9])", "raise SystemExit", "while True: grid.halo(grid.zeros())"),
])
def test_a_plain_exit_ends_the_job_if_a_rank_waits_for_it(before, leaving, waiting):
    result = program(f"{before}\nif world.rank == 1: print('last words'); {leaving}\n{waiting}", status=None)
    assert result.returncode != 0 and "last words" in result.stdout and "rank 1 has exited" in result.stderr


def test_a_rank_that_nobody_waits_for_may_exit_early():
    result = program("""
workers = world.split(None if world.rank == 0 else 0)
if workers is None: sys.exit(0)
if world.rank == 2: time.sleep(1); world.send(5, 1)
total = workers.allreduce(world.recv(2) if world.rank == 1 else 1)
print(f'total {total};', end='')
sys.exit(0)
""")
    assert result.stdout == "total 6;" * 2 and result.stderr == ""


def test_a_failing_exit_on_all_ranks_keeps_its_status():
    program("sys.exit(3)", ranks=2, status=3)


@pytest.mark.parametrize("leaving", ["raise SystemExit(2)", "exit_as_imported(2)"])
def test_any_failing_exit_ends_a_job_whose_other_rank_is_in_a_receive(leaving):
    result = run(sys.executable, "-c", f"from sys import exit as exit_as_imported\n{PRELUDE}"
                 f"assert sys.exit is exit_as_imported\nif world.rank == 1: {leaving}\nworld.recv(1)",
                 ranks=2, timeout=60, status=None)
    assert result.returncode != 0 and "rank 1 is exiting" in result.stderr and "Traceback" not in result.stderr


# The program starts MPI itself, as it would by importing mpi4py.
AS_A_GUEST = """import atexit, sys, threading, mpimgr
from mpimgr._runtime import call
call('init', mpimgr._declarations.InitOptions(thread_level=4))
world = mpimgr.Comm.world()
"""


@pytest.mark.parametrize("start", [PRELUDE, AS_A_GUEST], ids=["owner", "guest"])
def test_a_threads_exit_and_an_expected_failure_under_pytest_are_no_failures(start, tmp_path):
    (tmp_path / "test_it.py").write_text(f"""{start}import pytest
def test_exit():
    threading.excepthook = threading.__excepthook__
    thread = threading.Thread(target=sys.exit, args=[1])
    thread.start()
    thread.join()
@pytest.mark.xfail
def test_last():
    assert world.allreduce(1) == 0
""")
    result = run(sys.executable, "-m", "pytest", "-qs", "--color=no", "-p", "no:cacheprovider", ranks=1, cwd=tmp_path)
    assert "1 passed, 1 xfailed" in result.stdout and result.stderr == ""


@pytest.mark.parametrize("leaving, status", [("sys.exit(3)", 3), ("raise KeyError", 1)])
def test_a_failure_ends_a_job_that_the_host_started_with_its_status(leaving, status):
    run(sys.executable, "-c", f"{AS_A_GUEST}if world.rank == 1: {leaving}\nworld.recv(1)", ranks=2, timeout=60,
        status=status)


def test_other_threads_run_while_a_call_waits_and_a_forked_worker_reads_a_file(tmp_path):
    result = run(sys.executable, "-c", f"""{PRELUDE}import multiprocessing
threading.Timer(0.05, world.send, ['sent', 0]).start()
print(world.recv())
mpimgr.write_matrix('a.mtx', mpimgr.generate('stencil', 24))
entries = mpimgr.read_matrix('a.mtx').nnz
with multiprocessing.get_context('fork').Pool(1) as pool:
    print(pool.apply_async(mpimgr.read_matrix, ['a.mtx']).get(30).nnz == entries)
""", ranks=1, cwd=tmp_path, env={"OMP_NUM_THREADS": "2"})
    assert result.stdout.split() == ["sent", "True"]


def test_ranks_may_end_at_different_times_and_use_everything_to_the_last():
    result = program("""
class Late:
    def __init__(self): self.values, self.comm, self.me = world.allgather([1] * 100000), world.split(0), self
    def __del__(self, write=os.write): write(1, b'sum %d;' % sum(self.values.tolist()))
late = Late()
atexit.register(lambda: print('ranks %d;' % world.allreduce(1), end=''))
try: sys.exit(1)
except SystemExit as caught: assert caught.code == 1
time.sleep(2.5 * world.rank)
sys.exit(0)
""", ranks=2)
    assert result.stdout.count("sum 200000;") == 2 and result.stdout.count("ranks 2;") == 2
    assert result.stderr == ""


def test_abort_gives_the_job_its_status():
    program("if world.rank == 1: world.abort(7)\nworld.barrier()", ranks=2, status=7)


@pytest.mark.parametrize("form", ["csr", "csc", "coo"])
@pytest.mark.parametrize("dtype", [np.float32, np.complex128, np.int16])
def test_blocks_are_the_matrixs_slices_and_outlive_their_grid(form, dtype):
    dense = (np.arange(63).reshape(9, 7) % 4).astype(dtype)
    dense[:2] = 0
    rows, cols = Partition.from_sizes([2, 0, 7]), Partition.from_owners([1, 0, 1, 1, 0, 0, 1], 2)
    blocks = Blocks(scipy.sparse.coo_array(dense).asformat(form), rows, cols)
    taken = {position: blocks[position] for position in np.ndindex(blocks.shape)}
    assert np.shares_memory(taken[2, 1].data, blocks[2, 1].data)
    del blocks
    gc.collect()
    for (i, j), block in taken.items():
        wanted = dense[[slice(0, 2), slice(0, 0), slice(2, 9)][i]][:, [[1, 4, 5], [0, 2, 3, 6]][j]]
        np.testing.assert_array_equal(block.toarray(), wanted)
    assert len(taken) == 6 and cols.indices(0).tolist() == [1, 4, 5] and not _runtime.mpi_is_running()


def test_a_generated_matrix_is_planned_measured_and_kept_in_a_file(tmp_path):
    matrix = mpimgr.generate("stencil", 2)
    np.testing.assert_array_equal(matrix.toarray(), 27 * np.eye(8) - 1)
    rows, cols, grid_cols = Partition.plan(matrix, 3)
    quality = rows.measure(matrix, cols, grid_cols)
    assert quality["volume"] == 5 + 5 + 6 and quality["loads"].tolist() == [24, 24, 16]
    assert [found.tolist() for found in rows.locate([7, 3])] == [[2, 1], [1, 0]]
    mpimgr.write_matrix(tmp_path / "a.mtx", matrix * 1j)
    np.testing.assert_array_equal(mpimgr.read_matrix(tmp_path / "a.mtx").toarray(), matrix.toarray() * 1j)


def test_an_error_can_be_sent_to_another_rank():
    report = mpimgr.Convergence(2, 0.5, 3, mpimgr.Method.CG, mpimgr.Preconditioner.NONE)
    error = pickle.loads(pickle.dumps(mpimgr.ConvergenceError("slow", np.ones(1), report)))
    assert (str(error), error.status, error.x, error.convergence) == ("slow", mpimgr.Status.CONVERGENCE, [1], report)


def test_a_csr_matrix_is_borrowed():
    matrix = scipy.sparse.csr_array(np.eye(3))
    assert _runtime.query("csr_arrays", _sparse.from_scipy(matrix)) == [
        array.ctypes.data for array in (matrix.indptr, matrix.indices, matrix.data)]


def spoilt(**arrays):
    matrix = scipy.sparse.csr_array(np.eye(3))
    vars(matrix).update({name: np.array(values) for name, values in arrays.items()})
    return Blocks(matrix, Partition.uniform(3, 2), Partition.uniform(3, 2))


@pytest.mark.parametrize("call, message", [
    (lambda: spoilt(indices=[0, 12, 2]), r"columns\[1\] is 12"),
    (lambda: spoilt(indptr=[0, 3]), "indptr has 2 elements"),
    (lambda: spoilt(data=[1.0]), "offsets"),
    (lambda: spoilt()[2, 0], "is 2"),
    (lambda: Partition.uniform(10, 2**32 + 2), "out of range"),
    (lambda: Partition.from_owners([2**32], 2), "32 bits"),
    (lambda: Partition.from_sizes([1.5]), "float64 cannot be taken as int64"),
])
def test_bad_input_is_an_error_that_names_the_cause(call, message):
    with pytest.raises(mpimgr.Error, match=message) as caught:
        call()
    assert caught.value.status == mpimgr.Status.ARGUMENT
