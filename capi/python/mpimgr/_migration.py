"""A rank for each point, and moving items to their ranks. All is collective, and fails on all ranks alike."""
from __future__ import annotations

import math
from typing import Optional

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, readable, type_of
from ._c import Error
from ._comm import Comm
from ._points import agreed_points
from ._runtime import Handle, call, query


def balance_points(comm: Comm, coordinates: ArrayLike, weights: Optional[ArrayLike] = None) -> Array:
    """A rank for each point, so that ranks get equal weight and compact regions.

    `coordinates` has a row of 1 to 3 numbers for each point, or is one number a point.
    """
    places, arguments = agreed_points(comm, coordinates)
    with comm._together():
        masses = None if weights is None else readable(weights, np.float64)
        if masses is not None and masses.shape != (len(places),):
            raise Error(f"the weights have the shape {masses.shape}, but there are {len(places)} points")
        destinations = np.empty(len(places), np.int32)
    call("balance_strided_points", comm._handle, *arguments, None if masses is None else masses,
         destinations)
    return destinations


def migrate(comm: Comm, items: ArrayLike, destinations: ArrayLike) -> Array:
    """Sends the row items[k] to destinations[k]. Returns what arrives, by source and then in its order."""
    return Migration(comm, destinations).forward(items)


class Migration:
    """A plan that moves any number of arrays as `migrate` would, and back. An item for NO_RANK is dropped.

    An array has a row for each item. A row is one value, an array of them, or a record of a structured dtype.
    """

    def __init__(self, comm: Comm, destinations: ArrayLike) -> None:
        with comm._together():
            given = readable(destinations, np.int64)
            ranks = given.astype(np.int32)
            if given.ndim != 1 or not np.array_equal(ranks, given):
                raise Error("the destinations must be a list of ranks")
        self._handle = Handle("migration", "migration_create", comm._handle, ranks, ranks.size)
        self.comm = comm
        sizes = query("migration_sizes", self._handle)
        self.item_count: int = sizes[0]
        self.arrived_count: int = sizes[1]

    def forward(self, items: ArrayLike) -> Array:
        """The rows that arrive here."""
        return self._move("migration_forward", items, self.item_count, self.arrived_count)

    def in_place(self, items: Array) -> Array:
        """Moves the first `item_count` rows within their array, at a cost that follows those that leave.

        It returns the first `arrived_count` rows, which are those of a new array if this one is too short. Their
        order is the same for every array, and is not that of `forward`.
        """
        with self.comm._together():
            if not isinstance(items, np.ndarray) or items.dtype.hasobject or not items.flags.carray:
                raise Error("the items must be a writable and contiguous NumPy array, without Python objects")
            if items.ndim == 0 or len(items) < self.item_count:
                raise Error(f"the array has the shape {items.shape}, but must have at least {self.item_count} rows")
            room = items
            if len(items) < self.arrived_count:
                room = np.empty((self.arrived_count, *items.shape[1:]), items.dtype)
                room[:self.item_count] = items[:self.item_count]
            description = np.frombuffer(f"{items.dtype} {items.shape[1:]}".encode(), np.uint8)
        if not self.comm.same_on_all_ranks(description):
            raise Error("the ranks' rows differ in dtype or in shape")
        if row_bytes := items.itemsize * math.prod(items.shape[1:]):
            call("migration_in_place", self._handle, room, len(room), row_bytes, type_of(np.uint8))
        return room[:self.arrived_count]

    def back(self, arrived: ArrayLike) -> Array:
        """Each item's row from the rank that it went to; zeros for an item that was dropped."""
        return self._move("migration_back", arrived, self.arrived_count, self.item_count)

    def _move(self, name: str, values: ArrayLike, rows: int, result_rows: int) -> Array:
        with self.comm._comparing() as offer:
            given = np.asarray(values)
            if given.shape[:1] != (rows,):
                raise Error(f"the array has the shape {given.shape}, but must have {rows} rows")
            are_records = given.dtype.names is not None and not given.dtype.hasobject
            source = np.ascontiguousarray(given).reshape(-1).view(np.uint8) if are_records else readable(given)
            offer.size = math.prod(given.shape[1:]) * (given.itemsize if are_records else 1)
            if are_records:
                offer.require(source)
            else:
                offer.add(source)
        with self.comm._together():
            source = readable(source, offer.dtype)
            result = np.zeros((result_rows, *given.shape[1:]), given.dtype if are_records else offer.dtype)
        if offer.size > 0:
            call(name, self._handle, source, result, offer.size, type_of(offer.dtype))
        return result
