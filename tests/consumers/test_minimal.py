"""Builds that find nothing but compilers and MPI's wrapper, and have no network."""
import json
from pathlib import Path

import pytest
from harness import SOURCE, launcher, mpi_wrapper, run
from outside import FORTRAN, check_syntax, features, minimal_subproject, only_mpi, snapshot

MPICC = mpi_wrapper("mpicc")
# An HDF5 beside the MPI is found without pkg-config.
HDF5 = (Path(MPICC).parents[1] / "lib/libhdf5.so").exists()


def test_the_default_configuration_turns_off_what_is_missing(tmp_path):
    source = snapshot(tmp_path / "mpimgr")
    output = run("meson", "setup", "build", f"-Dmpi={MPICC}", cwd=source, env=only_mpi(tmp_path)).stdout
    found = features(output)
    assert [found[name] for name in ["simd", "archive", "eigen", "json", "cli", "tests"]] == ["NO"] * 6
    assert (found["hdf5"] == "YES") == HDF5
    assert found["mpiexec"] == launcher()
    assert found["fortran"] == "YES" or not FORTRAN


@pytest.mark.parametrize("env", [{"FC": "no-such-compiler"}, {"FFLAGS": "-std=f2003"}])
def test_a_missing_or_unsuitable_fortran_compiler_only_turns_the_module_off(env, tmp_path):
    output = run("meson", "setup", tmp_path / "build", SOURCE, f"-Dmpi={MPICC}", "-Dpython=disabled",
                 env={**only_mpi(tmp_path), **env}).stdout
    assert features(output)["fortran"] == "NO"


def test_a_minimal_subproject_from_a_wrap_compiles(tmp_path):
    """The core is one unit here, so its private names must all differ. test_rebuilds.py links and runs it."""
    build, found = minimal_subproject(tmp_path)
    assert [name for name, value in found.items() if value == "YES"] == ["hdf5"] * HDF5 + ["fortran"] * FORTRAN
    assert found["python"] == "NO"
    assert json.loads((build / "meson-info/intro-tests.json").read_text()) == []
    assert check_syntax(build, lambda path: "mpimgr-core-unity" in path) == 1
