"""Builds that find nothing but compilers and MPI's wrapper, and have no network."""
import json
import re

from harness import run
from outside import FORTRAN, QUICK, launcher, mpicc, only_mpi, project, run_programs, snapshot


def features(output):
    return dict(re.findall(r"^ +(\w+) *: (\S+)$", output.split("\nconsumer ")[0], re.M))


def test_the_default_configuration_turns_off_what_is_missing(tmp_path):
    source = snapshot(tmp_path / "mpimgr")
    output = run("meson", "setup", "build", f"-Dmpi={mpicc()}", cwd=source, env=only_mpi(tmp_path)).stdout
    found = features(output)
    assert [found[name] for name in ["simd", "archive", "json", "cli", "tests"]] == ["NO"] * 5
    assert found["mpiexec"] == launcher()


def test_a_minimal_subproject_from_a_wrap(tmp_path):
    folder = project("meson", tmp_path / "project")
    (folder / "subprojects").mkdir()
    (folder / "subprojects/mpimgr.wrap").write_text(
        f"[wrap-git]\nurl = {snapshot(tmp_path / 'mpimgr').as_uri()}\nrevision = main\n\n"
        "[provide]\ndependency_names = mpimgr, mpimgr-native, mpimgr-fortran\n")
    options = [f"mpi={mpicc()}", "tests=true", "metis=disabled", "openmp=disabled"]
    options += ["fortran=enabled"] * FORTRAN
    output = run("meson", "setup", "build", *QUICK, *[f"-Dmpimgr:{option}" for option in options],
                 cwd=folder, env=only_mpi(tmp_path)).stdout
    assert [name for name, value in features(output).items() if value == "YES"] == ["fortran"] * FORTRAN
    assert features(output)["python"] == "NO"
    assert json.loads((folder / "build/meson-info/intro-tests.json").read_text()) == []
    run("ninja", "-C", folder / "build", timeout=900)
    run_programs(folder / "build")
