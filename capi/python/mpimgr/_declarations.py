"""The C interface, for ctypes. Do not edit it: `python3 capi/generate` makes it from the headers."""
from ctypes import CFUNCTYPE, POINTER, Structure, c_char_p, c_double, c_int32, c_int64, c_uint64, c_void_p, sizeof
from typing import Any

ptr, text, i32, i64, u64, f64 = c_void_p, c_char_p, c_int32, c_int64, c_uint64, c_double


class Struct(Structure):
    """It sets its own size. The other fields are given by name, and are zero by default."""

    def __init__(self, **fields: Any) -> None:
        super().__init__(sizeof(self), **fields)


# c/binding.h
BINDING_NONE = 0
BINDING_PYTHON = 1
BINDING_CPP = 2

# c/builtins.h
BYTE = 1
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
COMPLEX64 = 12
COMPLEX128 = 13
LONG_DOUBLE = 14
COMPLEX_LONG_DOUBLE = 15
CHAR = 16
WCHAR = 17
BOOL = 18
LOGICAL = 19
SIGNED_CHAR = 2
SHORT = 3
INT = 4
LONG = 5
LONG_LONG = 5
UNSIGNED_CHAR = 6
UNSIGNED_SHORT = 7
UNSIGNED = 8
UNSIGNED_LONG = 9
UNSIGNED_LONG_LONG = 9
SIZE_T = 9
FLOAT = 10
DOUBLE = 11
LOC = 32
INT8_LOC = 34
INT16_LOC = 35
INT32_LOC = 36
INT64_LOC = 37
UINT8_LOC = 38
UINT16_LOC = 39
UINT32_LOC = 40
UINT64_LOC = 41
FLOAT32_LOC = 42
FLOAT64_LOC = 43
LONG_DOUBLE_LOC = 46
CHAR_LOC = 48
WCHAR_LOC = 49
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
MINLOC = 111
MAXLOC = 112
REPLACE = 113

# c/comm.h
NO_RANK = -2
NO_COLOR = -1
COMM_IDENTICAL = 1
COMM_CONGRUENT = 2
COMM_SIMILAR = 3
COMM_UNEQUAL = 4

# c/domain.h
MAX_DIMENSIONS = 8

# c/file.h
FORMAT_MATRIX_MARKET = 0
FORMAT_PETSC = 1
FORMAT_NPZ = 2
FORMAT_NPY = 3
FORMAT_TABLE = 4
FIELD_REAL = 0
FIELD_COMPLEX = 1
FIELD_INTEGER = 2
FIELD_PATTERN = 3
SYMMETRY_GENERAL = 0
SYMMETRY_SYMMETRIC = 1
SYMMETRY_SKEW = 2
SYMMETRY_HERMITIAN = 3

# c/init.h
THREAD_SINGLE = 1
THREAD_FUNNELED = 2
THREAD_SERIALIZED = 3
THREAD_MULTIPLE = 4
ABI_MPICH = 1
ABI_OPEN_MPI = 2
ABI_OTHER = 3
ABI_STANDARD = 4

# c/matrix.h
PLAIN = 0
TRANSPOSE = 1
ADJOINT = 2
ROWS = 0
COLS = 1

# c/message.h
ANY_SOURCE = -1
ANY_TAG = -1

# c/partition.h
MAX_PARTS = 67108864
PARTITION_ROWS = 0
PARTITION_ENTRIES = 1
PARTITION_GRAPH = 2
PARTITION_GRID = 3
PARTITION_PARALLEL_GRAPH = 4

# c/solver.h
METHOD_CG = 1
METHOD_MINRES = 2
METHOD_GMRES = 3
METHOD_BICGSTAB = 4
PRECONDITIONER_NONE = 1
PRECONDITIONER_JACOBI = 2
PRECONDITIONER_ILU = 3
PRECONDITIONER_FUNCTION = 4

