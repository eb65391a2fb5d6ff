"""Matrices that are sums of Pauli words."""
from __future__ import annotations

from ctypes import c_char_p
from typing import Sequence

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._arrays import Array, readable, type_of
from ._c import Error
from ._comm import Comm
from ._matrix import Matrix, matrix_options
from ._runtime import Handle, call, encoded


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


class PauliSum(Matrix):
    """What Matrix.from_paulis makes. It stores no entries, so the methods that need them raise Error."""

    def __init__(self, comm: Comm, words: Sequence[str], coefficients: ArrayLike, dtype: DTypeLike,
                 reproducible: bool) -> None:
        with comm._together():
            if isinstance(words, (str, bytes)) or len(words) == 0:
                raise Error("words must be a list of at least one string, such as ['XXI', 'IZZ']")
            self.words = tuple(words)
            self.qubits = len(self.words[0])
            self._coefficients = _coefficients_of(self.words, coefficients, dtype)
            texts = (c_char_p * len(words))(*map(encoded, self.words))
            options = matrix_options(reproducible=reproducible)
        handle = Handle("matrix", "matrix_from_paulis", comm._handle, self.qubits, len(words), texts,
                        self._coefficients.ctypes, type_of(self._coefficients.dtype), options)
        super().__init__(comm, handle, reproducible)

    def __repr__(self) -> str:
        return f"<mpimgr.Matrix: {len(self.words)} Pauli words on {self.qubits} qubits, of {self.dtype}>"

    def set_coefficients(self, coefficients: ArrayLike) -> None:
        """New coefficients for the same words."""
        with self.comm._together():
            values = _coefficients_of(self.words, coefficients, self.dtype)
        call("matrix_set_coefficients", self._handle, values.ctypes, values.size)
        self._coefficients = values
        self._note_change()

    def _in_double_precision(self) -> Matrix:
        if self._double is None:
            self._double = PauliSum(self.comm, self.words, self._coefficients,
                                    np.promote_types(self.dtype, np.float64), self._reproducible)
        return self._double
