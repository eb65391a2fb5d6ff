"""What multigrid can be told of a matrix's nodes."""
from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import readable
from ._c import Error
from ._runtime import call, query
from ._vectors import Vectors


def set_coordinates(self: Vectors, coordinates: ArrayLike) -> None:
    """The positions of this rank's nodes, with the shape (nodes, dimensions). A node is `block_size` rows.

    Multigrid then keeps a body's rigid motions on every level.
    """
    with self.comm._together():
        block_size = query("matrix_block_size", self._handle)[0]
        points, nodes = readable(coordinates, np.float64), self.local_shape[0] // block_size
        if points.ndim != 2 or len(points) != nodes:
            raise Error(f"coordinates has the shape {points.shape}, but must be ({nodes}, dimensions) for this "
                        f"rank's {self.local_shape[0]} rows and a block_size of {block_size}")
    call("matrix_set_coordinates", self._handle, points.shape[1], points)


def set_near_null_vectors(self: Vectors, vectors: ArrayLike) -> None:
    """This rank's parts of vectors that the matrix nearly maps to zero, one a column, for multigrid to keep."""
    with self.comm._together():
        given = np.asarray(vectors)
        if given.ndim not in (1, 2) or len(given) != self.local_shape[0]:
            raise Error(f"vectors has the shape {given.shape}, but this rank has {self.local_shape[0]} rows")
        columns = readable(np.atleast_2d(given.T), self.dtype)
    call("matrix_set_near_null_vectors", self._handle, len(columns), columns)
