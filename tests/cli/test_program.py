"""The mpimgr program, with SciPy as the oracle."""
import json
import os
import pty
import resource

import harness
import numpy as np
import pytest
import scipy.io
import scipy.sparse

PROGRAM = harness.BUILD / "src/cli/mpimgr"
CONFIG = (harness.BUILD / "src/config.hpp").read_text()
STRATEGIES = ["rows", "entries", "grid"] + (["graph"] if "MPIMGR_HAVE_METIS 1" in CONFIG else [])
BANNER = "%%MatrixMarket matrix coordinate real general\n"
# tests/io reads the conformance files, many to a launch.
REAL_MATRICES = [path for path in harness.extra_matrices() if path.stat().st_size >= 1000]


def mpimgr(*words, **options):
    """Alone or under mpiexec, all traffic stays on this machine."""
    env = {"UCX_NET_DEVICES": "lo", "FI_TCP_IFACE": "lo", "HWLOC_PLUGINS_PATH": "/nonexistent",
           "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader", "OMPI_MCA_oob_tcp_if_include": "lo"}
    return harness.run(PROGRAM, *words, env={**env, **options.pop("env", {})}, **options)


def save(path, matrix):
    scipy.io.mmwrite(path, matrix, precision=17, symmetry="general")
    return path


def sample(rows, cols, complex_values=False):
    draw = np.random.default_rng(rows)
    values = draw.normal(size=(rows, cols)) + (1j * draw.normal(size=(rows, cols)) if complex_values else 0)
    return scipy.sparse.coo_matrix(values * (draw.random((rows, cols)) < (0.3 if cols > 1 else 1)))


def product(folder, a, x, *flags, ranks):
    """Multiplies by the program, and returns y and the report."""
    x_flags = [] if x is None else ["--x", save(folder / "x.mtx", x)]
    printed = mpimgr("multiply", a, *x_flags, "-o", folder / "y.mtx", "--json", *flags, ranks=ranks).stdout
    return scipy.io.mmread(folder / "y.mtx"), json.loads(printed)


def assert_product(y, a, x):
    assert y.shape == (a.shape[0], 1)
    assert np.all(abs(y - a @ x) <= 1e-13 * (abs(a) @ abs(x)))


@pytest.mark.parametrize("path", REAL_MATRICES, ids=lambda path: path.name)
def test_real_matrices_give_scipys_product(path, tmp_path):
    a = scipy.io.mmread(path).tocsr()
    x = sample(a.shape[1], 1).toarray()
    for ranks in harness.rank_counts(2, 7):
        y, report = product(tmp_path, path, x, ranks=ranks)
        assert_product(y, a, x)
        assert (report["rows"], report["cols"], report["entries"], report["ranks"]) == (*a.shape, a.nnz,
                                                                                        ranks)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("flags, operation", [([], lambda a: a), (["--transpose"], lambda a: a.T),
                                              (["--adjoint"], lambda a: a.T.conj())])
def test_x_and_y_are_in_the_files_order(strategy, flags, operation, tmp_path):
    a = sample(31, 31 if flags != ["--transpose"] else 20, complex_values=True)
    x = sample(31, 1, complex_values=True).toarray()
    y, _ = product(tmp_path, save(tmp_path / "a.mtx", a), x, "--partition", strategy, *flags,
                   ranks=4 if strategy == "grid" else 3)
    assert_product(y, operation(a), x)


@pytest.mark.parametrize("complex_a, x", [(False, None), (True, None), (False, sample(7, 1, True).toarray()),
                                          (True, sample(7, 1).toarray())])
def test_x_is_ones_or_real_or_complex_whatever_the_matrix(complex_a, x, tmp_path):
    a = sample(5, 7, complex_a)
    y, _ = product(tmp_path, save(tmp_path / "a.mtx", a), x, "--repeat", 3, ranks=None)
    assert_product(y, a, np.ones((7, 1)) if x is None else x)


def test_reproducible_output_is_the_same_text(tmp_path):
    a, x, texts = save(tmp_path / "a.mtx", sample(90, 90)), sample(90, 1).toarray(), set()
    for ranks, strategy in [(1, "rows"), (3, "entries"), (5, "rows")]:
        product(tmp_path, a, x, "--reproducible", "--partition", strategy, ranks=ranks)
        texts.add((tmp_path / "y.mtx").read_text())
    assert len(texts) == 1


