"""mpimgr solve, with SciPy as the judge."""
import json
import re
from xml.etree import ElementTree

import harness
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from hard_systems import grid_laplacian, helmholtz

PROGRAM = harness.BUILD / "src/cli/mpimgr"


def solve(*words, ranks=1, **options):
    return harness.run(PROGRAM, "solve", *words, ranks=ranks, **options)


def save(path, matrix):
    scipy.io.mmwrite(path, matrix, precision=17, symmetry="general")
    return path


def residual(a, b, x):
    return np.linalg.norm(b - a @ x) / np.linalg.norm(b)


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    paths = {kind: tmp_path_factory.mktemp(kind) / "a.mtx" for kind in ["diffusion", "flow"]}
    for kind, path in paths.items():
        harness.run(PROGRAM, "generate", kind, 6, "-o", path, ranks=1)
    return paths


@pytest.mark.parametrize("kind, excess, method", [("diffusion", 0.001, "cg"), ("flow", 0.01, "bicgstab")])
def test_the_generated_kinds_are_as_documented_and_get_their_method(generated, tmp_path, kind, excess, method):
    a = scipy.io.mmread(generated[kind]).tocsr()
    weights = -(a - scipy.sparse.diags(a.diagonal())).data
    assert (a.nnz, len(weights)) == (16 ** 3, 16 ** 3 - 6 ** 3)
    assert 0.1 <= weights.min() < 0.11 and 0.99 < weights.max() < 1
    assert np.allclose(a.sum(axis=1), excess, rtol=0, atol=1e-13)
    assert ((a != a.T).nnz == 0) == (kind == "diffusion")

    report = json.loads(solve(generated[kind], "--preconditioner", "jacobi", "-o", tmp_path / "x.mtx", "--json",
                              ranks=3).stdout)
    assert (report["method"], report["preconditioner"], report["b"]) == (method, "jacobi", "ones")
    true = residual(a, np.ones((216, 1)), scipy.io.mmread(tmp_path / "x.mtx"))
    assert true <= 1e-8 and report["residual"] == pytest.approx(true, abs=1e-11)


def test_the_flags_reach_the_solver_and_a_complex_b_makes_x_complex(generated, tmp_path):
    b = np.arange(216).reshape(-1, 1) * (1 + 2j)
    flags = ["--method", "gmres", "--restart", 50, "--preconditioner", "ilu", "--tolerance", 1e-3, "--partition",
             "entries", "--b", save(tmp_path / "b.mtx", b), "-o", tmp_path / "x.mtx", "--json", "--progress"]
    result = solve(generated["flow"], *flags, ranks=2)
    report = json.loads(result.stdout)
    assert (report["method"], report["preconditioner"], report["converged"]) == ("gmres", "ilu", True)
    assert 1e-6 < residual(scipy.io.mmread(generated["flow"]), b, scipy.io.mmread(tmp_path / "x.mtx")) <= 1e-3
    assert "iteration 1, residual" in result.stderr


def test_a_reproducible_solve_writes_the_same_file_on_any_ranks(generated, tmp_path):
    for ranks, partition in [(1, "rows"), (3, "entries")]:
        solve(generated["flow"], "--reproducible", "--partition", partition, "-o", tmp_path / f"{ranks}", ranks=ranks)
    assert (tmp_path / "1").read_text() == (tmp_path / "3").read_text()


def test_not_converging_is_status_1_with_a_report_and_a_picture_but_no_x(generated, tmp_path):
    result = solve(generated["flow"], "--preconditioner", "jacobi", "--max-iterations", 5, "-o", tmp_path / "x.mtx",
                   "--svg", tmp_path / "r.svg", ranks=2, status=1)
    assert "all ones" in result.stdout and "did not converge in 5 iterations" in result.stdout
    assert result.stderr.count("mpimgr: BiCGStab with Jacobi did not converge: it reached the limit") == 1
    assert not (tmp_path / "x.mtx").exists()
    line = ElementTree.parse(tmp_path / "r.svg").find("{*}polyline")
    assert len(line.get("points").split()) == 6


@pytest.mark.parametrize("flag, value", [("--method", "lu"), ("--tolerance", "0"), ("--tolerance", "nan"),
                                         ("--max-iterations", "0")])
