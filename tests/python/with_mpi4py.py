"""with_mpi4py.py WAY: mpi4py starts and ends MPI, and a communicator goes both ways. WAY is how the job ends."""
import sys

import mpimgr
import scipy.sparse
from mpi4py import MPI

rank = MPI.COMM_WORLD.rank
native = MPI.COMM_WORLD.Split(rank % 2, -rank)
comm = mpimgr.Comm.from_mpi4py(native)
members = native.allgather(rank)
native.Free()
assert comm.allgather(rank).tolist() == members
back = comm.to_mpi4py()
assert back.allgather(rank) == members
back.Free()
matrix = mpimgr.Matrix.scatter(comm, 2 * scipy.sparse.identity(comm.size))
assert (matrix @ [rank]).tolist() == [2 * rank]
try:
    mpimgr.Comm.from_mpi4py(MPI.COMM_NULL)
    raise AssertionError("a null communicator was taken")
except mpimgr.Error as error:
    assert error.status == mpimgr.Status.ARGUMENT
if sys.argv[1:] == ["fail"] and rank == 1:
    raise KeyError("lost")
if sys.argv[1:] == ["exit"] and rank == 1:
    sys.exit("KeyError: 'lost'")
if sys.argv[1:] == ["status"] and rank == 1:
    sys.exit(3)
if sys.argv[1:] == ["leave"]:
    if rank == 2:
        sys.exit(0)
    comm.barrier()
MPI.COMM_WORLD.Barrier()
print("passed")
if sys.argv[1:] == ["finalize"] and rank == 2:
    MPI.Finalize()
