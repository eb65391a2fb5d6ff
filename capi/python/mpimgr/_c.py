"""The part of the C interface that this package uses. A test compares all of it with the headers."""
import os
from ctypes import CDLL, POINTER, Structure, c_char_p, c_double, c_int32, c_int64, c_void_p
from enum import IntEnum
from typing import Any

from ._location import LIBRARY


class Status(IntEnum):
    """Why a call failed: the MPIMGR_ERR_ constants."""
    ARGUMENT = 1
    HANDLE = 2
    MISMATCH = 3
    TIMEOUT = 4
    MEMORY = 5
    MPI = 6
    STATE = 7
    IO = 8
    FORMAT = 9
    TRUNCATED = 10
    UNSUPPORTED = 11
    INTERNAL = 12


class Op(IntEnum):
    """How a reduction combines values."""
    SUM = 101
    PROD = 102
    MIN = 103
    MAX = 104
    LAND = 105
    LOR = 106
    LXOR = 107
    BAND = 108
    BOR = 109
    BXOR = 110


class Strategy(IntEnum):
    """How a matrix is spread: the MPIMGR_PARTITION_ constants."""
    ROWS = 0
    ENTRIES = 1
    GRAPH = 2
    GRID = 3


class Operation(IntEnum):
    """What a multiply applies."""
    PLAIN = 0
    TRANSPOSE = 1
    ADJOINT = 2


class Side(IntEnum):
    """Which index a vector follows: that of y, or that of x, in y = A x."""
    ROWS = 0
    COLS = 1


class Constant(IntEnum):
    NO_COLOR = -1
    THREAD_MULTIPLE = 4


class Type(IntEnum):
    BOOL = 18
    INT8 = 2
    INT16 = 3
    INT32 = 4
    INT64 = 5
    UINT8 = 6
    UINT16 = 7
    UINT32 = 8
    UINT64 = 9
    FLOAT32 = 10
    FLOAT64 = 11
    LONG_DOUBLE = 14
    COMPLEX64 = 12
    COMPLEX128 = 13
    COMPLEX_LONG_DOUBLE = 15


class Error(Exception):
    """A failed call. Its text names the cause, and `status` the kind."""

    def __init__(self, message: str, status: int = Status.ARGUMENT) -> None:
        super().__init__(message)
        self.status = Status(status)


class InitOptions(Structure):
    _fields_ = [("size", c_int64), ("argc", c_void_p), ("argv", c_void_p), ("profile", c_char_p),
                ("timeout", c_double), ("check", c_int32), ("thread_level", c_int32)]


class LibraryInfo(Structure):
    _fields_ = [("size", c_int64), ("version", c_char_p), ("mpi_vendor", c_char_p), ("mpi_version", c_char_p),
                ("mpi_standard", c_char_p), ("simd", c_char_p), ("features", c_char_p), ("threads", c_int32),
                ("thread_level", c_int32)]


class MatrixOptions(Structure):
    _fields_ = [("size", c_int64), ("rows", c_void_p), ("cols", c_void_p), ("strategy", c_int32),
                ("reproducible", c_int32)]


class MatrixInfo(Structure):
    _fields_ = [("size", c_int64), ("rows", c_int64), ("cols", c_int64), ("entries", c_int64),
                ("local_rows", c_int64), ("local_cols", c_int64), ("local_entries", c_int64),
                ("halo", c_int64), ("volume", c_int64), ("bytes", c_int64), ("imbalance", c_double),
                ("format", c_char_p), ("neighbours", c_int32), ("value_type", c_int32)]


class FileInfo(Structure):
    _fields_ = [("size", c_int64), ("rows", c_int64), ("cols", c_int64), ("entries", c_int64),
                ("field", c_int32), ("symmetry", c_int32), ("dense", c_int32), ("value_type", c_int32)]


ptr, i32, i64, text = c_void_p, c_int32, c_int64, c_char_p
ptr_out, i32_out, i64_out = POINTER(ptr), POINTER(i32), POINTER(i64)