# c/status.h
OK = 0
ERR_ARGUMENT = 1
ERR_HANDLE = 2
ERR_MISMATCH = 3
ERR_TIMEOUT = 4
ERR_MEMORY = 5
ERR_MPI = 6
ERR_STATE = 7
ERR_IO = 8
ERR_FORMAT = 9
ERR_TRUNCATED = 10
ERR_UNSUPPORTED = 11
ERR_INTERNAL = 12
ERR_CONVERGENCE = 13
ERR_CALLBACK = 14

# c/version.h
VERSION_MAJOR = 1
VERSION_MINOR = 2
VERSION_PATCH = 0


class Allocator(Struct):
    """mpimgr_allocator"""


class DomainOptions(Struct):
    """mpimgr_domain_options"""


class FileInfo(Struct):
    """mpimgr_file_info"""


class ReadOptions(Struct):
    """mpimgr_read_options"""


class FunctionOptions(Struct):
    """mpimgr_function_options"""


class InitOptions(Struct):
    """mpimgr_init_options"""


class LibraryInfo(Struct):
    """mpimgr_library_info"""


class MatrixOptions(Struct):
    """mpimgr_matrix_options"""


class MatrixInfo(Struct):
    """mpimgr_matrix_info"""


class Convergence(Struct):
    """mpimgr_convergence"""


class Envelope(Struct):
    """mpimgr_envelope"""


class OpOptions(Struct):
    """mpimgr_op_options"""


class PartitionQuality(Struct):
    """mpimgr_partition_quality"""


class SolverOptions(Struct):
    """mpimgr_solver_options"""


class SolverInfo(Struct):
    """mpimgr_solver_info"""


class LevelInfo(Struct):
    """mpimgr_level_info"""


class EigenOptions(Struct):
    """mpimgr_eigen_options"""


class ExponentialOptions(Struct):
    """mpimgr_exponential_options"""


AllocateFunction = CFUNCTYPE(i32, i64, POINTER(ptr), ptr)
ProgressFunction = CFUNCTYPE(None, i64, i64, ptr)
ApplyFunction = CFUNCTYPE(i32, ptr, ptr, ptr)
ReleaseFunction = CFUNCTYPE(None, ptr)
OpFunction = CFUNCTYPE(None, ptr, ptr, i64, i32, ptr)
OpRelease = CFUNCTYPE(None, ptr)
MonitorFunction = CFUNCTYPE(i32, i64, f64, ptr)

Allocator._fields_ = [
    ("size", i64),
    ("allocate", AllocateFunction),
    ("context", ptr),
]

DomainOptions._fields_ = [
    ("size", i64),
    ("halo", i32),
    ("periodic", ptr),
    ("corners", i32),
    ("column_major", i32),
    ("halos", ptr),
    ("ranks", ptr),
    ("slabs", ptr),
]

FileInfo._fields_ = [
    ("size", i64),
    ("rows", i64),
    ("cols", i64),
    ("entries", i64),
    ("field", i32),
    ("symmetry", i32),
    ("dense", i32),
    ("value_type", i32),
    ("format", i32),
    ("vectors", i32),
]

ReadOptions._fields_ = [
    ("size", i64),
    ("progress", ProgressFunction),
    ("progress_context", ptr),
    ("file_type", i32),
    ("object", i32),
]

FunctionOptions._fields_ = [
    ("size", i64),
    ("diagonal", ptr),
    ("release", ReleaseFunction),
    ("hermitian", i32),
    ("reproducible", i32),
]

InitOptions._fields_ = [
    ("size", i64),
    ("argc", ptr),
    ("argv", ptr),
    ("profile", text),
    ("timeout", f64),
    ("check", i32),
    ("thread_level", i32),
    ("warn_srun", i32),
]

LibraryInfo._fields_ = [
    ("size", i64),
    ("version", text),
    ("mpi_vendor", text),
    ("mpi_version", text),
    ("mpi_standard", text),
    ("simd", text),
    ("features", text),
    ("threads", i32),
    ("thread_level", i32),
    ("memory", i64),
]

