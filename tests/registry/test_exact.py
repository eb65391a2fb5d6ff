import sys
from pathlib import Path

import pytest
from harness import rank_counts, run


@pytest.mark.parametrize("ranks, threads, check, reals", [
    (1, 3, "0", ["float32", "float64"]), (3, 1, "1", ["float32"]), (rank_counts(7)[-1], 2, "0", ["float64"])])
def test_sums_dots_and_allreduces_are_correctly_rounded(ranks, threads, check, reals):
    result = run(sys.executable, Path(__file__).with_name("exact_ranks.py"), *reals, ranks=ranks,
                 env={"OMP_NUM_THREADS": str(threads), "OPENBLAS_NUM_THREADS": "1", "MPIMGR_CHECK": check})
    assert result.stdout.count("checked") == ranks
