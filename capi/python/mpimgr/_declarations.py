"""The constants and structs of the C interface. Do not edit it: `python3 capi/generate` makes it from the headers."""
from _mpimgr import Struct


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

# c/checkpoint.h
CELL_VERTEX = 1
CELL_LINE = 3
CELL_TRIANGLE = 5
CELL_QUADRILATERAL = 9
CELL_TETRAHEDRON = 10
CELL_HEXAHEDRON = 12
CELL_WEDGE = 13
CELL_PYRAMID = 14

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
METHOD_DIRECT = 5
METHOD_COCG = 6
PRECONDITIONER_NONE = 1
PRECONDITIONER_JACOBI = 2
PRECONDITIONER_ILU = 3
PRECONDITIONER_FUNCTION = 4
PRECONDITIONER_MULTIGRID = 5
PRECONDITIONER_FACTORS = 6
NULL_SPACE_CONSTANT = 1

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


class FieldOptions(Struct):
    """mpimgr_field_options"""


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
