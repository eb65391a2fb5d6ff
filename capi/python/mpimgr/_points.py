"""Arrays whose rows may lie inside records, as C reaches them."""
from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, readable, type_of
from ._c import Error, Op
from ._comm import Comm
from ._runtime import call


def point_rows(coordinates: ArrayLike) -> Array:
    """The same memory if the rows are contiguous and lie one stride apart, as those of `particles["position"]` do."""
    points = np.asarray(coordinates)
    if points.ndim not in (1, 2):
        raise Error(f"the coordinates have the shape {points.shape}, but must have a row for each point")
    if points.dtype == np.float64 and points[:1].flags.c_contiguous and points.strides[0] >= points[:1].nbytes > 0:
        return points
    return readable(points, np.float64).copy()


def agreed_points(comm: Comm, coordinates: ArrayLike) -> tuple[Array, tuple[Any, ...]]:
    """Collective. The points with a row for each, and C's arguments dimensions, coordinates, count and stride."""
    with comm._together():
        points = point_rows(coordinates)
        given = points.shape[1] if points.ndim == 2 else min(len(points), 1)
        most = np.array([given])
    call("allreduce", comm._handle, most, most, 1, type_of(most.dtype), Op.MAX)  # A rank with [] cannot tell.
    if len(points) == 0:
        return points, (max(int(most[0]), 1), None, 0, 0)
    return points, (given, points.ctypes.data, len(points), points.strides[0])
