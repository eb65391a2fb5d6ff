"""Communicators and their collectives."""
from __future__ import annotations

import os
from contextlib import contextmanager
from typing import Any, Iterator, Optional, Protocol, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import DTYPES, Array, readable, type_of, view_buffer, writable
from ._c import Constant, Error, Op, Status, Type
from ._runtime import Handle, call, mpi_is_running, query, session


class NativeComm(Protocol):
    def py2f(self) -> int: ...


def _failure(error: Exception) -> tuple[int, bytes]:
    if isinstance(error, Error):
        return error.status, os.fsencode(str(error))
    status = Status.MEMORY if isinstance(error, MemoryError) else Status.ARGUMENT
    return status, os.fsencode(f"{type(error).__name__}: {error}")


def _common_type(pieces: Sequence[tuple[int, int]]) -> int:
    """The one type among (type, size) pairs. An empty piece has no say, since NumPy makes [] a float64."""
    kinds = {kind for kind, size in pieces if size > 0} or {pieces[0][0]}
    if len(kinds) > 1:
        names = ", ".join(str(DTYPES[kind]) for kind in sorted(kinds))
        raise Error(f"the pieces have several dtypes: {names}", Status.MISMATCH)
    return kinds.pop()


class Comm:
    """A group of ranks with traffic of its own. Every method is collective, but for `abort`.

    An array is read where it lies if it is contiguous, and is copied otherwise. `out` may be the input.
    A reduction of a scalar gives a NumPy scalar.
    """

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self.rank: int = query("comm_rank", handle)[0]
        self.size: int = query("comm_size", handle)[0]

    def __repr__(self) -> str:
        return f"<mpimgr.Comm: rank {self.rank} of {self.size}>"

    @staticmethod
    def world() -> Comm:
        """A new communicator of all the job's ranks. It starts MPI, unless that is running."""
        session.start()
        return Comm(Handle("comm", "comm_world"))

    @staticmethod
    def from_mpi4py(comm: NativeComm) -> Comm:
        """A duplicate of an mpi4py intracommunicator, which stays the caller's."""
        if not mpi_is_running():
            raise Error("libmpimgr's MPI is not running: does mpi4py use another?", Status.MPI)
        session.start()
        return Comm(Handle("comm", "comm_from_native", comm.py2f()))

    def split(self, color: Optional[int], key: int = 0) -> Optional[Comm]:
        """The ranks that give the same color, ordered by key and then by rank. None gives None."""
        part = Constant.NO_COLOR if color is None else color
        handle = Handle("comm", "comm_split", self._handle, part, key)
        return Comm(handle) if handle else None

    def abort(self, status: int = 1) -> None:
        """Local. Ends the whole job with that exit status."""
        call("abort", self._handle, status)

    def barrier(self) -> None:
        """Returns once every rank has called it."""
        call("barrier", self._handle)

    def bcast(self, array: Array, root: int = 0) -> Array:
        """Overwrites the other ranks' arrays with the root's, of the same size and dtype. Returns `array`."""
        with self._locally():
            if not isinstance(array, np.ndarray):
                raise Error(f"bcast fills a NumPy array; for {type(array).__name__}, use bcast_value")
            data = readable(array) if self.rank == root else writable(array, array.shape, array.dtype)
            kind = type_of(array.dtype)
        call("bcast", self._handle, data.ctypes, data.size, kind, root)
        return array

    def bcast_value(self, value: Optional[ArrayLike], root: int = 0) -> Any:
        """A copy of the root's scalar or array, with its dtype and shape. The others' values are not read."""
        header = np.zeros(2, np.int64)
        with self._together():
            if self.rank == root:
                result = readable(np.array(value))
                header[:] = type_of(result.dtype), result.ndim
        kind, dimensions = self.bcast(header, root)
        shape = np.array(result.shape, np.int64) if self.rank == root else np.empty(dimensions, np.int64)
        self.bcast(shape, root)
        with self._together():
            if self.rank != root:
                result = np.empty(shape, DTYPES[kind])
        self.bcast(result, root)
        return result if dimensions > 0 else result[()]

    def reduce(self, values: ArrayLike, op: Op = Op.SUM, root: int = 0) -> Any:
        """The ranks' values combined element by element, on the root; None elsewhere."""
        result = self._elementwise("reduce", values, None, op, root)
        return result if self.rank == root else None

    def allreduce(self, values: ArrayLike, op: Op = Op.SUM, *, out: Optional[Array] = None) -> Any:
        """The ranks' values combined element by element."""
        return self._elementwise("allreduce", values, out, op)

    def scan(self, values: ArrayLike, op: Op = Op.SUM, *, out: Optional[Array] = None) -> Any:
        """The values of the ranks up to this one, combined element by element."""
        return self._elementwise("scan", values, out, op)

    def exscan(self, values: ArrayLike, op: Op = Op.SUM, *, out: Optional[Array] = None) -> Any:
        """The values of the ranks before this one, combined; on rank 0, the op's identity."""
        return self._elementwise("exscan", values, out, op)

    def gather(self, values: ArrayLike, root: int = 0) -> Optional[Array]:
        """The ranks' values, flattened and end to end, on the root; None elsewhere. Sizes may differ."""
        buffer, kind = self._gather("gatherv_alloc", values, root)
        return view_buffer(buffer, kind) if buffer else None

    def allgather(self, values: ArrayLike) -> Array:
        """The ranks' values, flattened and end to end. Sizes may differ."""
        return view_buffer(*self._gather("allgatherv_alloc", values))

    def scatter(self, pieces: Optional[Sequence[ArrayLike]], root: int = 0) -> Array:
        """The root's pieces[rank], flattened. The pieces have one dtype and any sizes."""
        arrays, kind = [], np.zeros(1, np.int32)
        with self._together():
            if self.rank == root:
                arrays = [] if pieces is None else [readable(piece) for piece in pieces]
                if len(arrays) != self.size:
                    raise Error(f"scatter has {len(arrays)} pieces for {self.size} ranks")
                kind[0] = _common_type([(type_of(array.dtype), array.size) for array in arrays])
        self.bcast(kind, root)
        addresses = np.array([array.ctypes.data for array in arrays], np.uintp)
        counts = np.array([array.size for array in arrays], np.int64)
        return view_buffer(Handle("buffer", "scatter_pieces_alloc", self._handle, addresses.ctypes,
                                  counts.ctypes, kind[0], root, None), kind[0])

    def alltoall(self, values: ArrayLike) -> Array:
        """Rank i's values[j] become rank j's result[i]. The shape is the same on all ranks."""
        with self._locally():
            send = readable(values)
            if send.shape[:1] != (self.size,):
                raise Error(f"the values have the shape {send.shape}, but there are {self.size} ranks")
            result, count = np.empty_like(send), send.size // self.size
        call("alltoall", self._handle, send.ctypes, result.ctypes, count, type_of(send.dtype))
        return result

    def exact_sum(self, values: ArrayLike) -> Any:
        """The correctly rounded sum of all ranks' real or complex values, as a scalar. Sizes may differ."""
        with self._locally():
            send = readable(values)
        result = np.empty((), send.dtype)
        call("exact_sum", self._handle, send.ctypes, send.size, type_of(send.dtype), result.ctypes)
        return result[()]

    def exact_dot(self, x: ArrayLike, y: ArrayLike) -> Any:
        """The correctly rounded sum of conj(x) * y over all ranks, as a scalar."""
        with self._locally():
            dtype = np.result_type(np.asarray(x), np.asarray(y))
            left, right = readable(x, dtype), readable(y, dtype)
            if left.shape != right.shape:
                raise Error(f"x has the shape {left.shape}, but y has {right.shape}")
        result = np.empty((), dtype)
        call("exact_dot", self._handle, left.ctypes, right.ctypes, left.size, type_of(dtype), result.ctypes)
        return result[()]

    def exact_allreduce(self, values: ArrayLike, *, out: Optional[Array] = None) -> Any:
        """The correctly rounded sum of the ranks' values, element by element."""
        return self._elementwise("exact_allreduce", values, out)

    def _elementwise(self, name: str, values: ArrayLike, out: Optional[Array], *rest: int) -> Any:
        with self._locally():
            send = readable(values)
            result = writable(out, send.shape, send.dtype)
            if np.may_share_memory(send, result) and send.ctypes.data != result.ctypes.data:
                send = send.copy()
        call(name, self._handle, send.ctypes, result.ctypes, send.size, type_of(send.dtype), *rest)
        return result[()] if out is None and result.ndim == 0 else result

    def _gather(self, name: str, values: ArrayLike, *root: int) -> tuple[Handle, int]:
        with self._together():
            send = readable(values)
        mine = np.array([type_of(send.dtype), send.size], np.int64)
        pieces = np.empty((self.size, 2), np.int64)
        call("allgather", self._handle, mine.ctypes, pieces.ctypes, 2, Type.INT64)
        kind = _common_type(pieces.tolist())
        return Handle("buffer", name, self._handle, send.ctypes, send.size, kind, *root, None, None), kind

    @contextmanager
    def _locally(self) -> Iterator[None]:
        """Around the checks before a hot call: a failure reaches the other ranks only if checking is on."""
        try:
            yield
        except Exception as error:
            call("refuse", self._handle, 1, *_failure(error))

    @contextmanager
    def _together(self) -> Iterator[None]:
        """Around the checks before a set-up call: one rank's failure is every rank's."""
        try:
            yield
        except Exception as error:
            call("agree", self._handle, *_failure(error))
        else:
            call("agree", self._handle, 0, None)
