"""Which matrix an array came from, so that a matrix with other owners can refuse it.

A vector is a plain array, so this sees only the very arrays that methods have returned, while they are unchanged.
"""
from __future__ import annotations

import weakref
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Array
from ._c import Error, Side, Status
from ._runtime import Handle, query


class Owners(NamedTuple):
    """Of one side of a matrix."""
    size: int
    ranks: int
    key: int


def owners_of(handle: Handle, shape: tuple[int, int], ranks: int) -> tuple[Owners, ...]:
    return tuple(Owners(shape[side], ranks, query("matrix_owners_key", handle, side)[0]) for side in Side)


origins: dict[int, tuple[weakref.ref[Array], Owners, bytes]] = {}


def _sample(array: Array) -> Array:
    return array[::len(array) // 8 + 1]


def remember(array: Array, owners: Owners) -> Array:
    if owners.ranks == 1:
        return array

    def forget(_: Any, key: int = id(array), known: dict[int, Any] = origins) -> None:
        known.pop(key, None)

    origins[id(array)] = weakref.ref(array, forget), owners, _sample(array).tobytes()
    return array


def refuse_other_owners(array: Any, *wanted: Owners) -> None:
    """A constant vector is the same for any owners, and one that has been overwritten is no longer known."""
    if id(array) not in origins:
        return
    _, owners, sample = origins[id(array)]
    if owners in wanted or all(owners[:2] != one[:2] for one in wanted):
        return
    now = _sample(array)
    if now.tobytes() == sample and np.any(now != now[:1]):
        raise Error("the vector came from a matrix with other owners; make one matrix with like= the other, or "
                    "convert the vector with move_vector", Status.MISMATCH)
