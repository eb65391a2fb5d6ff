"""The Fortran module against the C headers, each as its own compiler sees it; and how a Fortran job fails."""
import os
import re

import pytest
from harness import BUILD, SOURCE, run

FOLDER = BUILD / "capi/fortran"
MODULES = f"-I{FOLDER / 'modules'}"
SOURCES = [FOLDER / name for name in (FOLDER / "compile-order.txt").read_text().split()]
FORTRAN = os.environ["FC"].split()
C = ["cc", f"-I{SOURCE / 'include'}", "-include", "mpimgr/mpimgr.h"]
DECLARATIONS = run(*C, "-E", "-P", "-x", "c", os.devnull).stdout
MACROS = run(*C, "-E", "-dM", "-x", "c", os.devnull).stdout
CONSTANTS = [name for name in re.findall(r"^#define (MPIMGR_\w+) \S", MACROS, re.M) if name != "MPIMGR_API"]


def printed(folder, compiler, name, text):
    (folder / name).write_text(text)
    run(*compiler, name, "-o", "program", cwd=folder)
    return [line.split() for line in run(folder / "program").stdout.splitlines()]


def from_c(folder, values):
    lines = "".join(f'printf("{name} %lld\\n", (long long)({value}));\n' for name, value in values.items())
    return printed(folder, C, "p.c", f"#include <stddef.h>\n#include <stdio.h>\nint main(void) {{\n{lines}}}")


def from_fortran(folder, head, values):
    lines = "".join(f"print *, '{name}', &\n{value}\n" for name, value in values.items())
    return printed(folder, [*FORTRAN, MODULES], "p.f90", f"{head}\n{lines}end")


def test_every_constant_has_the_value_that_it_has_in_c(tmp_path):
    assert "MPIMGR_SUM" in CONSTANTS
    ours = {name: f"transfer({name}, 0)" for name in CONSTANTS}
    theirs = {name: name for name in CONSTANTS}
    assert from_fortran(tmp_path, "use mpimgr\nimplicit none", ours) == from_c(tmp_path, theirs)


def test_every_struct_has_the_layout_that_it_has_in_c(tmp_path):
    head, ours, theirs = "use mpimgr_f_c\nimplicit none", {}, {}
    for name, body in re.findall(r"typedef struct mpimgr_(\w+) \{(.*?)\}", DECLARATIONS, re.S):
        head += f"\ntype(c_{name}) :: {name}"
        ours[name], ours[name + ".announced"] = f"sizeof({name})", f"{name}%size"
        theirs[name] = theirs[name + ".announced"] = f"sizeof(mpimgr_{name})"
        for field in re.findall(r"(\w+)[,;]", body):
            ours[f"{name}.{field}.offset"] = f"loc({name}%{field}) - loc({name})"
            ours[f"{name}.{field}.bytes"] = f"sizeof({name}%{field})"
            theirs[f"{name}.{field}.offset"] = f"offsetof(mpimgr_{name}, {field})"
            theirs[f"{name}.{field}.bytes"] = f"sizeof(((mpimgr_{name}*)0)->{field})"
    assert "envelope.tag.offset" in ours
    assert from_fortran(tmp_path, head, ours) == from_c(tmp_path, theirs)


def test_no_errmsg_can_be_given_the_length_of_a_string_argument():
    # outcomes.f90 has the reason.
    text = "".join(path.read_text() for path in SOURCES)
    with_any = [body for body in re.split(r"^  end (?:subroutine|function)", text, flags=re.M)
                if re.search(r"^ *type\(\*\)", body, re.M)]
    assert {kind for body in with_any for kind in re.findall(r"(\w+)\(\*\).*:: errmsg", body)} == {"class"}


@pytest.mark.parametrize("file", ["solver.f90", "matrix.f90"])
def test_a_solver_and_a_solve_in_one_call_set_every_option(file):
    header = (SOURCE / "include/mpimgr/c/solver.h").read_text()
    struct = re.search(r"struct mpimgr_solver_options {(.*?)}", header, re.S)
    fields = set(re.findall(r"(\w+);", re.sub(r"/\*.*?\*/", "", struct[1]))) - {"size"}
    written = set(re.findall(r"\boptions%(\w+)", (FOLDER / file).read_text() + (FOLDER / "solving.f90").read_text()))
    assert "tolerance" in fields and fields <= written


def test_only_the_fortran_library_needs_libgfortran():
    assert "libgfortran" in run("readelf", "-d", FOLDER / "libmpimgr-fortran.so").stdout
    assert "libgfortran" not in run("readelf", "-d", BUILD / "capi/libmpimgr.so").stdout


def test_the_sources_compile_in_the_order_listed(tmp_path):
    run(*FORTRAN, "-fsyntax-only", *SOURCES, cwd=tmp_path)
    assert (tmp_path / "mpimgr.mod").exists()


@pytest.mark.parametrize("statement, compiles", [
    ("r = world%isend(x, 0)", True),
    ("r = world%isend(2 * x, 0)", False),
    ("r = world%irecv(x([1, 3]), 0)", False),
    ("call world%reduce(x, 0, MPIMGR_SUM)", False),
])
def test_temporaries_and_swapped_arguments_do_not_compile(tmp_path, statement, compiles):
    (tmp_path / "p.f90").write_text(
        f"use mpimgr\ntype(mpimgr_comm) world\ntype(mpimgr_request) r\nreal x(3)\n{statement}\nend\n")
    run(*FORTRAN, "-fsyntax-only", MODULES, "p.f90", cwd=tmp_path, status=0 if compiles else 1)


@pytest.mark.parametrize("way, message", [
    ("length", "mpimgr_allreduce: from has 2 elements, but needs 3"),
    ("printing", "mpimgr_comm_rank: comm"),
    ("abort", ""),
    ("abandon", ""),
])
def test_one_rank_stops_the_whole_job(way, message):
    result = run(BUILD / "tests/fortran/stops", way, ranks=3, status=None, timeout=60)
    assert result.returncode != 0 and "went on" not in result.stdout
    assert message in result.stderr
