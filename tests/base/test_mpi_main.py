from harness import BUILD, run

PROGRAM = BUILD / "tests/base/fails_on_odd_ranks"


def test_a_failure_away_from_rank_0_fails_the_run_and_prints_once():
    result = run(PROGRAM, ranks=5, status=1)
    assert result.stdout.count("an odd rank") == 1
    assert "rank 1 3: " in result.stdout


def test_no_failure_passes():
    assert "1 tests on 1 ranks, 0 failing" in run(PROGRAM, ranks=1).stdout
