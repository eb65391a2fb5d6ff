"""The exported arrays suit real PETSc, from conda-forge."""
import sys

import pytest
from harness import SOURCE

sys.path.append(str(SOURCE / "tests/bench"))


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_petsc_solves_a_system_from_the_split_arrays(ranks):
    import rig
    assert rig.launch("real", ranks, [rig.build("real", "tests/bench/petsc_solve")])[0]["error"] < 1e-9
