"""Collectives that move values without combining them."""
from __future__ import annotations

from typing import Any, Mapping, Optional, Sequence

import numpy as np
from _mpimgr import alike, bcast_if_alike, overlap
from numpy.typing import ArrayLike

from ._arrays import Array, bytes_in, plain_type, readable, type_of, view_buffer, writable
from ._c import Error, Type
from ._reductions import Reductions
from ._runtime import Handle, call, integer, query


def _sizes(arrays: Sequence[Array]) -> Array:
    return np.array([array.size for array in arrays], np.int64)


def _cut(whole: Array, sizes: Array) -> list[Array]:
    return [whole[end - size:end] for size, end in zip(sizes, np.cumsum(sizes))]


class Collectives(Reductions):
    def barrier(self) -> None:
        """Returns once every rank has called it."""
        call("barrier", self._handle)

    def bcast(self, array: Array, root: int = 0) -> Array:
        """Overwrites the other ranks' arrays with the root's, of the same size and dtype. Returns `array`."""
        if self._peers is not None:
            kind = plain_type(array) if type(root) is int and 0 <= root < self.size else 0
            if bcast_if_alike(self._peers, kind, kind and array.size, array, kind and root,
                              kind > 0 and root == self.rank):
                return array
        with self._comparing_if_all_python() as offer:
            if not isinstance(array, np.ndarray):
                raise Error(f"bcast fills a NumPy array; for {type(array).__name__}, use bcast_value or bcast_object")
            if integer(root, "root") != self.rank and not array.flags.writeable:
                raise Error("the array must be writable")
            data = readable(array)
            offer.require(data)
            offer.size = data.size
        call("bcast", self._handle, data, data.size, type_of(data.dtype), root)
        if self.rank != root and data is not array:
            array[...] = data
        return array

    def bcast_value(self, value: Optional[ArrayLike], root: int = 0) -> Any:
        """A copy of the root's scalar or array, with its dtype and shape. The others' values are not read."""
        with self._together():
            result = readable(np.array(value)) if integer(root, "root") == self.rank else np.empty(0)
        dtype, shape = self.bcast_object((result.dtype, result.shape), root)
        with self._together():
            if self.rank != root:
                result = np.empty(shape, dtype)
        call("bcast", self._handle, result, result.size, type_of(dtype), root)
        return result if shape else result[()]

    def gather(self, values: ArrayLike, root: int = 0) -> Optional[Array]:
        """The ranks' values, flattened and end to end, on the root; None elsewhere. Sizes may differ."""
        send, kind = self._gathered_part(values, root)
        buffer = Handle("buffer", "gatherv_alloc", self._handle, send, send.size, kind, root, None, None)
        return view_buffer(buffer, kind) if buffer else None

    def allgather(self, values: ArrayLike, *, out: Optional[Array] = None) -> Array:
        """The ranks' values, flattened and end to end. Sizes may differ. `out` has any shape of that many elements."""
        send: Any = values
        result: Any = out
        kind = plain_type(send)
        try:
            if kind and out is None:
                result = np.empty(send.size * self.size, send.dtype)
            elif kind and not (plain_type(out) == kind and result.size == send.size * self.size
                               and not overlap(send, out)):
                kind = 0
        except MemoryError:
            kind = 0
        if alike(self._handle, kind, kind and send.size):
            call("allgather", self._handle, send, result, send.size, kind)
            return result  # type: ignore[no-any-return]
        send, kind = self._gathered_part(values, 0)
        buffer = Handle("buffer", "allgatherv_alloc", self._handle, send, send.size, kind, None, None)
        result = view_buffer(buffer, kind)
        with self._together():
            if out is None:
                return result  # type: ignore[no-any-return]
            if out.size != result.size:
                raise Error(f"out has {out.size} elements, but the ranks give {result.size}")
            writable(out, out.shape, result.dtype)[...] = result.reshape(out.shape)
            return out

    def scatter(self, pieces: Optional[Sequence[ArrayLike]], root: int = 0) -> Array:
        """The root's pieces[rank], flattened. The pieces have one dtype and any sizes."""
        with self._comparing() as offer:
            arrays = self._pieces(pieces) if integer(root, "root") == self.rank else []
            for array in arrays:
                offer.add(array, converts=False)
            sizes = _sizes(arrays)
        kind = type_of(offer.dtype)
        buffer = Handle("buffer", "scatter_pieces_alloc", self._handle, arrays, sizes, kind, root, None)
        return view_buffer(buffer, kind)

    def alltoall(self, values: ArrayLike) -> Array:
        """Rank i's values[j] become rank j's result[i]. The shape is the same on all ranks."""
        send: Any = values
        kind = plain_type(send)
        if not alike(self._peers, kind if kind and send.shape[:1] == (self.size,) else 0, kind and send.size):
            with self._comparing_if_all_python() as offer:
                send = self._one_for_each_rank(values)
                offer.add(send)
                offer.size = send.size
            with self._locally():
                send, kind = offer.converted(send), type_of(offer.dtype)
        with self._locally():
            result = np.empty(send.shape, send.dtype)
        call("alltoall", self._handle, send, result, send.size // self.size, kind)
        return result

    def alltoallv(self, pieces: Sequence[ArrayLike]) -> list[Array]:
        """Rank i's pieces[j], flattened, becomes rank j's result[i]. The pieces have any sizes."""
        with self._comparing() as offer:
            arrays = self._pieces(pieces)
            for array in arrays:
                offer.add(array)
        with self._together():
            sizes, received = _sizes(arrays), np.zeros(self.size, np.int64)
            # Without `out`, NumPy would close the gaps of a structured dtype.
            send = np.concatenate([offer.converted(array).ravel() for array in arrays],
                                  out=np.empty(sizes.sum(), offer.dtype))
        kind = type_of(offer.dtype)
        buffer = Handle("buffer", "alltoallv_alloc", self._handle, send, sizes, None, kind, received, None)
        return _cut(view_buffer(buffer, kind), received)

    def sparse_exchange(self, pieces: Mapping[int, ArrayLike]) -> dict[int, Array]:
        """Sends each piece, flattened, to the rank that is its key. Returns what arrives, by source."""
        with self._comparing() as offer:
            destinations = np.array([integer(rank, "a destination") for rank in pieces], np.int32)
            arrays = [readable(piece) for piece in pieces.values()]
            for array in arrays or [np.empty(0)]:
                offer.add(array)
        with self._together():
            arrays, sizes = [offer.converted(array) for array in arrays], _sizes(arrays)
        kind, sources, received = type_of(offer.dtype), Handle("buffer"), Handle("buffer")
        buffer = Handle("buffer", "sparse_exchange", self._handle, len(arrays), destinations, arrays, sizes, kind,
                        sources, received, None)
        return dict(zip(view_buffer(sources, Type.INT32).tolist(),
                        _cut(view_buffer(buffer, kind), view_buffer(received, Type.INT64))))

    def concatenate(self, text: str) -> str:
        """The ranks' texts, end to end."""
        with self._together():
            encoded = text.encode(errors="surrogatepass")
        buffer = Handle("buffer", "concatenate", self._handle, encoded, len(encoded))
        with self._together():
            return str(bytes_in(buffer), errors="surrogatepass")

    def same_on_all_ranks(self, values: ArrayLike) -> bool:
        """Whether all ranks hold equally many values, and equal ones. NaN equals nothing."""
        with self._comparing() as offer:
            array = readable(values)
            offer.add(array, values)
        with self._together():
            array = offer.converted(array)
        return bool(query("same_on_all_ranks", self._handle, array, array.size, type_of(offer.dtype))[0])

    def _pieces(self, pieces: Optional[Sequence[ArrayLike]]) -> list[Array]:
        arrays = [] if pieces is None else [readable(piece) for piece in pieces]
        if len(arrays) != self.size:
            raise Error(f"there are {len(arrays)} pieces for {self.size} ranks")
        return arrays

    def _gathered_part(self, values: ArrayLike, root: int) -> tuple[Array, int]:
        """This rank's values, and the one type of all that are not empty."""
        with self._comparing() as offer:
            send = readable(values)
            integer(root, "root")
            offer.add(send, converts=False)
        return send, type_of(offer.dtype)
