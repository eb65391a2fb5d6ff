"""The first step of iallreduce, which compares the ranks' dtypes and sizes without waiting.

No rank may hand MPI its values before it knows that all have as many bytes. So the ranks gather packets of one size,
each a type, a count and room for a few values. If the values fit, that is all, and each rank combines them itself.
"""
from __future__ import annotations

import functools
from typing import Any, Optional

import numpy as np

from ._arrays import DTYPES, Array, type_of
from ._c import Error, Op, Status, Type
from ._requests import Request
from ._runtime import Handle

ROOM = 128
_PACKET = np.dtype([("kind", np.int64), ("size", np.int64), ("values", np.uint8, ROOM)])
_UFUNCS: dict[int, Any] = {
    Op.SUM: np.add, Op.PROD: np.multiply, Op.MIN: np.minimum, Op.MAX: np.maximum, Op.LAND: np.logical_and,
    Op.LOR: np.logical_or, Op.LXOR: np.logical_xor, Op.BAND: np.bitwise_and, Op.BOR: np.bitwise_or,
    Op.BXOR: np.bitwise_xor}


def fits(send: Array, op: int) -> bool:
    return send.nbytes <= ROOM and op in _UFUNCS


def start(comm: Handle, ranks: int, send: Optional[Array], op: int, result: Optional[Array],
          is_scalar: bool) -> Request:
    """`send` is None on a rank whose arguments are bad. `result` is filled if the values fit."""
    mine, packets = np.zeros((), _PACKET), np.empty(ranks, _PACKET)
    if send is not None:
        mine["kind"], mine["size"] = type_of(send.dtype), send.size
        if fits(send, op):
            mine["values"][:send.nbytes] = send.reshape(-1).view(np.uint8)

    def finish(_: object) -> Any:
        offers = list(zip(packets["kind"].tolist(), packets["size"].tolist()))
        for rank, offer in enumerate(offers):
            if offer[0] == 0:
                raise Error(f"iallreduce: the arguments of rank {rank} were refused")
            if offer != offers[0]:
                first, other = (f"{size} of {DTYPES[kind]}" for kind, size in (offers[0], offer))
                raise Error(f"iallreduce: rank 0 gives {first}, but rank {rank} gives {other}", Status.MISMATCH)
        if send is None or result is None or not fits(send, op):
            return None
        with np.errstate(all="ignore"):
            rows = np.ascontiguousarray(packets["values"][:, :send.nbytes]).view(send.dtype)
            result[...] = functools.reduce(_UFUNCS[op], rows).reshape(result.shape)
        return result[()] if is_scalar else result

    return Request(Handle("request", "iallgather", comm, mine, packets, _PACKET.itemsize, Type.UINT8,
                          borrows=(mine, packets)), finish)
