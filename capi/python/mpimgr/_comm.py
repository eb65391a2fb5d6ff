"""Communicators: making them, and what they know of themselves."""
from __future__ import annotations

from contextlib import suppress
from typing import Any, ContextManager, Optional, Protocol, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array
from ._c import Error, Relation, Status
from ._collectives import Collectives
from ._declarations import BINDING_NONE, BINDING_PYTHON, NO_COLOR
from ._messages import Messages
from ._runtime import Handle, call, encoded, integer, mpi_is_running, query
from ._session import session


class NativeComm(Protocol):
    def py2f(self) -> int: ...


def _integers(values: Sequence[int], name: str) -> Array:
    return np.array([integer(value, f"an element of {name}") for value in values], np.int32)


def _new_handle(name: str, *arguments: Any) -> Handle:
    """Compiled code in this process makes its communicators for no binding, so the setting does not stay."""
    call("set_binding", BINDING_PYTHON)
    try:
        return Handle("comm", name, *arguments)
    finally:
        call("set_binding", BINDING_NONE)


class Comm(Collectives, Messages):
    """A group of ranks with traffic of its own. A method is collective unless it says otherwise; a property is local.

    An array is read where it lies if it is contiguous, and is copied otherwise. `out` may be the input.
    A reduction of a scalar gives a NumPy scalar. Where the ranks' dtypes differ, it works in their common one.
    Its `op` is an Op, the name of one, or an associative function op(lower, higher) of two ranks' whole values,
    which may then be anything that can be pickled.
    """

    def __init__(self, handle: Handle) -> None:
        handle.count_with(None)  # Not with its parent.
        super().__init__(handle)
        if self._all_python and self.size > 1:
            session.watch(handle, self.rank, self.size)

    def __repr__(self) -> str:
        return f"<mpimgr.Comm: rank {self.rank} of {self.size}>"

    @staticmethod
    def world() -> Comm:
        """A new communicator of all the job's ranks. It starts MPI, unless that is running."""
        session.start()
        return Comm(_new_handle("comm_world"))

    @staticmethod
    def self() -> Comm:
        """Local, once MPI is running. A new communicator of this rank alone."""
        session.start()
        return Comm(_new_handle("comm_self"))

    @staticmethod
    def from_mpi4py(comm: NativeComm) -> Comm:
        """A duplicate of an mpi4py intracommunicator, which stays the caller's."""
        if not mpi_is_running():
            raise Error("libmpimgr's MPI is not running: does mpi4py use another?", Status.MPI)
        session.start()
        return Comm(_new_handle("comm_from_native", comm.py2f()))

    def to_mpi4py(self) -> Any:
        """An mpi4py communicator of the same ranks, which the caller frees. Its traffic is its own."""
        with self._together():
            from mpi4py import MPI  # type: ignore
            if not MPI.Is_initialized():
                raise Error("mpi4py's MPI is not running: does it use another?", Status.MPI)
        return MPI.Comm.f2py(query("comm_native", self._handle)[0]).Dup()

    def dup(self) -> Comm:
        """The same ranks and grid, with traffic of their own."""
        return Comm(_new_handle("comm_dup", self._handle))

    def split(self, color: Optional[int], key: int = 0) -> Optional[Comm]:
        """The ranks that give the same color, ordered by key and then by rank. None gives None."""
        try:
            color, key = NO_COLOR if color is None else integer(color, "color"), integer(key, "key")
        except Error:
            # Programs in several languages share a job by splitting its world, so this adds no collective of its
            # own. The fault reaches the other ranks as a color that C refuses.
            with suppress(Error):
                Handle("comm", "comm_split", self._handle, -2**31, 0)
            raise
        handle = _new_handle("comm_split", self._handle, color, key)
        return Comm(handle) if handle else None

    def split_by_node(self) -> Comm:
        """The ranks that share this rank's node."""
        return Comm(_new_handle("comm_split_by_node", self._handle))

    def subgroup(self, ranks: Sequence[int]) -> Optional[Comm]:
        """The ranks listed, in that order. The others get None."""
        with self._together():
            listed = _integers(ranks, "ranks")
        handle = _new_handle("comm_subgroup", self._handle, listed, listed.size)
        return Comm(handle) if handle else None

    def cartesian(self, shape: Sequence[int], periodic: Optional[Sequence[bool]] = None) -> Comm:
        """The ranks as a grid whose last coordinate runs fastest. A 0 in `shape` is chosen to fit."""
        with self._together():
            extents = _integers(shape, "shape")
            wraps = np.array([False] * extents.size if periodic is None else periodic, bool).astype(np.int32)
            if wraps.shape != extents.shape:
                raise Error(f"periodic has the shape {wraps.shape}, but the grid has {extents.size} dimensions")
        return Comm(_new_handle("comm_cartesian", self._handle, extents.size, extents, wraps))

    def migrate(self, items: ArrayLike, destinations: ArrayLike) -> Array:
        """mpimgr.migrate on this communicator."""
        from ._migration import migrate  # It builds on this class.
        return migrate(self, items, destinations)

    def together(self) -> ContextManager[None]:
        """`with comm.together():` raises Error on all ranks if the block raises on any. The block is local work."""
        return self._together()

    def abort(self, status: int = 1) -> None:
        """Local. Ends the whole job with that exit status."""
        call("abort", self._handle, status)

    def compare(self, other: Comm) -> Relation:
        """Local. Whether the two have the same ranks, and in the same order."""
        return Relation(query("comm_compare", self._handle, other._handle)[0])

    @property
    def name(self) -> str:
        """The name that messages use. It can be set."""
        return str(query("comm_name", self._handle)[0])

    @name.setter
    def name(self, name: str) -> None:
        call("comm_set_name", self._handle, encoded(name))

    @property
    def node_rank(self) -> int:
        """This rank's place on its node."""
        return int(query("comm_node_rank", self._handle)[0])

    @property
    def node_size(self) -> int:
        """The number of ranks on this rank's node."""
        return int(query("comm_node_size", self._handle)[0])

    @property
    def node_count(self) -> int:
        """The number of nodes."""
        return int(query("comm_node_count", self._handle)[0])

    @property
    def is_power_of_two(self) -> bool:
        """Whether the size and every node's size are powers of two."""
        return bool(query("comm_is_power_of_two", self._handle)[0])

    @property
    def grid_shape(self) -> tuple[int, ...]:
        """The grid's extents, or () if the communicator is not a grid."""
        return tuple(self._grid()[0].tolist())

    @property
    def grid_periodic(self) -> tuple[bool, ...]:
        """Which of the grid's dimensions wrap round."""
        return tuple(self._grid()[1].astype(bool).tolist())

    def grid_coordinates(self, rank: int) -> tuple[int, ...]:
        """Local. Where a rank lies in the grid."""
        result = np.empty(len(self.grid_shape), np.int32)
        call("comm_grid_coordinates", self._handle, rank, result.size, result)
        return tuple(result.tolist())

    def grid_rank(self, coordinates: Sequence[int]) -> int:
        """Local. The rank at those coordinates, or NO_RANK past an edge."""
        place = _integers(coordinates, "coordinates")
        return int(query("comm_grid_rank", self._handle, place.size, place)[0])

    def grid_shift(self, dimension: int, distance: int = 1) -> tuple[int, int]:
        """Local. The ranks that far behind and ahead along a dimension, or NO_RANK past an edge."""
        source, destination = query("comm_grid_shift", self._handle, dimension, distance)
        return source, destination

    def _grid(self) -> Array:
        grid = np.empty((2, query("comm_grid_dimensions", self._handle)[0]), np.int32)
        if grid.size > 0:
            call("comm_grid_shape", self._handle, grid.shape[1], grid[0], grid[1])
        return grid
