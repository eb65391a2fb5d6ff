"""The collective calls on partitions, and vectors between partitions."""
from __future__ import annotations

import math
from typing import Optional

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, readable
from ._c import Error, Op, Side
from ._comm import Comm
from ._runtime import Handle, call, integer
from ._sparse import Partition
from ._vectors import Vectors


def partition_from_indices(comm: Comm, indices: ArrayLike) -> Partition:
    """A distributed partition, in which each rank owns the indices that it lists. They must rise."""
    with comm._together():
        mine = readable(indices, np.int64)
    return Partition(Handle("partition", "partition_from_indices", comm._handle, mine, mine.size, 0))


def partition_from_coordinates(comm: Comm, coordinates: ArrayLike, *, indices: Optional[ArrayLike] = None,
                               weights: Optional[ArrayLike] = None, block_size: int = 1) -> Partition:
    """A distributed partition whose parts have equal weight and compact regions.

    `coordinates` has a row of 1 to 3 numbers for each point, or is one number a point. Point k stands for the block
    indices[k] of `block_size` consecutive indices; by default the points are numbered rank after rank.
    """
    with comm._together():
        places, block_size = readable(coordinates, np.float64), integer(block_size, "block_size")
        if places.ndim not in (1, 2):
            raise Error(f"the coordinates have the shape {places.shape}, but must have a row for each point")
        numbers = None if indices is None else readable(indices, np.int64)
        masses = None if weights is None else readable(weights, np.float64)
        for name, array in (("indices", numbers), ("weights", masses)):
            if array is not None and array.shape != (len(places),):
                raise Error(f"the {name} have the shape {array.shape}, but there are {len(places)} points")
    dimensions = math.prod(places.shape[1:])
    most = int(comm.allreduce(dimensions, Op.MAX))  # A rank whose points are [] cannot tell.
    return Partition(Handle("partition", "partition_from_coordinates", comm._handle,
                            dimensions if len(places) > 0 else most, places,
                            masses, numbers, len(places), 0, block_size))


def find_owners(comm: Comm, partition: Partition, indices: ArrayLike) -> tuple[Array, Array]:
    """The owner and the local index of each global index, in any partition with one part a rank."""
    with comm._together():
        asked, handle = readable(indices, np.int64), partition._handle
        owners, places = np.empty(asked.shape, np.int32), np.empty(asked.shape, np.int64)
    call("partition_find", comm._handle, handle, asked, asked.size, 0, owners, places)
    return owners, places


def move_vector(matrix: Vectors, x: ArrayLike, target: Vectors, side: Side = Side.ROWS) -> Array:
    """x, a vector on that side of this matrix, as a vector of `target`, such as `repartition` gives."""
    source = matrix._precise_enough(x)
    widened = np.finfo(source.dtype).bits > np.finfo(matrix.dtype).bits
    destination = target._in_double_precision() if widened else target
    if source.dtype.kind != matrix.dtype.kind:
        destination = destination.as_complex()
    with matrix.comm._together():
        given = source._vector(x, matrix.local_shape[Side(side)])
        result = np.empty(destination.local_shape[Side(side)], destination.dtype)
    call("matrix_move_vector", source._handle, side, given, destination._handle, result)
    return result
