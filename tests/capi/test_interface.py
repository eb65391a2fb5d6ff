"""The shape of the interface and of the tree: what is exported, what each declaration says, what includes what."""
import re
import sys

from harness import BUILD, SOURCE, run

sys.path.append(str(SOURCE / "capi/generate"))
import c_api  # noqa: E402

INTERFACE = c_api.interface()
LIBRARY = BUILD / "capi/libmpimgr.so.1"
WITHOUT_MPI = ["base", "sparse", "partition", "kernels", "io"]
LAYERS = [*WITHOUT_MPI, "registry", "comm", "parallel_io", "halo", "algebra", "operator", "matrix",
          "precondition", "solve", "spectral"]


def test_the_library_exports_the_declared_functions_and_nothing_else():
    symbols = [line.split()[1:] for line in run("nm", "-D", "--defined-only", LIBRARY).stdout.splitlines()]
    assert {name.split("@")[0] for kind, name in symbols if kind != "A"} == {f.name for f in INTERFACE.functions}


def test_the_library_has_its_soname_and_needs_no_fortran():
    dynamic = run("readelf", "-d", LIBRARY).stdout
    assert "soname: [libmpimgr.so.1]" in dynamic
    assert "gfortran" not in dynamic


def test_each_header_is_c99_by_itself_and_is_gathered():
    paths = sorted((c_api.INCLUDE / "c").glob("*.h"))
    run("gcc", "-std=c99", "-pedantic-errors", "-Wall", "-Werror", "-fsyntax-only", "-I", SOURCE / "include", *paths)
    assert [header.name for header in c_api.headers()] == [f"c/{path.name}" for path in paths]


def test_signatures_hold_only_fixed_width_integers_doubles_and_pointers():
    by_value = {variable.base for f in INTERFACE.functions for variable in [f.result, *f.parameters]
                if variable.stars == 0}
    assert by_value <= {*c_api.SCALARS, *(callback.name for callback in INTERFACE.callbacks)}


def test_each_function_says_whether_it_is_collective():
    openings = ("Local", "Collective", "Not collective")
    assert [f.name for f in INTERFACE.functions if not f.comment.startswith(openings)] == []


def test_each_array_is_annotated():
    """The types cannot tell an output's array from its single value, but they do tell these."""
    assert [f"{f.name}: {p.name}" for f in INTERFACE.functions for p in f.parameters if p.length is None
            and (p.is_array or (p.base, p.stars) == ("void", 1)) and not p.name.endswith("context")] == []


def test_each_struct_can_grow():
    assert {(struct.fields[0].base, struct.fields[0].name) for struct in INTERFACE.structs} == {("int64_t", "size")}


def test_folders_depend_one_way():
    for place, folder in enumerate([*LAYERS, "cli"]):
        for path in (SOURCE / "src" / folder).rglob("*pp"):
            text = path.read_text()
            allowed = {"cli"} if folder == "cli" else set(LAYERS[:place + 1])
            if folder == "solve":
                allowed.remove("matrix")
            assert set(re.findall(r'#include "(\w+)/', text)) <= allowed, path
            assert folder not in [*WITHOUT_MPI, "cli"] or "<mpi.h>" not in text, path
