"""./run chooses the MPI, and shows a demo. Every program that it would start to install or to build is a stand-in."""
import os

import pytest
from harness import SOURCE, run


def run_with(stand_ins, folder, *arguments, status=0):
    for name, script in stand_ins.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    return run(SOURCE / "run", *arguments, status=status,
               env={"PATH": f"{folder}:{os.environ['PATH']}", "MPIMGR_BUILD_DIR": str(folder / "build")})


@pytest.mark.parametrize("sizes, falls_back", [("2 2", False), ("1 1", True)])
def test_a_launcher_that_starts_one_rank_worlds_is_given_up_for_open_mpi(tmp_path, sizes, falls_back):
    stand_ins = {"dpkg-query": f'echo "$@" >>{tmp_path}/packages; printf installed',
                 "apt-get": "exit 1",
                 "mpicc.mpich": "cat >/dev/null",
                 "mpiexec.mpich": f"printf '%s\\n' {sizes}",
                 "meson": f'mkdir -p {tmp_path}/build; echo "$@" >>{tmp_path}/commands'}
    result = run_with(stand_ins, tmp_path, "test")
    assert ("-Dmpi=ompi-c" in (tmp_path / "commands").read_text()) == falls_back
    assert ("libopenmpi-dev" in (tmp_path / "packages").read_text()) == falls_back
    assert ("Open MPI" in result.stderr) == falls_back


@pytest.mark.parametrize("file, solve_status, status, ran", [
    ([], 0, 0, ["96"]), ([], 1, 1, ["96"]), (["own.mtx"], 1, 0, ["multiply", "solve"])])
def test_only_the_demos_own_equation_must_be_solved(tmp_path, file, solve_status, status, ran):
    (tmp_path / "build/src/cli").mkdir(parents=True)
    (tmp_path / "build/build.ninja").touch()
    (tmp_path / "build/mpiexec-path").write_text("mpiexec")
    stand_ins = {"dpkg-query": "printf installed", "apt-get": "exit 1", "ninja": "", "build/src/cli/mpimgr": "",
                 "mpiexec": f'echo "ran $4"; [ "$4" = multiply ] || exit {solve_status}'}
    lines = run_with(stand_ins, tmp_path, "demo", *file, status=status).stdout.splitlines()
    assert [line.split()[1] for line in lines if line.startswith("ran")] == ran
