"""Every C call reaches C++, Fortran and Python, or is listed here with the reason why it does not."""
import ast
import re
import sys

import pytest
from harness import SOURCE

sys.path.append(str(SOURCE / "capi/generate"))
import c_api  # noqa: E402
import fortran  # noqa: E402

# For each language, a reason and the calls that it covers, without their prefix.
LEFT_OUT = {
    "C++": {
        "An Error has its message, and Status is an enum": "status_name",
        "The value type is Assembler's template argument": "assembler_value_type",
        "agree_for does the job": "agree",
        "The root alone gives the counts, so scatterv_alloc does the job": "scatterv",
        "A Solver keeps what it learned from its matrix": "solver_comm solver_vectors",
    },
    "Fortran": {
        "Its calls add the same messages whatever the other ranks run": "set_binding comm_binding",
        "Fortran hands over integers, and never sees MPI's C handles": "require_mpi_abi",
        "Elements that interleave are given by their starts, so no array shows their span": "type_bytes",
        "A program asks for its numbers by their names": "state_list_number",
        "Fortran has no array of arrays; scatterv_alloc does the job": "scatter_pieces_alloc",
    },
    "Python": {
        "Python hands over integers, and never sees MPI's C handles": "require_mpi_abi",
        "Python has its own: time.perf_counter, and an enum's name": "wall_time status_name",
        "Results are new arrays, so the form that allocates does the job":
            "sendrecv gather gatherv allgatherv scatter scatterv scatter_alloc scatterv_alloc alltoallv",
        "The form with a stride does the job": "balance_points",
        "All ranks make the one general call, whatever their arrays": "matrix_multiply",
        "A plan that is used once does the job, for rows of any shape": "migrate",
        "A sum over the pieces of alltoallv does the job": "reduce_scatterv",
        "A loop over the requests does the job": "wait_any wait_all test_any test_all",
        "The ranks must compare their dtypes first, and that waits":
            "ibcast ireduce igather iscatter ialltoall",
        "NumPy's slices are copied by the calls that take them": "type_subarray",
        "NumPy's dtypes stand for types":
            "type_from_native type_native type_find type_size type_extent type_name type_free "
            "type_bytes",
        "An op runs under MPI's lock, where Python could deadlock, so a function is applied between messages":
            "op_create op_from_native op_name op_free",
        "A local matrix is SciPy's": "csr_create csr_copy csr_from_triplets csr_writable_arrays csr_validate",
        "Blocks are SciPy's matrices, which send and bcast_object move and scipy.sparse.bmat joins":
            "blocks_create blocks_shape blocks_join blocks_scatter_row blocks_scatter_col blocks_scatter_grid "
            "blocks_gather_row blocks_gather_col blocks_gather_grid",
        "A Solver keeps its Matrix": "solver_comm solver_vectors",
        "petsc4py takes what local_csr gives": "matrix_split_csr",
        "An Assembler keeps its Comm and its dtype": "assembler_comm assembler_value_type",
        "The object keeps the Comm that it was made on": "domain_comm matrix_comm exchange_comm migration_comm",
    },
}


def used_in_cpp():
    headers = [*c_api.INCLUDE.rglob("*.hpp"), c_api.INCLUDE / "native.h"]
    code = re.sub(r'//[^\n]*|/\*.*?\*/|"[^"\n]*"', "", "".join(path.read_text() for path in headers), flags=re.S)
    return set(re.findall(r"\bmpimgr_(\w+)", code))


def used_in_fortran():
    code = "".join(source for name, source in fortran.sources().items() if name != "c")
    return set(re.findall(r"\bc_(\w+)", re.sub(r"!.*", "", code)))


def used_in_python():
    """The package names a call by a string, and a Handle of a kind frees itself."""
    used = set()
    for path in (SOURCE / "capi/python/mpimgr").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Call):
                texts = [item.value for argument in node.args for item in ast.walk(argument)
                         if isinstance(item, ast.Constant) and isinstance(item.value, str)]
                used.update(texts)
                if getattr(node.func, "id", "") == "Handle":
                    used.update(f"{kind}_free" for kind in texts[:1])
    for path in (SOURCE / "capi/python/native").glob("*.cpp"):
        used.update(re.findall(r'(?:succeeds\("|function_named\("|dlsym\(library, "mpimgr_)(\w+)', path.read_text()))
    return used


@pytest.mark.parametrize("language, used", [("C++", used_in_cpp), ("Fortran", used_in_fortran),
                                            ("Python", used_in_python)])
def test_a_call_is_missing_exactly_if_a_reason_is_stated(language, used):
    missing = {c_api.short(function.name) for function in c_api.interface().functions} - used()
    excused = {name for names in LEFT_OUT[language].values() for name in names.split()}
    assert missing <= excused, f"{language} lacks {sorted(missing - excused)}"
    assert excused <= missing, f"{language} has {sorted(excused - missing)}, whose reasons can go"
