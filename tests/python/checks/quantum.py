"""Pauli sums, against Kronecker products and the LAPACK under NumPy, in all four value types."""
from functools import reduce

import numpy as np
from mpimgr import Matrix, Status

from .common import equal, fails, last, rank, world
from .spectra import needs_eigen, whole

LETTERS = {"I": np.eye(2), "X": np.array([[0, 1], [1, 0]]), "Y": np.array([[0, -1j], [1j, 0]]), "Z": np.diag([1, -1])}


def kronecker(words, coefficients):
    return sum(value * reduce(np.kron, map(LETTERS.get, word)) for word, value in zip(words, coefficients))


def check_a_pauli_sum_is_its_kronecker_products():
    for dtype in "fdFD":
        words = ["YXY", "ZIZ", "YXY", "IXX"] + ["YZI"] * (dtype in "FD")
        coefficients = [1, -2, 4 + 0j, 3, 1 - 2j][:len(words)]
        a, dense = Matrix.from_paulis(world, words, coefficients, dtype), kronecker(words, coefficients)
        x, rows = np.arange(8).astype(dtype), a.owned()
        equal(a @ x[rows], (dense @ x)[rows])
        equal(a.H @ x[rows], (dense.conj().T @ x)[rows])
        equal(a.diagonal(), dense.diagonal()[rows])
        unit = x / np.linalg.norm(x)
        assert np.isclose(a.variance(x[rows]), np.linalg.norm(dense @ unit - (unit @ dense @ unit) * unit) ** 2)
        precise = np.arange(8) + 2.0**-30
        equal(a @ precise[rows], (dense @ precise)[rows])
        a.set_coefficients(np.negative(coefficients))
        equal(a @ precise[rows], -(dense @ precise)[rows])


def check_bad_pauli_sums_fail_on_all_ranks():
    fails("list of at least one string", Matrix.from_paulis, world, "XZ", [1, 2])
    fails("'XA'", Matrix.from_paulis, world, ["XA" if rank == last else "XX"], [1])
    fails("'ZZ', is 1j", Matrix.from_paulis, world, ["XX", "ZZ"], [1, 1j if rank == last else 1], float)
    fails("there are 2 words", Matrix.from_paulis, world, ["XX", "ZZ"], [1])
    fails("stored entries", Matrix.from_paulis(world, ["X"], [1]).gather, status=Status.UNSUPPORTED)


@needs_eigen
def check_a_long_unitary_evolution_keeps_its_norm():
    words, coefficients = ["XYZIX", "ZZIII", "IXXYI", "YIIZZ", "IIXII", "ZIYXI"], [0.9, -0.4, 0.7, 0.2, 1.1, 0.5]
    h = Matrix.from_paulis(world, words, coefficients)
    psi = (h.owned() == 3).astype(complex)
    assert h.exponential(-200j, psi, out=psi) is psi and abs(h.norm(psi) - 1) < 1e-11
    energies, states = np.linalg.eigh(kronecker(words, coefficients))
    assert np.linalg.norm(whole(h, psi) - states @ (np.exp(-200j * energies) * states[3].conj())) < 1e-10


@needs_eigen
def check_an_identity_term_costs_no_accuracy():
    words = ["".join(letter if k in (i, (i + 1) % 8) else "I" for k in range(8)) for i in range(8) for letter in "XYZ"]
    energies, states = np.linalg.eigh(kronecker(words, [0.025] * 24))
    for constant in (-7000, -energies[0], 3e6):
        h = Matrix.from_paulis(world, [*words, "I" * 8], [0.025] * 24 + [constant], np.complex64)
        values, vectors = h.eigenpairs(2)
        assert abs(values - np.float32(constant) - energies[:2]).max() < 1e-6, values
        assert abs(np.vdot(whole(h, vectors)[:, 0], states[:, 0])) > 1 - 1e-6
    assert abs(h.eigenpairs(near=constant + energies[0] + 0.01).values - constant - energies[0]) < 1e-6
    psi = whole(h, h.exponential(-8j, (h.owned() == 85).astype(np.complex64))) * np.exp(8j * constant)
    assert np.linalg.norm(psi - states @ (np.exp(-8j * energies) * states[85].conj())) < 1e-5
    fails("not Hermitian", Matrix.from_paulis(world, ["II", "XZ"], [7000, 0.01j], np.complex64).eigenpairs)
