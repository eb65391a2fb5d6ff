"""mpimgr eigen, with the LAPACK under NumPy as the oracle."""
import json

import numpy as np
import pytest
import scipy.io
import scipy.linalg
import scipy.sparse
from test_program import CONFIG, mpimgr

pytestmark = pytest.mark.skipif("MPIMGR_HAVE_EIGEN 1" not in CONFIG, reason="needs Eigen")


def write_ring(folder, hop):
    """Its eigenvalues come in pairs if `hop` is real."""
    forward = hop * np.roll(np.eye(8), 1, axis=1)
    dense = 2 * np.eye(8) - forward - forward.conj().T
    scipy.io.mmwrite(folder / "a.mtx", scipy.sparse.coo_matrix(dense))
    return dense


def read_petsc_vectors(path):
    return np.fromfile(path, [("id", ">i4"), ("length", ">i4"), ("values", ">f8", 8)])["values"].T


@pytest.mark.parametrize("hop, flags, name, read", [
    (1, [], "v.mtx", scipy.io.mmread),
    (1, ["--partition", "grid"], "v.petsc", read_petsc_vectors),
    (0.6 + 0.8j, ["--highest", "--partition", "owners"], "v.npy", np.load),
    (0.6 + 0.8j, ["--reproducible"], "v.npz", lambda path: scipy.sparse.load_npz(path).toarray())])
def test_the_values_are_printed_and_the_vectors_are_the_files_columns(tmp_path, hop, flags, name, read):
    if name == "v.npz" and "MPIMGR_HAVE_ARCHIVE 1" not in CONFIG:
        pytest.skip("needs libarchive")
    dense = write_ring(tmp_path, hop)
    (tmp_path / "owners").write_text("2\n0\n" * 4)
    result = mpimgr("eigen", "a.mtx", "--count", 3, "-o", name, "--json", *flags, ranks=3, cwd=tmp_path)
    values, vectors = json.loads(result.stdout)["values"], read(tmp_path / name)
    assert np.allclose(values, np.linalg.eigvalsh(dense)[::-1 if "--highest" in flags else 1][:3], atol=1e-12)
    assert np.allclose(dense @ vectors, vectors * values) and np.allclose(vectors.conj().T @ vectors, np.eye(3))


def test_a_mass_matrix_gets_the_matrixs_owners_and_may_alone_be_complex(tmp_path):
    stiffness, hop = write_ring(tmp_path, 1), 0.3j * np.eye(8, k=1)
    mass = np.diag(np.arange(1.0, 9)) + hop + hop.conj().T
    scipy.io.mmwrite(tmp_path / "m.mtx", scipy.sparse.coo_matrix(mass))
    (tmp_path / "owners").write_text("2\n0\n" * 4)
    result = mpimgr("eigen", "a.mtx", "--mass", "m.mtx", "--near", 0.6, "--count", 2, "--partition", "owners", "--json",
                    ranks=3, cwd=tmp_path)
    wanted = sorted(scipy.linalg.eigh(stiffness, mass, eigvals_only=True), key=lambda value: abs(value - 0.6))
    assert np.allclose(json.loads(result.stdout)["values"], sorted(wanted[:2]), 1e-12, 0)
    assert "not positive definite" in mpimgr("eigen", "m.mtx", "--mass", "a.mtx", status=1, cwd=tmp_path).stderr
    scipy.io.mmwrite(tmp_path / "m.mtx", scipy.sparse.eye(3))
    assert "m.mtx is 3 x 3" in mpimgr("eigen", "a.mtx", "--mass", "m.mtx", status=1, cwd=tmp_path).stderr


def test_a_failure_has_status_1_and_writes_nothing(tmp_path):
    write_ring(tmp_path, 1)
    result = mpimgr("eigen", "a.mtx", "--max-iterations", 2, "-o", "v.mtx", status=1, cwd=tmp_path)
    assert "did not converge in 3 multiplies" in result.stdout and "max_iterations was reached" in result.stderr
    assert not (tmp_path / "v.mtx").exists()
    assert "--count is 9" in mpimgr("eigen", "a.mtx", "--count", 9, status=1, cwd=tmp_path).stderr
    scipy.io.mmwrite(tmp_path / "a.mtx", scipy.sparse.eye(3, k=1))
    assert "not Hermitian" in mpimgr("eigen", "a.mtx", status=1, cwd=tmp_path).stderr
