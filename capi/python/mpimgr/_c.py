"""The library's groups of constants, and its errors."""
from enum import IntEnum

from . import _declarations as c


class Status(IntEnum):
    """Why a call failed: the MPIMGR_ERR_ constants."""
    ARGUMENT = c.ERR_ARGUMENT
    HANDLE = c.ERR_HANDLE
    MISMATCH = c.ERR_MISMATCH
    TIMEOUT = c.ERR_TIMEOUT
    MEMORY = c.ERR_MEMORY
    MPI = c.ERR_MPI
    STATE = c.ERR_STATE
    IO = c.ERR_IO
    FORMAT = c.ERR_FORMAT
    TRUNCATED = c.ERR_TRUNCATED
    UNSUPPORTED = c.ERR_UNSUPPORTED
    INTERNAL = c.ERR_INTERNAL
    CONVERGENCE = c.ERR_CONVERGENCE
    CALLBACK = c.ERR_CALLBACK


class Op(IntEnum):
    """How a reduction combines values. A name in lower case, such as "max", will do too."""
    SUM = c.SUM
    PROD = c.PROD
    MIN = c.MIN
    MAX = c.MAX
    LAND = c.LAND
    LOR = c.LOR
    LXOR = c.LXOR
    BAND = c.BAND
    BOR = c.BOR
    BXOR = c.BXOR


class Strategy(IntEnum):
    """How a matrix is spread: the MPIMGR_PARTITION_ constants."""
    ROWS = c.PARTITION_ROWS
    ENTRIES = c.PARTITION_ENTRIES
    GRAPH = c.PARTITION_GRAPH
    GRID = c.PARTITION_GRID
    PARALLEL_GRAPH = c.PARTITION_PARALLEL_GRAPH


class Operation(IntEnum):
    """What a multiply applies."""
    PLAIN = c.PLAIN
    TRANSPOSE = c.TRANSPOSE
    ADJOINT = c.ADJOINT


class Side(IntEnum):
    """Which index a vector follows: that of y, or that of x, in y = A x."""
    ROWS = c.ROWS
    COLS = c.COLS


class Relation(IntEnum):
    """How two communicators compare: the MPIMGR_COMM_ constants."""
    IDENTICAL = c.COMM_IDENTICAL
    CONGRUENT = c.COMM_CONGRUENT
    SIMILAR = c.COMM_SIMILAR
    UNEQUAL = c.COMM_UNEQUAL


class Type(IntEnum):
    """The types that NumPy has too."""
    BOOL = c.BOOL
    INT8 = c.INT8
    INT16 = c.INT16
    INT32 = c.INT32
    INT64 = c.INT64
    UINT8 = c.UINT8
    UINT16 = c.UINT16
    UINT32 = c.UINT32
    UINT64 = c.UINT64
    FLOAT32 = c.FLOAT32
    FLOAT64 = c.FLOAT64
    LONG_DOUBLE = c.LONG_DOUBLE
    COMPLEX64 = c.COMPLEX64
    COMPLEX128 = c.COMPLEX128
    COMPLEX_LONG_DOUBLE = c.COMPLEX_LONG_DOUBLE


class Error(Exception):
    """A failed call. Its text names the cause, and `status` the kind."""

    __module__ = "mpimgr"  # For tracebacks.

    def __init__(self, message: str, status: int = Status.ARGUMENT) -> None:
        super().__init__(message)
        self.status = Status(status)
