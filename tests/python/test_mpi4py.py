"""The package with conda-forge's mpi4py, NumPy and SciPy, on MPICH 5."""
import pytest
from harness import SOURCE
from peer import on_peer


def python(script, *arguments, **options):
    return on_peer("python", SOURCE / "tests/python" / script, *arguments, ranks=3, **options)


@pytest.mark.parametrize("way", ["end", "finalize"])
def test_a_communicator_goes_both_ways(way):
    result = python("with_mpi4py.py", way)
    assert "".join(result.stdout.split()) == "passed" * 3 and result.stderr == ""


def test_a_plain_exit_ends_a_job_that_mpi4py_started():
    result = python("with_mpi4py.py", "leave", status=None)
    assert result.returncode != 0 and "has exited" in result.stderr


def test_an_exit_status_is_the_jobs():
    python("with_mpi4py.py", "status", status=3)


@pytest.mark.parametrize("way", ["fail", "exit"])
def test_one_ranks_failure_ends_a_job_that_mpi4py_started(way):
    result = python("with_mpi4py.py", way, status=None)
    assert result.returncode != 0 and "KeyError: 'lost'" in result.stderr


@pytest.mark.parametrize("check", ["0", "1"])
def test_the_newest_numpy_and_scipy_work(check, tmp_path):
    assert python("on_ranks.py", tmp_path, env={"MPIMGR_CHECK": check}).stdout.count("passed") == 3
