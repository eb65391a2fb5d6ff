"""What every call of a communicator builds on: making the ranks fail alike, and take their values alike."""
from __future__ import annotations

import os
import pickle
from itertools import chain
from typing import Any, ContextManager, Optional

import numpy as np

from ._arrays import DTYPES, Array, type_of, view_buffer
from ._c import Error, Op, Status, Type
from ._declarations import BINDING_PYTHON
from ._runtime import Fixed, Handle, call, public_caller, query

_RECORD = 1  # The bit of all structured dtypes. That of any other is its type's number, which is never 0.


def _failure(error: BaseException) -> tuple[int, bytes]:
    """The status and the message, which names the call as C's messages do."""
    if isinstance(error, Error):
        status, message = error.status, str(error)
    else:
        status = Status.MEMORY if isinstance(error, MemoryError) else Status.ARGUMENT
        message = f"{type(error).__name__}: {error}"
    caller = public_caller()
    # A block that the program itself has entered is its own.
    return status, os.fsencode(message if caller == "__exit__" or message.startswith(f"{caller}: ")
                               else f"{caller}: {message}")


def _dtypes(mask: int) -> list[np.dtype[Any]]:
    return [dtype for kind, dtype in DTYPES.items() if mask >> kind & 1]


class _Locally:
    def __init__(self, comm: Handle, blocking: bool = True) -> None:
        self._comm, self._blocking = comm, blocking

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: Optional[BaseException], traceback: object) -> None:
        if isinstance(error, Exception):
            call("refuse", self._comm, self._blocking, *_failure(error))


class _Together(_Locally):
    def __exit__(self, kind: object, error: Optional[BaseException], traceback: object) -> None:
        if error is None or isinstance(error, Exception):
            name = public_caller().replace("__exit__", "together").encode()
            call("agree_for", self._comm, name, *((0, None) if error is None else _failure(error)))


class Offer:
    """What a rank brings to a collective. A dtype is a bit in a mask, so that one reduction joins those of all ranks.

    Python chooses a dtype by the values, so ranks that run the same line may differ: sum([]) is an integer.
    """

    def __init__(self, group: Group, compares: bool) -> None:
        self._group, self._compares = group, compares
        self._fixed = self._promotable = self._indifferent = 0
        self._records: list[np.dtype[Any]] = []
        self.size = 0  # Which all ranks must agree on.
        self.dtype = DTYPES[Type.FLOAT64]  # That of all ranks, once they have compared.

    def add(self, array: Array, given: object = None, *, converts: bool = True) -> None:
        """An input. An empty one has no say in the dtype, and nor has one that was `given` as Python's integer 0."""
        if array.size == 0 or (type(given) is int and given == 0):
            self._indifferent |= self._bit(array.dtype)
        elif converts:
            self._promotable |= self._bit(array.dtype)
        else:
            self.require(array)

    def require(self, array: Array) -> None:
        """An array that cannot be converted."""
        self._fixed |= self._bit(array.dtype)

    def __enter__(self) -> Offer:
        return self

    def __exit__(self, kind: object, error: Optional[BaseException], traceback: object) -> None:
        group = self._group
        if not self._compares:
            with group._locally():
                if error is not None:
                    raise error
                self._choose(self._fixed, self._promotable, self._indifferent, self._records)
        elif error is None or isinstance(error, Exception):
            failure = (0, None) if error is None else _failure(error)
            words = np.array([failure[0], self.size, ~self.size, self._fixed, self._promotable, self._indifferent])
            call("allreduce", group._handle, words, words, 6, Type.INT64, Op.BOR)
            failed, ones, zeros, fixed, promotable, indifferent = words.tolist()
            if failed:
                call("agree", group._handle, *failure)
            if ones & zeros:
                sizes = group._allgather_objects(self.size)
                other = next(rank for rank, size in enumerate(sizes) if size != sizes[0])
                raise Error(f"rank 0 gives {sizes[0]} elements, but rank {other} gives {sizes[other]}", Status.MISMATCH)
            has_records = (fixed | promotable or indifferent) & _RECORD
            records = list(chain(*group._allgather_objects(self._records))) if has_records else []
            self._choose(fixed, promotable, indifferent, records)

    def _bit(self, dtype: np.dtype[Any]) -> int:
        kind = type_of(dtype)
        if kind in DTYPES:
            return 1 << kind
        self._records += [dtype] * (dtype not in self._records)
        return _RECORD

    def _choose(self, fixed: int, promotable: int, indifferent: int, records: list[np.dtype[Any]]) -> None:
        deciding = fixed | promotable or indifferent
        if deciding & _RECORD:
            dtypes = [*_dtypes(fixed | promotable), *dict.fromkeys(records)]
            self.dtype, fits = records[0], len(dtypes) == 1
        elif deciding & deciding - 1 == 0:
            self.dtype = DTYPES.get(deciding.bit_length() - 1, self.dtype)
            return
        else:
            dtypes = _dtypes(deciding)
            self.dtype = np.result_type(*dtypes)
            # NumPy would take int64 and uint64 to float64, which holds neither.
            rounds = self.dtype.kind == "f" and all(dtype.kind in "biu" for dtype in dtypes)
            fits = not rounds and _dtypes(fixed) in ([], [self.dtype])
        if not fits:
            raise Error(f"the arrays have several dtypes: {', '.join(map(str, dtypes))}", Status.MISMATCH)

    def converted(self, array: Array) -> Array:
        """An input in the common dtype."""
        return array.astype(self.dtype, copy=False) if array.size > 0 else np.empty(array.shape, self.dtype)


