"""The direct method on MUMPS, from conda-forge on its MPICH, and the refusal of one made for another MPI."""
import os
import re
import sys

import pytest
from harness import SOURCE, run

sys.path.append(str(SOURCE / "tests/bench"))
import rig  # noqa: E402


@pytest.mark.parametrize("ranks", [1, 3])
def test_all_ranks_factor_and_solve(ranks):
    module = rig.build("real", "capi/python/_mpimgr.abi3.so")
    launch = rig.build("real", "tests/libyield.so").with_name("launch")
    folders = [SOURCE / "capi/python", module.parent, SOURCE / "tests/support"]
    env = {"PYTHONPATH": os.pathsep.join(map(str, folders)), "MPIMGR_LIBRARY": str(module.parents[1] / "libmpimgr.so"),
           "MPIMGR_TUNING": "mumps_entries=1", "OMP_NUM_THREADS": "1"}
    result = run(launch, ranks, rig.peer("real") / "bin/python", "-B", SOURCE / "tests/solve/on_mumps.py", env=env)
    assert result.stdout == "passed\n" and result.stderr == ""


def test_one_for_another_mpi_and_an_empty_prefix_are_refused(tmp_path):
    for prefix, cause in [(rig.peer("real"), "another MPI|does not link"), (tmp_path, "has no dmumps_c.h")]:
        output = run("meson", "setup", tmp_path / prefix.name, SOURCE, "-Dmpi=mpich", "-Dfortran=disabled",
                     f"-Dmumps={prefix}", status=1).stdout
        assert re.search(f"ERROR.*cannot be used: .*({cause})", output), output
