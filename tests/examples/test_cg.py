from harness import BUILD, run


def test_residuals_have_the_same_bits_on_any_number_of_ranks_and_threads():
    histories = {run(BUILD / "tests/examples/cg-c", ranks=ranks, env={"OMP_NUM_THREADS": str(threads)}).stdout
                 for ranks, threads in [(1, 2), (2, 1), (3, 3), (7, 1)]}
    assert len(histories) == 1
    assert histories.pop().count("residual") > 50
