"""Collectives on anything that can be pickled, and reductions by the program's own function."""
from __future__ import annotations

import pickle
from typing import Any, Callable, Optional, Sequence

import numpy as np

from ._arrays import bytes_in
from ._c import Error, Type
from ._declarations import NO_RANK
from ._group import Group
from ._packing import pack, unpack
from ._runtime import Handle, integer

Combine = Callable[[Any, Any], Any]


class Objects(Group):
    _private: Optional[Handle] = None  # For the messages of reductions, which the program's receives must not see.

    def bcast_object(self, value: Any, root: int = 0) -> Any:
        """The root's value, which is anything that can be pickled. The others' values are not read."""
        with self._together():
            sent = pack(value) if integer(root, "root") == self.rank else b""
        buffer = Handle("buffer", "bcast_alloc", self._handle, sent, len(sent), Type.UINT8, root, None)
        with self._together():
            return value if self.rank == root else unpack(bytes_in(buffer))

    def gather_object(self, value: Any, root: int = 0) -> Optional[list[Any]]:
        """A list of the ranks' values on the root; None elsewhere."""
        with self._together():
            sent, sizes = pickle.dumps(value, pickle.HIGHEST_PROTOCOL), np.empty(self.size, np.int64)
            root = integer(root, "root")
        buffer = Handle("buffer", "gatherv_alloc", self._handle, sent, len(sent), Type.UINT8, root, sizes, None)
        return self._unpickled(buffer, sizes) or None

    def allgather_object(self, value: Any) -> list[Any]:
        """A list of the ranks' values."""
        return self._allgather_objects(value)

    def scatter_object(self, values: Optional[Sequence[Any]], root: int = 0) -> Any:
        """The root's values[rank]. The others' values are not read."""
        with self._together():
            sent = [pack(value) for value in values or []] if integer(root, "root") == self.rank else []
            if root == self.rank and len(sent) != self.size:
                raise Error(f"there are {len(sent)} values for {self.size} ranks")
            sizes = np.array([len(piece) for piece in sent], np.int64)
        buffer = Handle("buffer", "scatter_pieces_alloc", self._handle, sent, sizes, Type.UINT8, root, None)
        with self._together():
            return unpack(bytes_in(buffer))

    def _scan_by(self, combine: Combine, value: Any, exclusive: bool = False) -> Any:
        """By recursive doubling. As an op of MPI's, the function would run under MPI's lock, and could not fail."""
        with self._together():
            sent = pack(value)
            value = unpack(memoryview(bytearray(sent)))  # The function may change its arguments.
        if self._private is None:
            self._private = Handle("comm", "comm_dup", self._handle)
        failure = None
        for step in range((self.size - 1).bit_length()):
            received = self._shifted(sent, 2**step)
            # An empty message comes from a rank that has failed, or from no rank.
            if len(received) > 0 and failure is None:
                try:
                    value = combine(unpack(received), value)
                    sent = pack(value)
                except Exception as error:
                    failure, sent = error, b""
        before = self._shifted(sent, 1) if exclusive else None
        with self._together():
            if failure is not None:
                raise failure
            return value if before is None else unpack(before) if len(before) > 0 else None

    def _shifted(self, sent: bytes, distance: int) -> memoryview:
        right, left = self.rank + distance, self.rank - distance
        destination, source = right if right < self.size else NO_RANK, left if left >= 0 else NO_RANK
        return bytes_in(Handle("buffer", "sendrecv_alloc", self._private, sent, len(sent), Type.UINT8, destination, 0,
                               source, 0, None, None))
