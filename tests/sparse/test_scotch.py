"""The parallel-graph strategy on each MPI with a PT-Scotch made for it, and the refusal of any other."""
import json
import re
import sys
from pathlib import Path

import pytest
from harness import SOURCE, run
from peer import on_peer

sys.path.append(str(SOURCE / "tests/bench"))
import rig  # noqa: E402

QUICK = ["-Doptimization=0", "-Dunity=on", "-Dunity_size=24", "-Dfortran=disabled", "-Dtests=true"]
USERS = "ParallelGraph.*:BlockSize.Every*:DistributedLine.Is*"
[DEBIAN_WIDE] = Path("/usr/lib").glob("*/scotch-int64")


def prefix(folder, headers, libraries):
    """Debian keeps each integer width in folders that are no prefix."""
    folder.mkdir()
    (folder / "include").symlink_to(headers)
    (folder / "lib").symlink_to(libraries)
    return folder


def configure(folder, mpi, scotch, status=0):
    again = ["--reconfigure"] * (folder / "build.ninja").exists()
    return run("meson", "setup", *again, folder, SOURCE, *QUICK, f"-Dmpi={mpi}", f"-Dscotch={scotch}",
               status=status, timeout=600).stdout


def check_strategy(folder, matrix):
    run("ninja", "-C", folder, "tests/placement_test", "tests/libyield.so", "src/cli/mpimgr", timeout=3000)
    launch, program = folder / "tests/launch", folder / "src/cli/mpimgr"
    for ranks in (1, 3, 7):
        output = run(launch, ranks, folder / "tests/placement_test", f"--gtest_filter={USERS}", timeout=600).stdout
        assert "4 passed, 0 failed, 0 skipped" in output
    run(launch, 1, program, "generate", "stencil", 12, "-o", matrix)
    by_rows, by_graph = (json.loads(run(launch, 8, program, "multiply", matrix, "--partition", name, "--json", "-o",
                                        matrix.with_name(name)).stdout) for name in ("rows", "parallel-graph"))
    assert by_graph["volume"] < by_rows["volume"] * 0.7 and by_graph["imbalance"] <= 1.05
    assert matrix.with_name("rows").read_text() == matrix.with_name("parallel-graph").read_text()


def test_debians_on_open_mpi_in_both_widths(tmp_path):
    folder, wide = SOURCE / "build-scotch", prefix(tmp_path / "wide", "/usr/include/scotch-int64", DEBIAN_WIDE)
    for scotch, libraries in [("auto", "/lib/"), (wide, f"{wide}/lib/")]:
        assert re.search(r"scotch *: YES", configure(folder, "ompi-c", scotch))
        check_strategy(folder, tmp_path / "a.mtx")
        assert re.search(rf"libptscotch\S* => \S*{libraries}", run("ldd", folder / "capi/libmpimgr.so").stdout)


def test_conda_forges_on_mpich(tmp_path):
    assert re.search(r"scotch *: YES", configure(tmp_path / "build", rig.peer("real") / "bin/mpicc", rig.peer("real")))
    # The benchmarks' build finds the same one by itself, beside its MPI.
    check_strategy(rig.build("real", "tests/placement_test").parents[1], tmp_path / "a.mtx")


def test_it_works_under_a_decimal_comma_and_leaves_that(tmp_path):
    run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE")
    result = on_peer("python", "-c", """import locale, mpimgr
locale.setlocale(locale.LC_NUMERIC, 'de_DE')
a = mpimgr.Matrix.scatter(mpimgr.Comm.world(), mpimgr.generate('stencil', 8), strategy=mpimgr.Strategy.PARALLEL_GRAPH)
assert a.info()['imbalance'] < 1.1 and locale.localeconv()['decimal_point'] == ','
""", ranks=3, env={"LOCPATH": str(tmp_path)})
    assert result.stderr == ""


@pytest.mark.parametrize("mpi, scotch, cause", [("mpich", "/usr", "made for another MPI"),
                                                ("ompi-c", "peer", "made for another MPI"),
                                                ("mpich", "peer", "does not link with this MPI")])
def test_one_for_another_mpi_is_refused(mpi, scotch, cause, tmp_path):
    output = configure(tmp_path, mpi, rig.peer("real") if scotch == "peer" else scotch, status=1)
    assert re.search(f"ERROR.*cannot be used: .*{cause}", output), output


def test_an_installed_one_for_another_mpi_is_left_out(tmp_path):
    output = configure(tmp_path, "mpich", "auto")
    assert "Leaving out the PT-Scotch in /usr" in output and re.search(r"scotch *: NO", output)


def test_a_header_of_the_other_width_and_an_empty_prefix_are_refused(tmp_path):
    mixed = prefix(tmp_path / "mixed", "/usr/include/scotch", DEBIAN_WIDE)
    assert "their integers have 4 and 8 bytes" in configure(tmp_path / "first", "ompi-c", mixed, status=1)
    assert "has no ptscotch.h" in configure(tmp_path / "second", "ompi-c", tmp_path, status=1)