# The arguments of mpimgr_NAME. Each returns a status.
SIGNATURES: dict[str, list[Any]] = {
    "abandon": [],
    "abort": [ptr, i32],
    "agree": [ptr, i32, text],
    "allgather": [ptr, ptr, ptr, i64, i32],
    "allgatherv_alloc": [ptr, ptr, i64, i32, ptr, ptr, ptr_out],
    "allreduce": [ptr, ptr, ptr, i64, i32, i32],
    "alltoall": [ptr, ptr, ptr, i64, i32],
    "barrier": [ptr],
    "bcast": [ptr, ptr, i64, i32, i32],
    "blocks_free": [ptr_out],
    "blocks_get": [ptr, i32, i32, ptr_out],
    "buffer_data": [ptr, ptr_out, i64_out],
    "buffer_free": [ptr_out],
    "comm_free": [ptr_out],
    "comm_from_native": [i32, ptr_out],
    "comm_rank": [ptr, i32_out],
    "comm_size": [ptr, i32_out],
    "comm_split": [ptr, i32, i32, ptr_out],
    "comm_world": [ptr_out],
    "csr_arrays": [ptr, ptr_out, ptr_out, ptr_out],
    "csr_format": [ptr, i32_out, i32_out, i32_out],
    "csr_free": [ptr_out],
    "csr_shape": [ptr, i64_out, i64_out, i64_out],
    "csr_split": [ptr, ptr, ptr, ptr_out],
    "csr_wrap": [i64, i64, i64, ptr, ptr, ptr, i32, i32, i32, ptr_out],
    "exact_allreduce": [ptr, ptr, ptr, i64, i32],
    "exact_dot": [ptr, ptr, ptr, i64, i32, ptr],
    "exact_sum": [ptr, ptr, i64, i32, ptr],
    "exscan": [ptr, ptr, ptr, i64, i32, i32],
    "file_get_info": [text, POINTER(FileInfo)],
    "finalize": [],
    "gatherv_alloc": [ptr, ptr, i64, i32, i32, ptr, ptr, ptr_out],
    "get_library_info": [POINTER(LibraryInfo)],
    "init": [POINTER(InitOptions)],
    "matrix_apply": [ptr, i32, i64, ptr, ptr, ptr, ptr],
    "matrix_diagonal": [ptr, ptr],
    "matrix_dot": [ptr, i32, ptr, ptr, ptr],
    "matrix_free": [ptr_out],
    "matrix_from_rows": [ptr, ptr, POINTER(MatrixOptions), ptr_out],
    "matrix_gather": [ptr, i32, i32, i32, ptr_out],
    "matrix_gather_vector": [ptr, i32, ptr, ptr, i32],
    "matrix_get_info": [ptr, POINTER(MatrixInfo)],
    "matrix_load": [ptr, text, i32, POINTER(MatrixOptions), ptr, ptr_out],
    "matrix_norm": [ptr, i32, ptr, POINTER(c_double)],
    "matrix_owned": [ptr, i32, i32, ptr],
    "matrix_scatter": [ptr, ptr, i32, POINTER(MatrixOptions), ptr_out],
    "matrix_scatter_vector": [ptr, i32, ptr, ptr, i32],
    "matrix_write": [ptr, text],
    "partition_free": [ptr_out],
    "partition_from_owners": [ptr, i64, i32, ptr_out],
    "partition_from_sizes": [ptr, i32, ptr_out],
    "partition_indices": [ptr, i32, i32, ptr],
    "partition_part": [ptr, i32, i64_out, i64_out],
    "partition_shape": [ptr, i64_out, i32_out, i32_out],
    "partition_uniform": [i64, i32, ptr_out],
    "reduce": [ptr, ptr, ptr, i64, i32, i32, i32],
    "refuse": [ptr, i32, i32, text],
    "scan": [ptr, ptr, ptr, i64, i32, i32],
    "scatter_pieces_alloc": [ptr, ptr, ptr, i32, i32, ptr, ptr_out],
}

library = CDLL(os.environ.get("MPIMGR_LIBRARY", LIBRARY))
library.mpimgr_last_error.restype = text
functions = {name: library["mpimgr_" + name] for name in SIGNATURES}
for _name, _function in functions.items():
    _function.argtypes, _function.restype = SIGNATURES[_name], i32
