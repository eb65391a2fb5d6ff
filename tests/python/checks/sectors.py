"""Sectors and measurements of Pauli sums, against Kronecker products."""
import contextlib
import io
import runpy
from functools import reduce
from itertools import combinations
from pathlib import Path

import numpy as np
import scipy.integrate
import scipy.linalg
import scipy.sparse
from mpimgr import Matrix, Status

from .common import equal, fails, folder, last, rank, world
from .quantum import LETTERS, kronecker
from .spectra import needs_eigen, whole


def in_full(word, qubits):
    letters = {int(part[1:]): part[0] for part in word.split()}
    return "".join(letters.get(qubit, "I") for qubit in range(qubits))


def sparse_kronecker(word, qubits):
    return reduce(lambda a, b: scipy.sparse.kron(a, b, "csr"), map(LETTERS.get, in_full(word, qubits)))


def hopping(qubits, twisted):
    """Small integer couplings of near and far qubits, with Z strings and a constant. It keeps every sector."""
    random, terms = np.random.default_rng(qubits), [("I0", 3)]
    for i in range(qubits):
        j, k = (i + random.choice(np.arange(1, qubits), 2, replace=False)) % qubits
        hop, twist, field = random.integers(1, 4, 3)
        terms += [(f"X{i} X{j} Z{k}", hop), (f"Y{j} Y{i} Z{k}", hop), (f"Z{i} Z{j}", -hop), (f"Z{i}", field)]
        terms += [(f"X{i} Y{k}", twist), (f"Y{i} X{k}", -twist)] * twisted
    return zip(*terms)


def sector_of(qubits, ones):
    return np.array([state for state in range(2**qubits) if ones in (None, bin(state).count("1"))])


def state_for(states, dtype):
    random = np.random.default_rng(len(states))
    real, imaginary = random.integers(-3, 4, (2, len(states)))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def check_a_sector_is_a_block_of_the_kronecker_products():
    # Past 11 qubits a word has a part on the high bits. The first and last sectors leave ranks empty.
    for qubits, ones, dtype in [(3, 0, "d"), (4, 4, "F"), (5, 2, "f"), (13, 1, "d"), (13, 6, "D"), (7, None, "D")]:
        words, coefficients = hopping(qubits, dtype in "FD")
        states = sector_of(qubits, ones)
        wanted = sum(value * sparse_kronecker(word, qubits) for word, value in zip(words, coefficients))
        wanted = wanted[states][:, states]
        h = Matrix.from_paulis(world, words, coefficients, dtype, ones=ones)
        x, rows = state_for(states, dtype), h.owned()
        equal(h.states(), states[rows])
        equal(h @ x[rows], (wanted @ x)[rows])
        equal(h.T @ x[rows], (wanted.T @ x)[rows])
        equal(h.diagonal(), wanted.diagonal()[rows])
        stored = h.stored()
        assert stored.nnz == wanted.count_nonzero() and (stored.local_csr() != wanted[rows]).nnz == 0
        h.set_coefficients(np.multiply(coefficients, -2))
        equal(h @ x[rows], -2 * (wanted @ x)[rows])


def check_a_sum_that_leaves_its_sector_is_refused():
    fails(r"leaves the sector: words\[1\], 'IXI'", Matrix.from_paulis, world, ["ZZI", "X1"], [1, 1], ones=1)
    h = Matrix.from_paulis(world, ["XXII", "YYII"], [1, 1], ones=2)
    fails("leaves the sector.*'YYII'", h.set_coefficients, [1, 1 + 1e-9])
    equal(whole(h, h @ np.ones(h.local_shape[0])), [0, 2, 2, 2, 2, 0])
    fails("ones is 5", Matrix.from_paulis, world, ["ZZII"], [1], ones=5)
    if last > 0:
        fails("ones", Matrix.from_paulis, world, ["ZZII"], [1], ones=1 if rank == last else None,
              status=Status.MISMATCH)


