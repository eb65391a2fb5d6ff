"""The kernels' tests on three threads, under ThreadSanitizer."""
from harness import SOURCE
from standalone import compile_all, objects_without_highway, program, targets_that_pass

COMPILER = ["g++", "-fsanitize=thread"]


def test_no_two_threads_race(tmp_path):
    objects = objects_without_highway(COMPILER, tmp_path)
    objects += compile_all(COMPILER, [SOURCE / "tests/support/plain_threads.cpp"], tmp_path)
    tests = program([*COMPILER, "-O1"], objects, tmp_path, ["-lhwy"])
    # The sanitizer fails the run if it finds a race. It needs fixed addresses on recent kernels.
    assert "none" in targets_that_pass("setarch", "-R", tests, folder=tmp_path)
