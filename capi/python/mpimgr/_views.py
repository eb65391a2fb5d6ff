"""A distributed matrix seen as SciPy's LinearOperator."""
from __future__ import annotations

from typing import Any

import numpy as np

from ._arrays import Array
from ._c import Error, Operation, Side, Status
from ._vectors import Vectors


def as_linear_operator(matrix: Vectors) -> Any:
    """A scipy.sparse.linalg.LinearOperator on whole vectors, so that SciPy's local dot products are right.

    Every rank runs the same solver on the same vectors, and gets the same result. Only the multiply is shared.
    """
    comm = matrix.comm
    with comm._together():
        from scipy.sparse.linalg import LinearOperator  # type: ignore
        owned = [matrix.owned(side) for side in Side]
    gathered_order = [comm.allgather(indices) for indices in owned]

    def multiply(whole: Array, operation: Operation) -> Array:
        source, target = (Side.COLS, Side.ROWS) if operation == Operation.PLAIN else (Side.ROWS, Side.COLS)
        x = np.ascontiguousarray(whole).ravel()
        if not comm.same_on_all_ranks(x.view(np.uint8)):
            raise Error("the ranks multiply different vectors; give SciPy the same input, and the same starting "
                        "vector, on all", Status.MISMATCH)
        gathered = comm.allgather(matrix.multiply(x[owned[source]], operation))
        result = np.empty_like(gathered)
        result[gathered_order[target]] = gathered
        return result

    return LinearOperator(matrix.shape, dtype=matrix.dtype, matvec=lambda x: multiply(x, Operation.PLAIN),
                          rmatvec=lambda x: multiply(x, Operation.ADJOINT))