@pytest.fixture
def small(tmp_path):
    """A folder with a.mtx in it."""
    (tmp_path / "a.mtx").write_text(BANNER + "3 3 4\n1 1 1\n1 2 2\n2 3 3\n3 3 4\n")
    return tmp_path


def test_the_report_follows_an_owners_file(small):
    (small / "owners").write_text("1\r\n0\r\n1\r\n\r\n")
    printed = mpimgr("multiply", "a.mtx", "--partition", "owners", "-o", "y.mtx", ranks=2, cwd=small).stdout
    rows = {line[:15].strip(): line[16:] for line in printed.splitlines()}
    assert rows["shape"] == "3 x 3, 4 entries, float64"
    assert (rows["entries a rank"], rows["imbalance"], rows["volume"]) == ("1 to 3", "1.500", "2")
    assert rows["format"] and all(rows[step].endswith("s") for step in ["read", "set-up", "multiply"])
    assert (small / "y.mtx").read_text() == "%%MatrixMarket matrix array real general\n3 1\n3\n3\n4\n"


def test_a_block_size_keeps_rows_together(tmp_path):
    path = save(tmp_path / "a.mtx", scipy.sparse.identity(20))
    assert product(tmp_path, path, None, "--block-size", 5, ranks=3)[1]["entries_per_rank"] == [10, 5, 5]


def test_full_precision_spares_a_large_solve_its_corrections(tmp_path):
    """On a copy in single precision, each replacement of the residual is one more multiply."""
    mpimgr("generate", "diffusion", 22, "-o", "a.petsc", cwd=tmp_path)
    full, mixed = (json.loads(mpimgr("solve", "a.petsc", "--json", *flags, cwd=tmp_path).stdout)
                   for flags in (["--full-precision"], []))
    assert full["multiplies"] == full["iterations"] + 1 and mixed["multiplies"] > mixed["iterations"] + 1


def test_a_files_name_stays_text_in_json(small):
    name = os.fsdecode(b'a"\\\n\xff.mtx')
    (small / "a.mtx").rename(small / name)
    assert json.loads(mpimgr("multiply", name, "--json", cwd=small).stdout)["file"] == 'a"\\\n\ufffd.mtx'


@pytest.mark.parametrize("status, words, content, phrase", [
    (1, "multiply none.mtx", "", "mpimgr: none.mtx: cannot open"),
    (1, "multiply f", BANNER + "2 2 2\n1 1 1\n2 2 x\n", "mpimgr: f: line 4: the value 'x' is not a number"),
    (1, "multiply f", BANNER + "1 9000000000000000 0\n", "1 x 9000000000000000 need"),
    (1, "multiply a.mtx --x f", BANNER + "2 1 0\n", "f: line 2: expected a vector of length 3"),
    (1, "multiply a.mtx -o none/y.mtx", "", "none/y.mtx: cannot write"),
    (1, "multiply a.mtx --partition f", "0\n3\n1\n", "f: line 2: the owner is 3"),
    (1, "multiply a.mtx --partition f", "0\n1 1\n1\n", "f: line 2: expected one rank's number"),
    (1, "multiply a.mtx --partition f", "0\n1\n", "2 owners, but the matrix has 3 rows"),
    (1, "generate fem 2 -o none/a.mtx", "", "none/a.mtx: cannot write"),
    (2, "multiply a.mtx --partition columns", "", "'columns' is not rows, entries, graph, parallel-graph or grid"),
    (2, "multiply a.mtx --transpose --adjoint", "", "excludes"),
    (2, "multiply a.mtx --repeat 0", "", "--repeat"),
    (2, "generate sphere 2 -o b.mtx", "", "sphere"),
    (1, "multiply a.mtx --block-size 2", "", "mpimgr: --block-size is 2, which does not divide the 3 rows"),
    (2, "multiply a.mtx --file-type int8", "", "--file-type"),
    (2, "divide a.mtx", "", "there is no command 'divide'"),
])
def test_an_error_is_printed_once_with_its_status(small, status, words, content, phrase):
    (small / "f").write_text(content)
    result = mpimgr(*words.split(), ranks=3, cwd=small, status=status)
    assert result.stdout == ""
    assert result.stderr.count("mpimgr: ") == 1 and phrase in result.stderr


