"""Collectives on NumPy arrays, exact sums, block splitting and a distributed sparse matrix, over MPI.

MPI starts with the first communicator and ends with the interpreter. Objects free themselves, in any order.
"""
from ._c import Error, Op, Operation, Side, Status, Strategy
from ._comm import Comm
from ._matrix import Matrix
from ._sparse import Blocks, Partition

__all__ = ["Blocks", "Comm", "Error", "Matrix", "Op", "Operation", "Partition", "Side", "Status", "Strategy"]
