"""Today's interface holds all of each release's, unchanged."""
import re
from pathlib import Path

import pytest
from describe import abi, c_api, flat_header, fortran_outlines, write_abi
from harness import BUILD, SOURCE, VERSION, run
from sizes import declaration

HERE = Path(__file__).parent
RELEASES = [HERE / release.name for release in c_api.releases()]


def members(header):
    """The constants, and each struct's fields. libabigail sees no macros, and lets a renamed field pass."""
    parsed = c_api.parse("mpimgr.h", header)
    return {*parsed.constants.items(), *((struct.name, place, str(field)) for struct in parsed.structs
                                         for place, field in enumerate(struct.fields))}


def fields_in_padding(released, header):
    """New fields that lie inside a released struct's sizeof, where an old program leaves arbitrary bytes."""
    old = {struct.name: struct for struct in c_api.parse("mpimgr.h", released).structs}
    return [f"{struct.name}.{field.name} lies in released padding" for struct in c_api.parse("mpimgr.h", header).structs
            if struct.name in old for field, offset in zip(struct.fields, struct.offsets())
            if field not in old[struct.name].fields and offset < old[struct.name].bytes]


def breaks(release, header, folder):
    write_abi(header, folder / "now.abi")
    result = run("abidiff", "--no-added-syms", "--suppressions", HERE / "growth.abignore", release / "libmpimgr.abi",
                 folder / "now.abi", status=None)
    released = (release / "mpimgr.h").read_text()
    return [*map(str, members(released) - members(header)), *fields_in_padding(released, header),
            *[result.stdout + result.stderr] * (result.returncode != 0)]


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_nothing_released_has_changed(release, tmp_path):
    assert breaks(release, flat_header(), tmp_path) == []


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_released_fortran_procedure_has_gained_only_optional_arguments_at_its_end(release):
    today = "\n".join(fortran_outlines())
    released = (release / "fortran.txt").read_text().splitlines()
    assert len(released) > 100
    # An argument may also become optional.
    patterns = [re.sub(r"(?<=\w)(?=\\ |$)", r"\\??", re.escape(line)) for line in released]
    assert [pattern for pattern in patterns if not re.search(rf"^{pattern}( \w+\?)*$", today, re.M)] == []


def exported_symbols():
    output = run("nm", "-D", "--defined-only", BUILD / "capi/libmpimgr.so.1").stdout
    return set(re.findall(r"(mpimgr_\w+)@@(\S+)", output))


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_the_library_has_every_released_symbol_in_its_version(release):
    released = re.findall(r"<elf-symbol name='(\w+)' version='(\S+)'", (release / "libmpimgr.abi").read_text())
    assert len(released) > 100
    nodes = {node for _, node in released}
    assert set(released) == {(name, node) for name, node in exported_symbols() if node in nodes}


def test_functions_that_no_release_has_are_in_the_node_of_the_projects_version():
    """So the first function that is added after a release must raise the minor version."""
    released = {function.name for function in c_api.releases()[-1].functions}
    nodes = {node for name, node in exported_symbols() if name not in released}
    assert nodes <= {"MPIMGR_" + VERSION.rpartition(".")[0]}


def test_the_python_package_has_the_projects_version():
    assert f'\nversion = "{VERSION}"\n' in (SOURCE / "capi/python/pyproject.toml").read_text()


def test_a_new_function_goes_in_the_node_of_the_next_release():
    header = (RELEASES[-1] / "mpimgr.h").read_text()
    released = abi.version_script(c_api.parse("mpimgr.h", header))
    grown = abi.version_script(c_api.parse("mpimgr.h", header + "int32_t mpimgr_new(void);\n"))
    next_minor = int(RELEASES[-1].name.split(".")[1]) + 1
    assert grown.startswith(released + f"MPIMGR_1.{next_minor} {{\n  global:\n    mpimgr_new;\n}}")
    assert "mpimgr_*" not in grown


def test_a_field_in_released_padding_is_a_break():
    padded = "typedef struct mpimgr_a {\n  int64_t size;\n  int32_t b;\n} mpimgr_a;\n"
    assert len(fields_in_padding(padded, padded.replace("}", "  int32_t c;\n}"))) == 1
    assert fields_in_padding(padded, padded.replace("}", "  int64_t c;\n}")) == []


