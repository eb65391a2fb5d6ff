"""Today's interface holds all of each release's, unchanged."""
import re
from pathlib import Path

import pytest
from describe import flat_header, write_abi
from harness import BUILD, run

HERE = Path(__file__).parent
RELEASES = sorted(HERE.glob("[0-9]*"))


def members(header):
    """The constants, and each struct's fields. libabigail sees no macros, and lets a renamed field pass."""
    constants = re.findall(r"#define (\w+) (\S+)", header)
    return {*constants, *((struct, place, " ".join(field.split()))
                          for struct, body in re.findall(r"struct (\w+) \{(.*?)\}", header, re.S)
                          for place, field in enumerate(body.split(";")[:-1]))}


def breaks(release, header, folder):
    write_abi(header, folder / "now.abi")
    result = run("abidiff", "--no-added-syms", "--suppressions", HERE / "growth.abignore", release / "libmpimgr.abi",
                 folder / "now.abi", status=None)
    lost = members((release / "mpimgr.h").read_text()) - members(header)
    return [*map(str, lost), *[result.stdout + result.stderr] * (result.returncode != 0)]


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_nothing_released_has_changed(release, tmp_path):
    assert breaks(release, flat_header(), tmp_path) == []


def test_the_library_has_every_released_symbol_in_its_version():
    exported = run("nm", "-D", "--defined-only", BUILD / "capi/libmpimgr.so.1").stdout.replace("@@", "@").split()
    released = re.findall(r"<elf-symbol name='(\w+)' version='(\S+)'", (RELEASES[-1] / "libmpimgr.abi").read_text())
    assert len(released) > 100
    assert {"@".join(symbol) for symbol in released} <= set(exported)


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
    header = (RELEASES[0] / "mpimgr.h").read_text()
    assert old in header
    assert (breaks(RELEASES[0], header.replace(old, new), tmp_path) == []) == compatible