def test_a_bad_flag_is_status_2(generated, flag, value):
    assert flag in solve(generated["flow"], flag, value, status=2).stderr


def test_b_comes_from_a_petsc_file_that_holds_it_after_the_matrix(generated, tmp_path):
    b = np.arange(216.0).reshape(-1, 1)
    harness.run(PROGRAM, "convert", generated["flow"], tmp_path / "a.petsc", ranks=1)
    with open(tmp_path / "a.petsc", "ab") as file:
        file.write(np.array([1211214, 216], ">i4").tobytes() + b.astype(">f8").tobytes())
    report = json.loads(solve(tmp_path / "a.petsc", "-o", tmp_path / "x.mtx", "--json", ranks=2).stdout)
    assert report["b"] == str(tmp_path / "a.petsc")
    assert residual(scipy.io.mmread(generated["flow"]), b, scipy.io.mmread(tmp_path / "x.mtx")) <= 1e-8


def test_a_matrix_that_is_not_square_is_refused(tmp_path):
    assert "not square" in solve(save(tmp_path / "a.mtx", scipy.sparse.eye(3, 4)), status=1).stderr


def test_several_columns_and_a_null_space(tmp_path):
    a, b = grid_laplacian(6, 2, neumann=True), np.random.default_rng(0).normal(size=(36, 3))
    words = [save(tmp_path / "a.mtx", a), "--b", save(tmp_path / "b.mtx", b), "-o", tmp_path / "x.mtx", "--json"]
    for null_space, method in [("constant", "direct"), (save(tmp_path / "n.mtx", np.ones((36, 1))), "cg")]:
        report = json.loads(solve(*words, "--null-space", null_space, "--method", method, ranks=2).stdout)
        assert np.allclose(scipy.io.mmread(tmp_path / "x.mtx"), np.linalg.pinv(a.toarray(), 1e-10) @ b, atol=1e-7)
        assert (report["columns"], report["method"]) == (3, method)
        assert report["removed"] == pytest.approx(np.max(6 * np.abs(b.mean(0)) / np.linalg.norm(b, axis=0)))


def test_factors_that_would_not_fit_are_not_made_and_their_size_is_told(tmp_path):
    path, little = save(tmp_path / "a.mtx", helmholtz(18, 3, 1.5)), {"MPIMGR_TUNING": "factor_bytes=6000000"}
    message = solve(path, "--method", "direct", ranks=2, status=1, env=little).stderr
    assert re.search(r"would need about (1\d|2[0-4]) MB on one rank, which may use 6 MB.*more memory", message), message
    words = [path, "--tolerance", 1e-30, "--max-iterations", 1000]
    assert "the direct method was not tried, since the factors would need" in solve(*words, status=1, env=little).stderr


def test_the_last_iterations_are_left_to_the_factors(tmp_path):
    report = json.loads(solve(save(tmp_path / "a.mtx", helmholtz(24, 3, 5.5) + 0.5 * scipy.sparse.eye(24 ** 3, k=1)),
                              "--max-iterations", 1000, "--json").stdout)
    assert (report["method"], report["converged"]) == ("direct", True)


def test_multigrid_takes_coordinates_and_reports_its_levels(tmp_path):
    harness.run(PROGRAM, "generate", "beam", 3, "-o", tmp_path / "a.mtx")
    np.savetxt(tmp_path / "xyz.txt", np.indices((19, 4, 4)).reshape(3, -1).T)
    flags = [tmp_path / "a.mtx", "--preconditioner", "multigrid", "--coordinates", tmp_path / "xyz.txt"]
    lines = solve(*flags, "--block-size", 3, "-o", tmp_path / "x.mtx", ranks=3).stdout
    assert re.search(r"level 0 +912 rows, 49500 entries, on 3 ranks\nlevel 1 +\d+ rows, .* on 1 rank\n", lines)
    assert int(re.search(r"converged in (\d+)", lines)[1]) < 22
    wanted = np.linalg.solve(scipy.io.mmread(tmp_path / "a.mtx").toarray(), np.ones(912))
    assert np.allclose(scipy.io.mmread(tmp_path / "x.mtx").ravel(), wanted, rtol=0, atol=1e-6 * wanted.max())
    assert "is 304 x 3, but" in solve(*flags, status=1).stderr
