"""A reusable plan that copies owned values to the ranks that keep ghosts of them, or combines ghosts back."""
from __future__ import annotations

import math
from contextlib import contextmanager
from typing import Any, Iterator, Optional

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._arrays import Array, array_type_of, readable, writable
from ._c import Error, Op
from ._comm import Comm
from ._points import agreed_points, point_rows
from ._runtime import Handle, call, query
from ._sparse import Partition


class Exchange:
    """`ghosts` holds the global indices that this rank wants, and `owners` says who has each. All is collective.

    An array has a row for each owned index, or for each ghost; a row is one value or an array of them. In each call
    the ranks first compare their dtypes and rows. Name the row's `dtype` here, such as `float` or `(float, 3)`, and a
    call waits for its neighbours alone.
    """

    def __init__(self, comm: Comm, owners: Partition, ghosts: ArrayLike, dtype: DTypeLike = None) -> None:
        with comm._together():
            indices, partition = readable(ghosts, np.int64), owners._handle
        self._make(comm, dtype, "exchange_create", partition, indices, indices.size, 0)

    @staticmethod
    def from_points(comm: Comm, points: ArrayLike, cutoff: float, period: Optional[ArrayLike] = None,
                    dtype: DTypeLike = None) -> tuple[Exchange, Array]:
        """A plan whose ghosts are the other ranks' points, and any periodic images, within `cutoff` of one of this
        rank's; and the ghosts' positions. `period` is one length or one a dimension, where 0 does not repeat."""
        places, arguments = agreed_points(comm, points)
        with comm._together():
            reach = float(cutoff)
            lengths = readable(np.broadcast_to(0 if period is None else period, arguments[0]), float)
        plan = Exchange.__new__(Exchange)
        plan._make(comm, dtype, "exchange_from_points", *arguments, reach, lengths)
        plan._point_shape = () if places.ndim == 1 and arguments[0] == 1 else (arguments[0],)
        with comm._together():
            ghosts = np.empty((plan.ghost_size, *plan._point_shape))
        return plan, plan.copy_points(places, out=ghosts)

    def _make(self, comm: Comm, dtype: DTypeLike, name: str, *arguments: Any) -> None:
        with comm._together():
            self.dtype = None if dtype is None else np.dtype(dtype)
            description = np.frombuffer(str(self.dtype).encode(), np.uint8)
        if not comm.same_on_all_ranks(description):
            raise Error("the ranks give different dtypes")
        self._handle = Handle("exchange", name, comm._handle, *arguments)
        self.comm = comm
        self._point_shape: tuple[int, ...] = (1,)
        sizes = query("exchange_sizes", self._handle)
        self.owned_size: int = sizes[0]
        self.ghost_size: int = sizes[1]

    def copy_points(self, points: ArrayLike, *, out: Optional[Array] = None) -> Array:
        """For a plan from points: the ghosts' positions for their owners' present ones, shifted as their images are."""
        with self.comm._locally():
            places, needed = point_rows(points), (self.owned_size, *self._point_shape)
            if places.shape != needed and len(places) + self.owned_size > 0:
                raise Error(f"the points have the shape {places.shape}, but must have {needed}")
            ghosts = writable(out, (self.ghost_size, *self._point_shape), np.dtype(float))
        call("exchange_copy_points", self._handle, math.prod(self._point_shape), places.ctypes.data,
             places.strides[0] if len(places) > 0 else 0, ghosts, 0)
        return ghosts

    def copy(self, owned: ArrayLike, *, out: Optional[Array] = None) -> Array:
        """The owner's row for each ghost index."""
        with self.copying(owned, out=out) as ghosts:
            return ghosts

    def reduce(self, ghosts: ArrayLike, owned: Array, op: Op = Op.SUM) -> Array:
        """Combines each ghost's row into its owner's, in `owned`, which it returns."""
        with self.reducing(ghosts, owned, op):
            return owned

    def exact_sum(self, ghosts: ArrayLike, owned: Array) -> Array:
        """Adds each ghost's row to its owner's with one rounding, so that no bit depends on the ranks or the order."""
        source, target, kind = self._arrays(ghosts, self.ghost_size, owned, self.owned_size)
        with self._running("exchange_begin_exact_sum", source, target, kind):
            return owned

    @contextmanager
    def copying(self, owned: ArrayLike, *, out: Optional[Array] = None) -> Iterator[Array]:
        """`with plan.copying(owned) as ghosts:` runs the block while the copy travels. `ghosts` is filled after it."""
        source, ghosts, kind = self._arrays(owned, self.owned_size, out, self.ghost_size)
        with self._running("exchange_begin_copy", source, ghosts, kind):
            yield ghosts

    @contextmanager
    def reducing(self, ghosts: ArrayLike, owned: Array, op: Op = Op.SUM) -> Iterator[None]:
        """The same for `reduce`. `owned` is changed after the block."""
        source, target, kind = self._arrays(ghosts, self.ghost_size, owned, self.owned_size)
        with self._running("exchange_begin_reduce", source, target, kind, op):
            yield

    @contextmanager
    def _running(self, name: str, *arguments: Any) -> Iterator[None]:
        call(name, self._handle, *arguments)
        try:
            yield
        except BaseException:
            call("exchange_cancel", self._handle)
            raise
        call("exchange_end", self._handle)

    def _arrays(self, values: ArrayLike, rows: int, out: Optional[Array], out_rows: int) -> tuple[Array, Array, int]:
        """What is read, what is written, and the type of a row."""
        dtype = self._compare(values, out) if self.dtype is None else self.dtype.base
        with self.comm._locally():
            source = np.asarray(values)
            row = source.shape[1:] if self.dtype is None else self.dtype.shape
            if source.shape != (rows, *row):
                raise Error(f"the values have the shape {source.shape}, but must have {(rows, *row)}")
            if source.size > 0 and not np.can_cast(source.dtype, dtype):
                raise Error(f"values of dtype {source.dtype} cannot be taken as {dtype}")
            source, target = readable(source, dtype), writable(out, (out_rows, *row), dtype)
            if np.may_share_memory(source, target):
                source = source.copy()
            return source, target, array_type_of(dtype, math.prod(row))

    def _compare(self, values: ArrayLike, out: Optional[Array]) -> np.dtype[Any]:
        with self.comm._comparing() as offer:
            source = readable(values)
            offer.add(source)
            offer.size = math.prod(source.shape[1:])
            if out is not None:
                offer.require(out)
        return offer.dtype
