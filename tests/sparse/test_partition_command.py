"""`mpimgr partition`, against SciPy."""
import json
import os
import resource
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
import scipy.io
import scipy.sparse

import harness

PROGRAM = harness.BUILD / "src/cli/mpimgr"
SVG = "{http://www.w3.org/2000/svg}"
HAVE_METIS = "MPIMGR_HAVE_METIS 1" in (harness.BUILD / "src/config.hpp").read_text()
needs_metis = pytest.mark.skipif(not HAVE_METIS, reason="built without METIS")


def partition(matrix, parts, *flags, **options):
    return harness.run(PROGRAM, "partition", matrix, "--parts", parts, *flags, **options)


def plan(matrix, parts, *flags, **options):
    return json.loads(partition(matrix, parts, "--json", *flags, **options).stdout)


def written(path, matrix):
    scipy.io.mmwrite(path, scipy.sparse.coo_matrix(matrix), symmetry="general")
    return path


def figures(path, owners, parts, grid_cols=1):
    """The imbalance and volume of a square matrix."""
    entries = scipy.io.mmread(path).tocsr().tocoo()
    holders = owners[entries.row] // grid_cols * grid_cols + owners[entries.col] % grid_cols
    volume = sum(len({(holder, i) for holder, i in zip(holders, indices) if owners[i] != holder})
                 for indices in (entries.row, entries.col))
    return pytest.approx(np.bincount(holders).max() * parts / entries.nnz), volume


@pytest.fixture(scope="module")
def skewed(tmp_path_factory):
    path = tmp_path_factory.mktemp("matrices") / "rmat.mtx"
    harness.run(PROGRAM, "generate", "rmat", 9, "-o", path)
    return path


@pytest.mark.parametrize("strategy", ["rows", "entries", "grid", pytest.param("graph", marks=needs_metis)])
def test_the_figures_are_those_of_the_owners_written(skewed, tmp_path, strategy):
    found = plan(skewed, 6, "--partition", strategy, "-o", tmp_path / "owners")
    owners = np.loadtxt(tmp_path / "owners", dtype=int)
    assert (found["rows"], found["cols"], found["parts"], len(owners)) == (512, 512, 6, 512)
    assert found["grid"] == ([3, 2] if strategy == "grid" else [6, 1])
    assert (found["imbalance"], found["volume"]) == figures(skewed, owners, 6, found["grid"][1])


def test_multiply_takes_the_owners_written(skewed, tmp_path):
    found = plan(skewed, 3, "--partition", "graph" if HAVE_METIS else "entries", "-o", tmp_path / "owners")
    run = harness.run(PROGRAM, "multiply", skewed, "--partition", tmp_path / "owners", "--json", ranks=3)
    report = json.loads(run.stdout)
    assert (report["entries_per_rank"], report["volume"]) == (found["entries_per_part"], found["volume"])


def test_a_file_of_owners_is_measured(skewed, tmp_path):
    owners = np.arange(512) % 5
    np.savetxt(tmp_path / "owners", owners, fmt="%d")
    found = plan(skewed, 5, "--partition", tmp_path / "owners")
    assert (found["imbalance"], found["volume"]) == figures(skewed, owners, 5)
    assert "line 5" in partition(skewed, 4, "--partition", tmp_path / "owners", status=1).stderr


def test_with_no_strategy_it_reports_rows_and_compares_all_once(skewed):
    found = plan(skewed, 4, ranks=3)
    assert found["partition"] == "rows" and found["volume"] == found["strategies"][0]["volume"]
    names = [row["partition"] for row in found["strategies"]]
    assert names == ["rows", "entries", "grid"] + ["graph"] * HAVE_METIS
    text = partition(skewed, 4).stdout
    assert text.endswith(f"recommended: --partition {found['recommended']}\n")
    assert all(f" {row['imbalance']:.3f} " in text for row in found["strategies"])


