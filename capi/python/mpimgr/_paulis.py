"""Matrices that are sums of Pauli words."""
from __future__ import annotations

import re
from typing import Any, Optional, Sequence

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._arrays import Array, readable, type_of
from ._c import Error
from ._comm import Comm
from ._matrix import Matrix, matrix_options
from ._runtime import Handle, call, encoded, integer


def _coefficients_of(words: Sequence[str], coefficients: ArrayLike, dtype: DTypeLike) -> Array:
    """A copy. Complex ones, as other packages keep them, are real if their imaginary parts are 0."""
    values = np.asarray(coefficients)
    if values.shape != (len(words),):
        raise Error(f"the coefficients have the shape {values.shape}, but there are {len(words)} words")
    if values.dtype.kind == "c" and np.dtype(dtype).kind != "c":
        for k in np.flatnonzero(values.imag)[:1]:
            raise Error(f"the coefficient of words[{k}], '{words[k]}', is {values[k]}, but dtype is {np.dtype(dtype)}")
        values = values.real
    return readable(values, dtype).copy()


def _texts_of(words: Sequence[str]) -> list[bytes]:
    if isinstance(words, (str, bytes)):
        raise Error("words must be a list of at least one string, such as ['XXI', 'IZZ'], and not one string")
    return [encoded(word) for word in words]


def _qubits_in(words: Sequence[str]) -> int:
    """The length of the first word that is in full, or else one more than the highest number."""
    numbers = [re.findall("[0-9]+", word) for word in words]
    in_full = [word for word, found in zip(words, numbers) if not found]
    return len(in_full[0]) if in_full else 1 + max(int(number) for found in numbers for number in found)


class PauliSum(Matrix):
    """What Matrix.from_paulis makes. It stores no entries, so the methods that need them raise Error."""

    def __init__(self, comm: Comm, words: Sequence[str], coefficients: ArrayLike, dtype: DTypeLike,
                 reproducible: bool, ones: Optional[int], qubits: Optional[int]) -> None:
        with comm._together():
            texts = _texts_of(words)
            if not texts:
                raise Error("words must be a list of at least one string, such as ['XXI', 'IZZ']")
            self.words = tuple(words)
            self.qubits = integer(_qubits_in(self.words) if qubits is None else qubits, "qubits")
            self.ones = None if ones is None else integer(ones, "ones")
            self._coefficients = _coefficients_of(self.words, coefficients, dtype)
            terms = (len(texts), texts, self._coefficients, type_of(self._coefficients.dtype),
                     matrix_options(reproducible=reproducible))
        if ones is None:
            handle = Handle("matrix", "matrix_from_paulis", comm._handle, self.qubits, *terms)
        else:
            handle = Handle("matrix", "matrix_from_paulis_in_sector", comm._handle, self.qubits, self.ones, *terms)
        super().__init__(comm, handle, reproducible)

    def __repr__(self) -> str:
        sector = "" if self.ones is None else f" with {self.ones} ones"
        return f"<mpimgr.Matrix: {len(self.words)} Pauli words on {self.qubits} qubits{sector}, of {self.dtype}>"

    def set_coefficients(self, coefficients: ArrayLike) -> None:
        """New coefficients for the same words."""
        with self.comm._together():
            values = _coefficients_of(self.words, coefficients, self.dtype)
        call("matrix_set_coefficients", self._handle, values, values.size)
        self._coefficients = values
        self._note_change()

    def states(self) -> Array:
        """Local. The basis state of each element of this rank's vectors, as the integer with those bits."""
        states = np.empty(self.local_shape[0], np.int64)
        call("matrix_states", self._handle, states)
        return states

    def stored(self, **options: Any) -> Matrix:
        """The same matrix, with entries. The options are those of `repartition`; by default the owners stay."""
        return self._derive("matrix_stored", (self._handle,), self, options)

    def expectations(self, words: Sequence[str], x: ArrayLike) -> Array:
        """<x|word|x> for each word. The words need not be the sum's, nor keep its sector."""
        matrix = self._precise_enough(x)
        with self.comm._together():
            texts, state = _texts_of(words), matrix._vector(x, self.local_shape[1])
            results = np.empty(len(texts))
        call("matrix_expectations", matrix._handle, len(texts), texts, state, results)
        return results

    def reduced_density(self, x: ArrayLike, qubits: ArrayLike) -> Array:
        """The trace of |x><x| over the other qubits, on every rank. The first listed is its indices' highest bit."""
        matrix = self._precise_enough(x)
        with self.comm._together():
            chosen, state = readable(qubits, np.int32), matrix._vector(x, self.local_shape[1])
            side = 2**chosen.size if chosen.size <= 16 else 1  # The library refuses more.
            density = np.empty((side, side), matrix.dtype, "F")
        call("matrix_reduced_density", matrix._handle, state, chosen.size, chosen, density.T)
        return density

    def _in_double_precision(self) -> Matrix:
        if self._double is None:
            self._double = PauliSum(self.comm, self.words, self._coefficients, np.promote_types(self.dtype, np.float64),
                                    self._reproducible, self.ones, self.qubits)
        return self._double