def check_bad_words_and_qubits_are_named():
    h = Matrix.from_paulis(world, ["Z0"], [1], qubits=3)
    x = np.ones(h.local_shape[0])
    fails("numbered from 0 to 2", h.expectations, ["X3" if rank == last else "X2"], x)
    fails("names qubit 1 twice", h.expectations, ["X1 Y1"], x)
    fails("from character 4", h.expectations, ["X1 Q2"], x)
    fails("qubit 0 is listed twice", h.reduced_density, x, [0, 0])
    fails(r"qubits\[0\] is 3", h.reduced_density, x, [3])
    fails("shape", h.reduced_density, x[1:] if rank == last else x, [0])


def check_measurements_are_those_of_the_whole_state():
    for qubits, ones, dtype in [(2, 1, "D"), (5, None, "f"), (13, None, "D"), (13, 5, "d"), (13, 7, "F")]:
        states = sector_of(qubits, ones)
        h = Matrix.from_paulis(world, ["Z0"], [1], dtype, ones=ones, qubits=qubits)
        psi, top = np.zeros(2**qubits, dtype), qubits - 1
        psi[states] = state_for(states, dtype)
        words = [f"Z{i} Z{j}" for i, j in combinations(range(0, qubits, 2), 2)]
        words += ["I0", "X0", f"Y{top}", f"X0 Y{top}", f"Y0 Y{top}", f"Y{top - 1} X{top}", "Y0 X1"]
        wanted = [np.vdot(psi, sparse_kronecker(word, qubits) @ psi).real for word in words]
        equal(h.expectations(words, psi[h.states()]), wanted)
        equal(h.expectations([in_full(words[-1], qubits)], psi[h.states()]), wanted[-1:])
        for chosen in [], [top, 0], [1, *range(top, 1, -3)]:
            rows = np.moveaxis(psi.reshape([2] * qubits), chosen, range(len(chosen))).reshape(2**len(chosen), -1)
            equal(h.reduced_density(psi[h.states()], chosen), rows @ rows.conj().T)


@needs_eigen
def check_a_real_sector_has_its_spectrum_and_takes_complex_states():
    words, coefficients = hopping(7, False)
    states = sector_of(7, 3)
    dense = kronecker([in_full(word, 7) for word in words], coefficients).real[np.ix_(states, states)]
    h, energies = Matrix.from_paulis(world, words, coefficients, float, ones=3), np.linalg.eigvalsh(dense)
    assert abs(h.eigenpairs(2).values - energies[:2]).max() < 1e-10
    assert abs(h.stored().eigenpairs(near=energies[17] + 1e-3).values - energies[17]) < 1e-10
    x = state_for(states, float)
    psi, wanted = h.exponential(-1j, x[h.owned()]), scipy.linalg.expm(-1j * dense) @ x
    assert abs(whole(h, psi) - wanted).max() < 1e-8
    assert np.isclose(h.expectation(psi), x @ dense @ x) and np.isclose(h.norm(psi), np.linalg.norm(x))
    assert np.isclose(h.dot(x[h.owned()], psi), x @ wanted) and np.isclose(h.variance(psi), h.variance(x[h.owned()]))
    assert np.isclose(h.expectations(["Z0"], psi)[0], np.diag(h.reduced_density(psi, [0])) @ [1, -1])
    gathered = h.gather_vector(psi, root=last)
    h.write_vector(folder / "psi.npy", psi)
    if rank == last:
        equal(np.load(folder / "psi.npy"), gathered)
        assert abs(gathered - wanted).max() < 1e-8
    fails("stored entries", h.as_complex().gather, status=Status.UNSUPPORTED)


@needs_eigen
def check_the_manuals_quench_is_that_of_an_ode_solver():
    with contextlib.redirect_stdout(io.StringIO()):
        example = runpy.run_path(Path(__file__).parents[3] / "docs/examples/quench.py")
    h, states = example["h"], sector_of(12, 6)
    terms = [sparse_kronecker(word, 12).real[states][:, states] for word in h.words]
    ring, field = sum(terms[:36]) / 4, sum((-1)**i * term for i, term in enumerate(terms[36:])) / 2
    wanted = scipy.integrate.solve_ivp(lambda t, psi: -1j * (ring @ psi + np.sin(2 * t) * (field @ psi)), (0, 2),
                                       whole(h, example["vectors"])[:, 0] + 0j, "DOP853", rtol=1e-10, atol=1e-12)
    assert np.linalg.norm(whole(h, example["psi"]) - wanted.y[:, -1]) < 1e-4