MatrixOptions._fields_ = [
    ("size", i64),
    ("rows", ptr),
    ("cols", ptr),
    ("strategy", i32),
    ("reproducible", i32),
    ("block_size", i32),
    ("refillable", i32),
]

MatrixInfo._fields_ = [
    ("size", i64),
    ("rows", i64),
    ("cols", i64),
    ("entries", i64),
    ("local_rows", i64),
    ("local_cols", i64),
    ("local_entries", i64),
    ("halo", i64),
    ("volume", i64),
    ("bytes", i64),
    ("imbalance", f64),
    ("format", text),
    ("neighbours", i32),
    ("value_type", i32),
]

Convergence._fields_ = [
    ("size", i64),
    ("iterations", i64),
    ("residual", f64),
    ("multiplies", i64),
    ("method", i32),
    ("preconditioner", i32),
]

Envelope._fields_ = [
    ("size", i64),
    ("count", i64),
    ("source", i32),
    ("tag", i32),
]

OpOptions._fields_ = [
    ("size", i64),
    ("name", text),
    ("identity", ptr),
    ("release", OpRelease),
    ("type", i32),
    ("commutative", i32),
]

PartitionQuality._fields_ = [
    ("size", i64),
    ("entries", i64),
    ("volume", i64),
    ("largest_halo", i64),
    ("most_neighbours", i64),
    ("imbalance", f64),
]

SolverOptions._fields_ = [
    ("size", i64),
    ("method", i32),
    ("preconditioner", i32),
    ("tolerance", f64),
    ("max_iterations", i64),
    ("restart", i64),
    ("precondition", ApplyFunction),
    ("precondition_context", ptr),
    ("monitor", MonitorFunction),
    ("monitor_context", ptr),
    ("full_precision", i32),
    ("absolute_tolerance", f64),
    ("reduction", f64),
]

SolverInfo._fields_ = [
    ("size", i64),
    ("description", text),
    ("bytes", i64),
    ("levels", i32),
]

LevelInfo._fields_ = [
    ("size", i64),
    ("rows", i64),
    ("entries", i64),
    ("ranks", i32),
    ("neighbours", i32),
]

EigenOptions._fields_ = [
    ("size", i64),
    ("highest", i32),
    ("tolerance", f64),
    ("max_iterations", i64),
    ("work_vectors", i64),
]

ExponentialOptions._fields_ = [
    ("size", i64),
    ("tolerance", f64),
    ("max_iterations", i64),
    ("work_vectors", i64),
]