class Group(Fixed):
    """The first of the layers that Comm is built in."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self.rank: int = query("comm_rank", handle)[0]
        self.size: int = query("comm_size", handle)[0]
        # Otherwise some ranks run C, C++ or Fortran, and would not answer a message that the package adds to a call.
        self._all_python: bool = query("comm_binding", handle)[0] == BINDING_PYTHON
        # For `alike`, in a call that other languages may match.
        self._peers = handle if self._all_python and self.size > 1 else None
        self._local_block, self._joint_block = _Locally(handle), _Together(handle)

    def _locally(self) -> ContextManager[None]:
        """Around the checks before a hot call: a failure reaches the other ranks only if checking is on."""
        return self._local_block

    def _locally_without_waiting(self) -> ContextManager[None]:
        """The same before a nonblocking collective."""
        return _Locally(self._handle, False)

    def _together(self) -> ContextManager[None]:
        """Around all checks and allocations of a set-up call: one rank's failure is every rank's."""
        return self._joint_block

    def _comparing(self) -> Offer:
        """Around the checks before a call on values: the ranks fail alike, or else learn their common dtype."""
        return Offer(self, True)

    def _together_if_all_python(self) -> ContextManager[None]:
        """For a call that other languages may match."""
        return self._joint_block if self._all_python else self._local_block

    def _comparing_if_all_python(self) -> Offer:
        """For a call that other languages may match. Among those, the ranks must give one type, as in C."""
        return Offer(self, self._all_python)

    def _allgather_objects(self, value: Any) -> list[Any]:
        with self._together():
            sent, sizes = pickle.dumps(value, pickle.HIGHEST_PROTOCOL), np.empty(self.size, np.int64)
        return self._unpickled(Handle("buffer", "allgatherv_alloc", self._handle, sent, len(sent), Type.UINT8, sizes,
                                      None), sizes)

    def _unpickled(self, buffer: Handle, sizes: Array) -> list[Any]:
        """Collective. The values that lie end to end in the buffer; none if that is null."""
        with self._together():
            pieces = np.split(view_buffer(buffer, Type.UINT8), np.cumsum(sizes)[:-1]) if buffer else []
            return [pickle.loads(piece.data) for piece in pieces]
