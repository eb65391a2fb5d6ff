"""Each release's examples, as git has them, build and run on today's headers and library. Each checks its answer."""
import sys
from pathlib import Path

import pytest
from harness import BUILD, SOURCE, mpi_wrapper, run
from peer import conda_prefix

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))
COMPILERS = {".c": ["mpicc", "-std=c99"], ".cpp": ["mpicxx", "-std=c++20"],
             ".f90": ["mpifort", f"-I{BUILD}/capi/fortran/modules"]}
ENV = {"MPIMGR_LIBRARY": str(BUILD / "capi/libmpimgr.so.1"), "PYTHONPATH": f"{SOURCE}/capi/python:{BUILD}/capi/python",
       "OPENBLAS_NUM_THREADS": "1", "UCX_ERROR_SIGNALS": ""}

if not (SOURCE / ".git").exists():
    pytest.skip("the examples come from git's history", allow_module_level=True)


def examples_of(release):
    """Those in folders of their own need PETSc, and are left out."""
    folder = (release / "commit.txt").read_text().strip() + ":docs/examples"
    entries = [line.split() for line in run("git", "ls-tree", folder, cwd=SOURCE).stdout.splitlines()]
    assert entries
    return [pytest.param(name, blob, id=f"{release.name}-{name}") for _, kind, blob, name in entries if kind == "blob"]


def command_for(source):
    if source.suffix == ".py":
        return [sys.executable, source]
    if source.suffix == ".java":
        return [conda_prefix("java", "openjdk=25") / "bin/java", "--enable-native-access=ALL-UNNAMED", source]
    wrapper, *flags = COMPILERS[source.suffix]
    libraries = ["-lmpimgr-fortran"] * (source.suffix == ".f90") + ["-lmpimgr", "-lm"]
    run(mpi_wrapper(wrapper), *flags, f"-I{SOURCE}/include", source, "-o", "example", f"-L{BUILD}/capi",
        f"-L{BUILD}/capi/fortran", f"-Wl,-rpath,{BUILD}/capi:{BUILD}/capi/fortran", *libraries, cwd=source.parent,
        timeout=600)
    return [source.with_name("example")]


@pytest.mark.parametrize("name, blob", [example for release in RELEASES for example in examples_of(release)])
def test_it_runs_unchanged(name, blob, tmp_path):
    (tmp_path / name).write_text(run("git", "cat-file", "blob", blob, cwd=SOURCE).stdout)
    run(*command_for(tmp_path / name), ranks=3, cwd=tmp_path, env=ENV, timeout=300)