def test_help_and_version_are_printed_once():
    assert mpimgr("--help", ranks=2).stdout.count("Usage:") == 1
    assert "--reproducible" in mpimgr("multiply", "--help").stdout
    assert "Usage:" in mpimgr(status=2).stderr
    info = json.loads(mpimgr("info", "--json", ranks=3, env={"OMP_NUM_THREADS": "1"}).stdout)
    assert (info["ranks"], info["nodes"], info["threads"]) == (3, 1, 1)
    assert ("metis" in info["features"]) == ("graph" in STRATEGIES)
    assert info["mpi_version"] in mpimgr("info").stdout
    assert mpimgr("--version").stdout == f"mpimgr {info['version']}\n"


@pytest.mark.parametrize("rank", ["0", "3"])
def test_under_the_wrong_launcher_every_process_fails(rank):
    other = "OMPI_COMM_WORLD" if json.loads(mpimgr("info", "--json").stdout)["mpi"] == "MPICH" else "PMI"
    assert "mpiexec" in mpimgr("info", env={f"{other}_SIZE": "4", f"{other}_RANK": rank}, status=1).stderr


def test_tasks_of_srun_that_each_run_alone_are_warned_and_go_on():
    result = mpimgr("info", "--json", env={"SLURM_STEP_NUM_TASKS": "4"})
    assert json.loads(result.stdout)["ranks"] == 1 and result.stderr.count("srun started 4 tasks") == 1
    assert mpimgr("info", env={"SLURM_STEP_NUM_TASKS": "1"}).stderr == ""


def test_generate_writes_the_stencil(tmp_path):
    mpimgr("generate", "stencil", 4, "-o", tmp_path / "a.mtx", ranks=2)
    line = scipy.sparse.diags([1, 1, 1], [-1, 0, 1], (4, 4)).toarray()
    expected = 27 * np.eye(64) - np.kron(np.kron(line, line), line)
    np.testing.assert_array_equal(scipy.io.mmread(tmp_path / "a.mtx").toarray(), expected)


def test_a_long_read_shows_progress_on_a_terminal_only(tmp_path):
    (tmp_path / "a.mtx").write_text(BANNER + "1 1 1\n" + ("%" * 999 + "\n") * 40000 + "1 1 1\n")
    assert mpimgr("multiply", tmp_path / "a.mtx").stderr == ""
    assert "% of 38 MiB" in mpimgr("multiply", tmp_path / "a.mtx", "--progress", ranks=2).stderr
    screen, terminal = pty.openpty()
    # mpiexec gives its ranks pipes, so the rank itself is pointed at the terminal.
    harness.run("sh", "-c", '"$0" multiply "$1" 2>"$2"', PROGRAM, tmp_path / "a.mtx", os.ttyname(terminal),
                ranks=1,
                env={"OMP_NUM_THREADS": "1"})
    os.write(terminal, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(screen, 4096)
    assert shown.count(b"% of 38 MiB") > 1 and shown.endswith(b"\r\x1b[Kend")


@pytest.mark.skipif("-fsanitize=address" in (harness.BUILD / "compile_commands.json").read_text(),
                    reason="ASan reserves more address space than the cap")
@pytest.mark.parametrize("sizes, length, phrase", [
    ("400000000 1 1", 100, "a matrix of 400000000 x 1 with 1 entries needs"),
    ("1 1000000000 1", 100, "a matrix of 1 x 1000000000 need 3814 MiB"),
    ("9 9 2000000000", 1 << 36, "the limit is 2048 MiB"),
    ("9 9 9000000000", 1 << 33, "too short"),
    ("9 9 1", 1 << 36, "line 4: the line is longer than the limit of 65536 bytes"),
])
def test_refusals_fit_under_caps_on_memory_and_time(sizes, length, phrase, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    (tmp_path / "a.mtx").write_text(f"{BANNER}{sizes}\n1 1 1\n")
    os.truncate(tmp_path / "a.mtx", length)  # A hole, which takes no disk.
    result = mpimgr("multiply", tmp_path / "a.mtx", ranks=2, status=1, preexec_fn=cap,
                    env={"OMP_NUM_THREADS": "1"})
    assert phrase in result.stderr