# The arguments of each mpimgr_NAME that returns a status.
SIGNATURES: dict[str, list[Any]] = {
    # c/allocating.h
    "recv_alloc": [ptr, i32, i32, i32, POINTER(Envelope), POINTER(Allocator), POINTER(ptr)],
    "sendrecv_alloc": [ptr, ptr, i64, i32, i32, i32, i32, i32, POINTER(Envelope), POINTER(Allocator), POINTER(ptr)],
    "bcast_alloc": [ptr, ptr, i64, i32, i32, POINTER(Allocator), POINTER(ptr)],
    "scatter_alloc": [ptr, ptr, i64, i32, i32, POINTER(Allocator), POINTER(ptr)],
    "scatterv_alloc": [ptr, ptr, ptr, ptr, i32, i32, POINTER(Allocator), POINTER(ptr)],
    "scatter_pieces_alloc": [ptr, ptr, ptr, i32, i32, POINTER(Allocator), POINTER(ptr)],
    "gatherv_alloc": [ptr, ptr, i64, i32, i32, ptr, POINTER(Allocator), POINTER(ptr)],
    "allgatherv_alloc": [ptr, ptr, i64, i32, ptr, POINTER(Allocator), POINTER(ptr)],
    "alltoallv_alloc": [ptr, ptr, ptr, ptr, i32, ptr, POINTER(Allocator), POINTER(ptr)],
    "sparse_exchange": [ptr, i64, ptr, ptr, ptr, i32, POINTER(ptr), POINTER(ptr), POINTER(Allocator), POINTER(ptr)],
    "concatenate": [ptr, ptr, i64, POINTER(ptr)],
    # c/array.h
    "array_write": [ptr, text, ptr, i64, i32, text],
    "array_count": [ptr, text, i32, POINTER(i64)],
    "array_read": [ptr, text, ptr, i64, i32],
    # c/binding.h
    "set_binding": [i32],
    "comm_binding": [ptr, POINTER(i32)],
    # c/blocks.h
    "csr_split": [ptr, ptr, ptr, POINTER(ptr)],
    "blocks_create": [ptr, ptr, i32, i32, i32, POINTER(ptr)],
    "blocks_free": [POINTER(ptr)],
    "blocks_shape": [ptr, POINTER(i32), POINTER(i32)],
    "blocks_get": [ptr, i32, i32, POINTER(ptr)],
    "blocks_join": [ptr, POINTER(ptr)],
    "blocks_scatter_row": [ptr, ptr, i32, i32, POINTER(ptr)],
    "blocks_scatter_col": [ptr, ptr, i32, i32, POINTER(ptr)],
    "blocks_scatter_grid": [ptr, ptr, i32, POINTER(ptr)],
    "blocks_gather_row": [ptr, ptr, i32, i32, ptr],
    "blocks_gather_col": [ptr, ptr, i32, i32, ptr],
    "blocks_gather_grid": [ptr, ptr, i32, ptr],
    # c/buffer.h
    "buffer_data": [ptr, POINTER(ptr), POINTER(i64)],
    "buffer_free": [POINTER(ptr)],
    # c/collective.h
    "barrier": [ptr],
    "bcast": [ptr, ptr, i64, i32, i32],
    "reduce": [ptr, ptr, ptr, i64, i32, i32, i32],
    "allreduce": [ptr, ptr, ptr, i64, i32, i32],
    "scan": [ptr, ptr, ptr, i64, i32, i32],
    "exscan": [ptr, ptr, ptr, i64, i32, i32],
    "reduce_scatter": [ptr, ptr, ptr, i64, i32, i32],
    "reduce_scatterv": [ptr, ptr, ptr, ptr, i32, i32],
    "gather": [ptr, ptr, ptr, i64, i32, i32],
    "scatter": [ptr, ptr, ptr, i64, i32, i32],
    "allgather": [ptr, ptr, ptr, i64, i32],
    "alltoall": [ptr, ptr, ptr, i64, i32],
    "gatherv": [ptr, ptr, i64, ptr, ptr, ptr, i32, i32],
    "scatterv": [ptr, ptr, ptr, ptr, ptr, i64, i32, i32],
    "allgatherv": [ptr, ptr, i64, ptr, ptr, ptr, i32],
    "alltoallv": [ptr, ptr, ptr, ptr, ptr, ptr, ptr, i32],
    "agree": [ptr, i32, text],
    "agree_for": [ptr, text, i32, text],
    "refuse": [ptr, i32, i32, text],
    "same_on_all_ranks": [ptr, ptr, i64, i32, POINTER(i32)],
    # c/comm.h
    "comm_world": [POINTER(ptr)],
    "comm_self": [POINTER(ptr)],
    "comm_from_native": [i32, POINTER(ptr)],
    "comm_native": [ptr, POINTER(i32)],
    "comm_dup": [ptr, POINTER(ptr)],
    "comm_split": [ptr, i32, i32, POINTER(ptr)],
    "comm_split_by_node": [ptr, POINTER(ptr)],
    "comm_subgroup": [ptr, ptr, i32, POINTER(ptr)],
    "comm_cartesian": [ptr, i32, ptr, ptr, POINTER(ptr)],
    "comm_grid_dimensions": [ptr, POINTER(i32)],
    "comm_grid_shape": [ptr, i32, ptr, ptr],
    "comm_grid_coordinates": [ptr, i32, i32, ptr],
    "comm_grid_rank": [ptr, i32, ptr, POINTER(i32)],
    "comm_grid_shift": [ptr, i32, i32, POINTER(i32), POINTER(i32)],
    "comm_compare": [ptr, ptr, POINTER(i32)],
    "comm_rank": [ptr, POINTER(i32)],
    "comm_size": [ptr, POINTER(i32)],
    "comm_node_rank": [ptr, POINTER(i32)],
    "comm_node_size": [ptr, POINTER(i32)],
    "comm_node_count": [ptr, POINTER(i32)],
    "comm_is_power_of_two": [ptr, POINTER(i32)],
    "comm_set_name": [ptr, text],
    "comm_name": [ptr, POINTER(text)],
    "abort": [ptr, i32],
    "comm_free": [POINTER(ptr)],
    # c/csr.h
    "csr_wrap": [i64, i64, i64, ptr, ptr, ptr, i32, i32, i32, POINTER(ptr)],
    "csr_create": [i64, i64, i64, i32, i32, i32, POINTER(ptr)],
    "csr_copy": [ptr, i32, i32, POINTER(ptr)],
    "csr_from_triplets": [i64, i64, i64, ptr, ptr, ptr, i32, i32, i32, POINTER(ptr)],
    "csr_generate": [text, i64, i32, i32, i32, POINTER(ptr)],
    "csr_free": [POINTER(ptr)],
    "csr_shape": [ptr, POINTER(i64), POINTER(i64), POINTER(i64)],
    "csr_format": [ptr, POINTER(i32), POINTER(i32), POINTER(i32)],
    "csr_arrays": [ptr, POINTER(ptr), POINTER(ptr), POINTER(ptr)],
    "csr_writable_arrays": [ptr, POINTER(ptr), POINTER(ptr), POINTER(ptr)],
    "csr_validate": [ptr],
    # c/domain.h
    "domain_create": [ptr, i32, ptr, POINTER(DomainOptions), POINTER(ptr)],
    "domain_comm": [ptr, POINTER(ptr)],
    "domain_box": [ptr, i32, ptr, ptr],
    "domain_shapes": [ptr, i32, ptr, ptr, ptr],
    "domain_begin_halo": [ptr, i32, ptr, i32],
    "domain_begin_reduce": [ptr, i32, ptr, i32, i32],
    "domain_end_halo": [ptr],
    "domain_cancel_halo": [ptr],
    "domain_gather": [ptr, ptr, ptr, i32, i32],
    "domain_scatter": [ptr, ptr, ptr, i32, i32],
    "domain_write": [ptr, ptr, i32, text],
    "domain_read": [ptr, ptr, i32, text],
    "domain_free": [POINTER(ptr)],
    # c/exact.h
    "exact_sum": [ptr, ptr, i64, i32, ptr],
    "exact_dot": [ptr, ptr, ptr, i64, i32, ptr],
    "exact_allreduce": [ptr, ptr, ptr, i64, i32],
    # c/exchange.h
    "exchange_create": [ptr, ptr, ptr, i64, i32, POINTER(ptr)],
    "exchange_comm": [ptr, POINTER(ptr)],
    "exchange_sizes": [ptr, POINTER(i64), POINTER(i64)],
    "exchange_begin_copy": [ptr, ptr, ptr, i32],
    "exchange_begin_reduce": [ptr, ptr, ptr, i32, i32],
    "exchange_begin_exact_sum": [ptr, ptr, ptr, i32],
    "exchange_end": [ptr],
    "exchange_cancel": [ptr],
    "exchange_free": [POINTER(ptr)],
    # c/file.h
    "file_get_info": [text, POINTER(FileInfo)],
    "file_write": [text, ptr, i64],
    "file_convert": [ptr, text, text, POINTER(ReadOptions)],
    "csr_read": [text, i32, i32, i32, POINTER(ReadOptions), POINTER(ptr)],
    "csr_write": [ptr, text],
    "matrix_load": [ptr, text, i32, POINTER(MatrixOptions), POINTER(ReadOptions), POINTER(ptr)],
    "matrix_write": [ptr, text],
    "matrix_read_vector": [ptr, i32, text, POINTER(ReadOptions), ptr],
    "matrix_read_vectors": [ptr, i32, i64, text, POINTER(ReadOptions), ptr],
    "matrix_write_vector": [ptr, i32, ptr, text],
    "matrix_write_vectors": [ptr, i32, i64, ptr, text],
    # c/finite_elements.h
    "assembler_create": [ptr, i64, i64, i32, POINTER(MatrixOptions), POINTER(ptr)],
    "assembler_add": [ptr, i64, ptr, ptr, ptr, i32, i32],
    "assembler_cancel": [ptr, text],
    "assembler_finish": [ptr, POINTER(ptr)],
    "assembler_comm": [ptr, POINTER(ptr)],
    "assembler_value_type": [ptr, POINTER(i32)],
    "assembler_free": [POINTER(ptr)],
    "matrix_refill": [ptr, ptr, i64],
    "matrix_constrain": [ptr, i64, ptr, i32, ptr, ptr, ptr],
    # c/function.h
    "matrix_from_function": [ptr, i64, i64, i32, ApplyFunction, ptr, POINTER(FunctionOptions), POINTER(ptr)],
    # c/init.h
    "init": [POINTER(InitOptions)],
    "finalize": [],
    "abandon": [],
    "get_library_info": [POINTER(LibraryInfo)],
    "require_mpi_abi": [i32],
    # c/matrix.h
    "matrix_scatter": [ptr, ptr, i32, POINTER(MatrixOptions), POINTER(ptr)],
    "matrix_from_rows": [ptr, ptr, POINTER(MatrixOptions), POINTER(ptr)],
    "matrix_assemble": [ptr, i64, i64, i64, ptr, ptr, ptr, i32, i32, i32, POINTER(MatrixOptions), POINTER(ptr)],
    "matrix_repartition": [ptr, POINTER(MatrixOptions), POINTER(ptr)],
    "matrix_free": [POINTER(ptr)],
    "matrix_get_info": [ptr, POINTER(MatrixInfo)],
    "matrix_comm": [ptr, POINTER(ptr)],
    "matrix_partition": [ptr, i32, POINTER(ptr)],
    "matrix_owned": [ptr, i32, i32, ptr],
    "matrix_multiply": [ptr, ptr, ptr],
    "matrix_apply": [ptr, i32, i64, ptr, ptr, ptr, ptr],
    "matrix_apply_complex": [ptr, i32, i64, ptr, ptr, ptr, ptr],
    "matrix_update": [ptr, ptr, i64],
    "matrix_diagonal": [ptr, ptr],
    "matrix_dot": [ptr, i32, ptr, ptr, ptr],
    "matrix_norm": [ptr, i32, ptr, POINTER(f64)],
    "matrix_expectation": [ptr, ptr, ptr],
    "matrix_scatter_vector": [ptr, i32, ptr, ptr, i32],
    "matrix_gather_vector": [ptr, i32, ptr, ptr, i32],
    "matrix_gather": [ptr, i32, i32, i32, POINTER(ptr)],
    "matrix_local_csr": [ptr, i32, i32, POINTER(ptr)],
    "matrix_split_csr": [ptr, i32, POINTER(ptr), POINTER(ptr)],
    # c/message.h
    "send": [ptr, ptr, i64, i32, i32, i32],
    "recv": [ptr, ptr, i64, i32, i32, i32, POINTER(Envelope)],
    "sendrecv": [ptr, ptr, i64, ptr, i64, i32, i32, i32, i32, i32, POINTER(Envelope)],
    "swap": [ptr, ptr, i64, i32, i32],
    "probe": [ptr, i32, i32, i32, POINTER(Envelope)],
    "iprobe": [ptr, i32, i32, i32, POINTER(i32), POINTER(Envelope)],
    # c/migration.h
    "balance_points": [ptr, i32, ptr, ptr, i64, ptr],
    "migrate": [ptr, ptr, i64, i32, ptr, POINTER(Allocator), POINTER(ptr)],
    "migration_create": [ptr, ptr, i64, POINTER(ptr)],
    "migration_comm": [ptr, POINTER(ptr)],
    "migration_sizes": [ptr, POINTER(i64), POINTER(i64)],
    "migration_forward": [ptr, ptr, ptr, i64, i32],
    "migration_back": [ptr, ptr, ptr, i64, i32],
    "migration_free": [POINTER(ptr)],
    # c/op.h
    "op_create": [OpFunction, ptr, POINTER(OpOptions), POINTER(i32)],
    "op_from_native": [i32, POINTER(OpOptions), POINTER(i32)],
    "op_native": [i32, i32, POINTER(i32), POINTER(i32)],
    "op_find": [text, POINTER(i32)],
    "op_name": [i32, POINTER(text)],
    "op_free": [POINTER(i32)],
    # c/owners.h
    "partition_from_indices": [ptr, ptr, i64, i32, POINTER(ptr)],
    "partition_from_coordinates": [ptr, i32, ptr, ptr, ptr, i64, i32, i32, POINTER(ptr)],
    "partition_find": [ptr, ptr, ptr, i64, i32, ptr, ptr],
    "matrix_move_vector": [ptr, i32, ptr, ptr, ptr],
    # c/partition.h
    "partition_uniform": [i64, i32, POINTER(ptr)],
    "partition_from_sizes": [ptr, i32, POINTER(ptr)],
    "partition_from_owners": [ptr, i64, i32, POINTER(ptr)],
    "partition_plan": [ptr, i32, i32, POINTER(ptr), POINTER(ptr), POINTER(i32)],
    "partition_measure": [ptr, ptr, ptr, i32, POINTER(PartitionQuality), ptr],
    "partition_free": [POINTER(ptr)],
    "partition_shape": [ptr, POINTER(i64), POINTER(i32), POINTER(i32)],
    "partition_part": [ptr, i32, POINTER(i64), POINTER(i64)],
    "partition_indices": [ptr, i32, i32, ptr],
    "partition_locate": [ptr, ptr, i64, i32, ptr, ptr],
    # c/paulis.h
    "matrix_from_paulis": [ptr, i32, i64, ptr, ptr, i32, POINTER(MatrixOptions), POINTER(ptr)],
    "matrix_set_coefficients": [ptr, ptr, i64],
    # c/profile.h
    "timer_start": [text],
    "timer_stop": [text],
    # c/request.h
    "isend": [ptr, ptr, i64, i32, i32, i32, POINTER(ptr)],
    "irecv": [ptr, ptr, i64, i32, i32, i32, POINTER(ptr)],
    "ibarrier": [ptr, POINTER(ptr)],
    "ibcast": [ptr, ptr, i64, i32, i32, POINTER(ptr)],
    "ireduce": [ptr, ptr, ptr, i64, i32, i32, i32, POINTER(ptr)],
    "iallreduce": [ptr, ptr, ptr, i64, i32, i32, POINTER(ptr)],
    "igather": [ptr, ptr, ptr, i64, i32, i32, POINTER(ptr)],
    "iscatter": [ptr, ptr, ptr, i64, i32, i32, POINTER(ptr)],
    "iallgather": [ptr, ptr, ptr, i64, i32, POINTER(ptr)],
    "ialltoall": [ptr, ptr, ptr, i64, i32, POINTER(ptr)],
    "test": [POINTER(ptr), POINTER(i32), POINTER(Envelope)],
    "test_any": [ptr, i64, POINTER(i64), POINTER(Envelope)],
    "test_all": [ptr, i64, POINTER(i32), ptr],
    "wait": [POINTER(ptr), POINTER(Envelope)],
    "wait_any": [ptr, i64, POINTER(i64), POINTER(Envelope)],
    "wait_all": [ptr, i64, ptr],
    "request_free": [POINTER(ptr)],
    # c/solver.h
    "solver_create": [ptr, POINTER(SolverOptions), POINTER(ptr)],
    "solver_comm": [ptr, POINTER(ptr)],
    "solver_vectors": [ptr, POINTER(i64), POINTER(i32)],
    "solver_solve": [ptr, ptr, ptr, POINTER(Convergence)],
    "solver_get_info": [ptr, POINTER(SolverInfo)],
    "solver_get_level": [ptr, i32, POINTER(LevelInfo)],
    "solver_free": [POINTER(ptr)],
    # c/spectral.h
    "matrix_eigenpairs": [ptr, i64, POINTER(EigenOptions), ptr, ptr, POINTER(Convergence)],
    "matrix_exponential": [ptr, ptr, ptr, ptr, POINTER(ExponentialOptions), POINTER(Convergence)],
    "matrix_variance": [ptr, ptr, POINTER(f64)],
    # c/status.h
    # c/type.h
    "type_struct": [i32, ptr, ptr, ptr, i64, text, POINTER(i32)],
    "type_with_field_names": [i32, text, POINTER(i32)],
    "type_array": [i32, i64, text, POINTER(i32)],
    "type_strided": [i32, i64, i64, i64, i64, text, POINTER(i32)],
    "type_subarray": [i32, i32, ptr, ptr, ptr, i32, text, POINTER(i32)],
    "type_from_native": [i32, text, POINTER(i32)],
    "type_native": [i32, POINTER(i32)],
    "type_find": [text, POINTER(i32)],
    "type_size": [i32, POINTER(i64)],
    "type_extent": [i32, POINTER(i64)],
    "type_bytes": [i32, i64, POINTER(i64)],
    "type_name": [i32, POINTER(text)],
    "type_free": [POINTER(i32)],
}

