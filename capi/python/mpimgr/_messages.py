"""Messages between two ranks. A value arrives with its type, dtype and shape."""
from __future__ import annotations

from contextlib import suppress
from typing import Any, NamedTuple, Optional

import numpy as np

from . import _declarations as c
from ._arrays import Array, bytes_in, type_of, writable
from ._c import Error, Type
from ._group import Group
from ._packing import pack, unpack
from ._requests import Request
from ._runtime import Handle, call, integer, query


class Envelope(NamedTuple):
    """Where a message came from."""
    source: int
    tag: int


def _check_output(out: Optional[Array]) -> None:
    """Before a message is taken, since it would be lost afterwards."""
    if out is not None and not (isinstance(out, np.ndarray) and out.flags.writeable):
        raise Error("out must be a writable NumPy array")


class Messages(Group):
    def send(self, value: Any, destination: int, tag: int = 0) -> None:
        """Not collective. Sends an array, or anything that can be pickled. It may wait for the receive."""
        sent = pack(value)
        call("send", self._handle, sent, len(sent), Type.UINT8, destination, tag)

    def isend(self, value: Any, destination: int, tag: int = 0) -> Request:
        """Local. Starts a send of the value as it is now."""
        sent = pack(value)
        return Request(Handle("request", "isend", self._handle, sent, len(sent), Type.UINT8, destination, tag,
                              borrows=sent))

    def recv(self, source: int = c.ANY_SOURCE, tag: int = c.ANY_TAG, *, out: Optional[Array] = None) -> Any:
        """Not collective. Waits for a value. From NO_RANK it is None.

        With `out`, the value must be an array of the same shape and dtype. It is put there, and `out` is returned.
        """
        _check_output(out)
        buffer = Handle("buffer", "recv_alloc", self._handle, Type.UINT8, source, tag, None, None)
        return None if source == c.NO_RANK else unpack(bytes_in(buffer), out)

    def irecv(self, source: int = c.ANY_SOURCE, tag: int = c.ANY_TAG, *, out: Optional[Array] = None,
              max_bytes: int = 2**20) -> Request:
        """Local. Starts a receive, whose `wait` returns the value. Dropping the request cancels it.

        MPI needs the room beforehand, so a value that is longer than `max_bytes`, or than `out`, is an error.
        """
        _check_output(out)
        description = 2**16  # Enough for a pickled dtype and shape.
        room = np.empty(max(integer(max_bytes, "max_bytes", 64), 0) + description if out is None
                        else out.nbytes + description, np.uint8)

        def finish(envelope: c.Envelope) -> Any:
            message = room[:envelope.count]
            is_small = 2 * message.size < room.size and out is None  # An array would keep all the room alive.
            return None if source == c.NO_RANK else unpack((message.copy() if is_small else message).data, out)

        return Request(Handle("request", "irecv", self._handle, room, room.size, Type.UINT8, source, tag, borrows=room),
                       finish, cancels=True)

    def sendrecv(self, value: Any, destination: int, source: int = c.ANY_SOURCE, send_tag: int = 0,
                 recv_tag: int = c.ANY_TAG, *, out: Optional[Array] = None) -> Any:
        """Not collective. A send and a receive at once, so that ranks in a ring cannot deadlock."""
        _check_output(out)
        sent = pack(value)
        buffer = Handle("buffer", "sendrecv_alloc", self._handle, sent, len(sent), Type.UINT8, destination, send_tag,
                        source, recv_tag, None, None)
        return None if source == c.NO_RANK else unpack(bytes_in(buffer), out)

    def swap(self, array: Array, partner: int) -> None:
        """Not collective. This rank and `partner` exchange the contents of two arrays of the same size and dtype,
        without a second copy. Each is contiguous in C order."""
        try:
            data, kind = writable(array, array.shape, array.dtype), type_of(array.dtype)
        except (AttributeError, Error):
            with suppress(Error):  # A bad count makes the partner fail too.
                call("swap", self._handle, None, -1, Type.UINT8, partner)
            raise
        call("swap", self._handle, data, data.size, kind, partner)

    def probe(self, source: int = c.ANY_SOURCE, tag: int = c.ANY_TAG) -> Envelope:
        """Not collective. Waits for a message and describes it, but leaves it to be received."""
        envelope = query("probe", self._handle, Type.UINT8, source, tag)[0]
        return Envelope(envelope.source, envelope.tag)

    def iprobe(self, source: int = c.ANY_SOURCE, tag: int = c.ANY_TAG) -> Optional[Envelope]:
        """Local. The same without waiting: None if there is no such message now."""
        found, envelope = query("iprobe", self._handle, Type.UINT8, source, tag)
        return Envelope(envelope.source, envelope.tag) if found else None

    def ibarrier(self) -> Request:
        """Starts a barrier, which completes once every rank has started it."""
        return Request(Handle("request", "ibarrier", self._handle))