def test_the_compiler_agrees_with_the_parser_and_the_version_macros_with_the_project(tmp_path):
    major, minor, patch = VERSION.split(".")
    facts = [f"MPIMGR_VERSION_MAJOR == {major}", f"MPIMGR_VERSION_MINOR == {minor}", f"MPIMGR_VERSION_PATCH == {patch}",
             f"MPIMGR_VERSION_AT_LEAST({major}, {minor})", f"!MPIMGR_VERSION_AT_LEAST({major}, {minor} + 1)",
             f"MPIMGR_VERSION_AT_LEAST({major} - 1, 99)"]
    today = c_api.interface()
    facts += [f"{name} == {value}" for name, value in today.constants.items()]
    for struct in today.structs:
        facts.append(f"sizeof({struct.name}) == {struct.bytes}")
        facts += [f"offsetof({struct.name}, {field.name}) == {offset}"
                  for field, offset in zip(struct.fields, struct.offsets())]
    (tmp_path / "facts.c").write_text("#include <mpimgr/mpimgr.h>\n#include <stddef.h>\n" + "".join(
        f'_Static_assert({fact}, "{fact}");\n' for fact in facts))
    run("gcc", "-fsyntax-only", "-I", SOURCE / "include", tmp_path / "facts.c")


def test_every_call_gives_a_struct_of_size_zero_the_size_of_the_header(tmp_path):
    """In the place of the library, each function returns whether it saw that size."""
    today = c_api.interface()
    sized = {struct.name: struct.bytes for struct in today.structs}
    stubs, calls = [], []
    for function in today.functions:
        structs = [parameter for parameter in function.parameters if parameter.base in sized]
        if structs:
            seen = " && ".join(f"{struct.name}->size == {sized[struct.base]}" for struct in structs)
            stubs.append(f"int32_t {function.name}({', '.join(map(declaration, function.parameters))}) "
                         f"{{ return {seen}; }}")
            arguments = [f"&({p.base}){{.size = 0,}}" if p in structs else "1" if p.name == "count" else "0"
                         for p in function.parameters]
            calls.append(f'  if (!{function.name}({", ".join(arguments)})) puts("{function.name}");')
    assert len(calls) > 30
    (tmp_path / "stubs.c").write_text(flat_header() + "\n".join(stubs))
    (tmp_path / "main.c").write_text("\n".join(["#include <mpimgr/mpimgr.h>", "#include <stdio.h>", "int main(void) {",
                                                *calls, "}\n"]))
    run("gcc", "-std=c99", "-pedantic-errors", "-Wall", "-Wshadow", "-Wconversion", "-Werror", "-I",
        SOURCE / "include", tmp_path / "main.c", tmp_path / "stubs.c", "-o", tmp_path / "main")
    assert run(tmp_path / "main").stdout == ""


@pytest.mark.parametrize("old, new, compatible", [
    ("mpimgr_status mpimgr_barrier(mpimgr_comm* comm);", "", False),
    ("mpimgr_barrier(mpimgr_comm* comm)", "mpimgr_barrier(mpimgr_comm* comm, int32_t more)", False),
    ("int64_t size, int32_t parts", "int64_t size, int64_t parts", False),
    ("  int32_t strategy;", "  int32_t first;\n  int32_t strategy;", False),
    ("#define MPIMGR_ADJOINT 2", "#define MPIMGR_ADJOINT 3", False),
    ("} mpimgr_matrix_options;", "  int64_t last;\n} mpimgr_matrix_options;", True),
    ("#define MPIMGR_OK 0", "#define MPIMGR_OK 0\n#define MPIMGR_NEW 1\nint32_t mpimgr_new(void);", True),
])
def test_the_check_tells_a_break_from_an_addition(old, new, compatible, tmp_path):
    header = (RELEASES[-1] / "mpimgr.h").read_text()
    assert old in header
    assert (breaks(RELEASES[-1], header.replace(old, new), tmp_path) == []) == compatible