# The calls that begin a collective. Those that only end one are left out.
COLLECTIVES = {
    "bcast_alloc", "scatter_alloc", "scatterv_alloc", "scatter_pieces_alloc", "gatherv_alloc", "allgatherv_alloc",
    "alltoallv_alloc", "sparse_exchange", "concatenate",
    "array_write", "array_count", "array_read",
    "blocks_scatter_row", "blocks_scatter_col", "blocks_scatter_grid", "blocks_gather_row", "blocks_gather_col",
    "blocks_gather_grid",
    "barrier", "bcast", "reduce", "allreduce", "scan", "exscan", "reduce_scatter", "reduce_scatterv", "gather",
    "scatter", "allgather", "alltoall", "gatherv", "scatterv", "allgatherv", "alltoallv", "agree", "agree_for",
    "same_on_all_ranks",
    "comm_world", "comm_from_native", "comm_dup", "comm_split", "comm_split_by_node", "comm_subgroup", "comm_cartesian",
    "domain_create", "domain_begin_halo", "domain_begin_reduce", "domain_gather", "domain_scatter", "domain_write",
    "domain_read",
    "exact_sum", "exact_dot", "exact_allreduce",
    "exchange_create", "exchange_begin_copy", "exchange_begin_reduce", "exchange_begin_exact_sum",
    "file_convert", "matrix_load", "matrix_write", "matrix_read_vector", "matrix_read_vectors", "matrix_write_vector",
    "matrix_write_vectors",
    "assembler_create", "assembler_finish", "matrix_refill", "matrix_constrain",
    "matrix_from_function",
    "init", "finalize",
    "matrix_scatter", "matrix_from_rows", "matrix_assemble", "matrix_repartition", "matrix_multiply", "matrix_apply",
    "matrix_apply_complex", "matrix_update", "matrix_diagonal", "matrix_dot", "matrix_norm", "matrix_expectation",
    "matrix_scatter_vector", "matrix_gather_vector", "matrix_gather",
    "balance_points", "migrate", "migration_create", "migration_forward", "migration_back",
    "partition_from_indices", "partition_from_coordinates", "partition_find", "matrix_move_vector",
    "matrix_from_paulis", "matrix_set_coefficients",
    "ibarrier", "ibcast", "ireduce", "iallreduce", "igather", "iscatter", "iallgather", "ialltoall",
    "solver_create", "solver_solve",
    "matrix_eigenpairs", "matrix_exponential", "matrix_variance",
}
