"""Reductions and exact sums."""
from __future__ import annotations

from typing import Any, Optional, Union

import numpy as np
from _mpimgr import alike, overlap
from numpy.typing import ArrayLike

from . import _small_reduction
from ._arrays import Array, plain_type, readable, type_of, writable
from ._c import Error, Op
from ._objects import Combine, Objects
from ._requests import Request
from ._runtime import Handle, call, encoded, integer, query

AnyOp = Union[Op, str, Combine]
_SCALARS = (float, int, np.generic, complex)


class Reductions(Objects):
    def reduce(self, values: Any, op: AnyOp = Op.SUM, root: int = 0) -> Any:
        """The ranks' values combined element by element, on the root; None elsewhere."""
        if callable(op):
            with self._together():
                if not 0 <= integer(root, "root") < self.size:
                    raise Error(f"root is {root}, but there are {self.size} ranks")
            result = self.allreduce(values, op)
        else:
            result = self._elementwise("reduce", values, None, op, root)
        return result if self.rank == root else None

    def allreduce(self, values: Any, op: AnyOp = Op.SUM, *, out: Optional[Array] = None) -> Any:
        """The ranks' values combined element by element."""
        if callable(op):
            return self._placed(self.bcast_object(self._scan_by(op, values), self.size - 1), out)
        return self._elementwise("allreduce", values, out, op)

    def scan(self, values: Any, op: AnyOp = Op.SUM, *, out: Optional[Array] = None) -> Any:
        """The values of the ranks up to this one, combined element by element."""
        if callable(op):
            return self._placed(self._scan_by(op, values), out)
        return self._elementwise("scan", values, out, op)

    def exscan(self, values: Any, op: AnyOp = Op.SUM, *, out: Optional[Array] = None) -> Any:
        """The values of the ranks before this one, combined; on rank 0, the op's identity, or None for a function."""
        if callable(op):
            return self._placed(self._scan_by(op, values, exclusive=True), out)
        return self._elementwise("exscan", values, out, op)

    def iallreduce(self, values: ArrayLike, op: Union[Op, str] = Op.SUM, *, out: Optional[Array] = None) -> Request:
        """Starts an allreduce, whose `wait` returns the result. All ranks give the same dtype.

        With more than 128 bytes, it returns only once every rank has called it. Leave the arrays alone meanwhile.
        """
        try:
            send = readable(values)
            result, kind = writable(out, send.shape, send.dtype), type_of(send.dtype)
            code = query("op_find", encoded(op))[0] if isinstance(op, str) else integer(op, "op")
            query("op_native", code, kind)  # It refuses an op that does not fit.
            if send is not result and overlap(send, result):
                send = send.copy()
        except Exception:
            if self._all_python:
                _small_reduction.start(self._handle, self.size, None, 0, None, False)
                raise
            with self._locally_without_waiting():
                raise
        is_scalar = out is None and result.ndim == 0
        if self._all_python:
            first_step = _small_reduction.start(self._handle, self.size, send, code, result, is_scalar)
            if _small_reduction.fits(send, code):
                return first_step
            first_step.wait()
        return Request(Handle("request", "iallreduce", self._handle, send, result, send.size, kind, code,
                              borrows=(send, result)), lambda _: result[()] if is_scalar else result)

    def reduce_scatter(self, values: ArrayLike, op: Union[Op, str] = Op.SUM) -> Any:
        """The ranks' values[rank], combined element by element. The shape is the same on all ranks."""
        with self._comparing_if_all_python() as offer:
            send = self._one_for_each_rank(values)
            offer.add(send)
            offer.size = send.size
        with self._locally():
            send, result = offer.converted(send), np.empty(send.shape[1:], offer.dtype)
        call("reduce_scatter", self._handle, send, result, result.size, type_of(offer.dtype), op)
        return result[()]

    def exact_sum(self, values: ArrayLike) -> Any:
        """The correctly rounded sum of all ranks' real or complex values, as a scalar. Sizes may differ."""
        send: Any = values
        if not alike(self._peers, plain_type(send), 0):
            with self._comparing_if_all_python() as offer:
                send = readable(values)
                offer.add(send, values)
            with self._locally():
                send = offer.converted(send)
        result = np.empty((), send.dtype)
        call("exact_sum", self._handle, send, send.size, type_of(send.dtype), result)
        return result[()]

    def exact_dot(self, x: ArrayLike, y: ArrayLike) -> Any:
        """The correctly rounded sum of conj(x) * y over all ranks, as a scalar."""
        with self._comparing_if_all_python() as offer:
            left, right = readable(x), readable(y)
            if left.shape != right.shape:
                raise Error(f"x has the shape {left.shape}, but y has {right.shape}")
            offer.add(left)
            offer.add(right)
        with self._locally():
            left, right, result = offer.converted(left), offer.converted(right), np.empty((), offer.dtype)
        call("exact_dot", self._handle, left, right, left.size, type_of(offer.dtype), result)
        return result[()]

    def exact_allreduce(self, values: ArrayLike, *, out: Optional[Array] = None) -> Any:
        """The correctly rounded sum of the ranks' values, element by element."""
        return self._elementwise("exact_allreduce", values, out)

    def _elementwise(self, name: str, values: Any, out: Optional[Array], *rest: Any) -> Any:
        send = np.asarray(values) if isinstance(values, _SCALARS) else values
        kind = plain_type(send)
        if kind and out is not None:
            suits = plain_type(out) == kind and out.shape == send.shape and (out is send or not overlap(send, out))
            kind = kind if suits else 0
        if not alike(self._peers, kind, kind and send.size):
            send, kind = self._in_common_dtype(values, out)
        try:
            result = np.empty(send.shape, send.dtype) if out is None else out
        except MemoryError:
            with self._locally():
                raise
        call(name, self._handle, send, result, send.size, kind, *rest)
        return result[()] if out is None and result.ndim == 0 else result

    def _in_common_dtype(self, values: ArrayLike, out: Optional[Array]) -> tuple[Array, int]:
        with self._comparing_if_all_python() as offer:
            send = readable(values)
            offer.add(send, values)
            offer.size = send.size
            if out is not None:
                offer.require(writable(out, send.shape, out.dtype))
        with self._locally():
            send = offer.converted(send)
            if out is not None and out is not send and overlap(send, out):
                send = send.copy()
        return send, type_of(send.dtype)

    def _placed(self, value: Any, out: Optional[Array]) -> Any:
        """Collective, since `out` may be bad on one rank alone."""
        with self._together():
            if out is None or value is None:
                return value
            array = np.asarray(value)
            writable(out, array.shape, array.dtype)[...] = array
            return out

    def _one_for_each_rank(self, values: ArrayLike) -> Array:
        array = readable(values)
        if array.shape[:1] != (self.size,):
            raise Error(f"the values have the shape {array.shape}, but there are {self.size} ranks")
        return array