def test_the_recommendation_follows_the_structure(tmp_path):
    band = scipy.sparse.diags([1.0] * 9, range(-4, 5), shape=(4000, 4000), format="csr")
    assert plan(written(tmp_path / "band.mtx", band), 4)["recommended"] == "rows"
    wide = scipy.sparse.diags([1.0] * 61, range(-30, 31), shape=(1000, 1000))
    uneven = scipy.sparse.block_diag([wide, band])
    assert plan(written(tmp_path / "uneven.mtx", uneven), 4)["recommended"] == "entries"
    arrow = scipy.sparse.vstack([np.ones((1, 20000)), scipy.sparse.eye(19999, 20000, 1)])
    assert plan(written(tmp_path / "arrow.mtx", arrow), 16)["recommended"] == "grid"
    if HAVE_METIS:
        order = np.random.default_rng(1).permutation(4000)
        assert plan(written(tmp_path / "shuffled.mtx", band[order][:, order]), 4)["recommended"] == "graph"


@needs_metis
@pytest.mark.parametrize("name, volume",
                         [("bcsstk13", 3800), ("bcspwr10", 449), ("rajat01", 4625), ("cryg2500", 619)])
def test_graph_is_no_worse_than_plain_metis(name, volume):
    paths = [path for path in harness.extra_matrices() if path.stem == name]
    if not paths:
        pytest.skip("not in MPIMGR_TEST_MATRICES")
    found = plan(paths[0], 16, "--partition", "graph")
    assert found["imbalance"] <= 1.05 and found["volume"] <= volume


def test_the_picture_shows_the_entries_the_boundaries_and_the_loads(tmp_path):
    matrix = written(tmp_path / "a<&>.mtx", [[1, 1, 0, 0], [0, 0, 0, 1], [0, 0, 0, 0], [1, 0, 0, 0]])
    partition(matrix, 2, "--svg", tmp_path / "a.svg")
    picture = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert "".join(path.get("d") for path in picture.find(SVG + "g")) == "M0 0h2M3 1h1M0 3h1"
    assert picture.find(SVG + "path").get("d").count("M") == 2
    first, second = [float(bar.get("width")) for bar in picture.findall(SVG + "rect")[-2:]]
    assert first == pytest.approx(3 * second, rel=0.01)


def test_the_picture_stays_small(tmp_path):
    positions = np.random.default_rng(2).integers(100000, size=(2, 50000))
    noise = scipy.sparse.coo_matrix((np.ones(50000), positions), shape=(100000, 100000))
    path = written(tmp_path / "noise.mtx", noise)
    partition(path, 5000, "--partition", "rows", "--svg", tmp_path / "a.svg")
    assert (tmp_path / "a.svg").stat().st_size < 150000


@pytest.mark.parametrize("size", ["0 0 0", "3 0 0", "1 1 0", "1 1099511627776 1\n1 1099511627776 5"])
def test_odd_shapes_and_more_parts_than_rows(tmp_path, size):
    (tmp_path / "a.mtx").write_text(f"%%MatrixMarket matrix coordinate real general\n{size}\n")
    found = plan(tmp_path / "a.mtx", 6, "--svg", tmp_path / "a.svg")
    assert [found["rows"], found["cols"], found["entries"]] == [int(word) for word in size.split()[:3]]
    ElementTree.parse(tmp_path / "a.svg")
    assert "nan" not in (tmp_path / "a.svg").read_text()


def test_bad_usage_and_bad_data(skewed, tmp_path):
    partition(skewed, 0, status=2)
    partition(skewed, 2 ** 31, status=2)
    partition(skewed, 2, "--partition", "columns", status=2)
    assert partition(tmp_path / "none.mtx", 2, status=1, ranks=2).stderr.count("none.mtx") == 1
    assert "cannot write" in partition(skewed, 2, "-o", tmp_path / "no/such/folder", status=1).stderr


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a.mtx").write_text("%%MatrixMarket matrix coordinate real general\n3000000 1 0\n")
    (tmp_path / "owners").write_text("old")
    limit = 1 << 24  # MPI's own shared memory must fit.
    result = partition(tmp_path / "a.mtx", 100000, "--partition", "rows", "-o", tmp_path / "owners",
                       status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert "owners: cannot write" in result.stderr
    assert (tmp_path / "owners").read_text() == "old" and sorted(os.listdir(tmp_path)) == ["a.mtx", "owners"]
