"""Collectives on NumPy arrays, exact sums, block splitting and a distributed sparse matrix, over MPI.

MPI starts with the first communicator and ends with the interpreter. Objects free themselves, in any order.
"""
from ._assembler import Assembler
from ._c import Error, Op, Operation, Relation, Side, Status, Strategy
from ._checkpoint import count_points, load_points, save_mesh, save_points
from ._comm import Comm
from ._convergence import Convergence, ConvergenceError, Method, Preconditioner
from ._declarations import ANY_SOURCE, ANY_TAG, NO_RANK
from ._domain import Domain
from ._exchange import Exchange
from ._files import convert_file, file_info, read_array, write_array, write_file
from ._grid_matrices import StencilMatrix
from ._library import __version__, library_info, timer
from ._matrix import Matrix
from ._messages import Envelope
from ._migration import Migration, balance_points, migrate
from ._owners import find_owners, partition_from_coordinates, partition_from_indices
from ._requests import Request
from ._solver import Solver
from ._paulis import PauliSum
from ._sparse import Blocks, Partition, generate, read_matrix, write_matrix
from ._spectral import Eigenpairs

# A line for each of the imports above.
__all__ = [
    "Assembler",
    "Error", "Op", "Operation", "Relation", "Side", "Status", "Strategy",
    "count_points", "load_points", "save_mesh", "save_points",
    "Comm",
    "Convergence", "ConvergenceError", "Method", "Preconditioner",
    "ANY_SOURCE", "ANY_TAG", "NO_RANK",
    "Domain",
    "Exchange",
    "convert_file", "file_info", "read_array", "write_array", "write_file",
    "StencilMatrix",
    "__version__", "library_info", "timer",
    "Matrix",
    "Envelope",
    "Migration", "balance_points", "migrate",
    "find_owners", "partition_from_coordinates", "partition_from_indices",
    "Request",
    "Solver",
    "PauliSum",
    "Blocks", "Partition", "generate", "read_matrix", "write_matrix",
    "Eigenpairs",
]
