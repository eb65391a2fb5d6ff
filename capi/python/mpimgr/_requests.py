"""Operations that have been started."""
from __future__ import annotations

from collections import deque
from contextlib import suppress
from typing import Any, Callable, Optional

from . import _declarations as c
from ._c import Error
from ._runtime import Handle, call, query

# The requests that the program has dropped. Each keeps its buffers, which MPI uses until it completes.
_dropped: deque[Handle] = deque()


def _forget_what_has_completed() -> None:
    """Two for each new request keep the queue short, at a constant cost."""
    for _ in range(min(2, len(_dropped))):
        with suppress(IndexError, Error):
            oldest = _dropped.popleft()
            if not query("test", oldest)[0]:
                _dropped.append(oldest)


class Request:
    """An operation that has been started. Unless it is a receive, it goes on even if the program drops it."""

    def __init__(self, handle: Handle, finish: Optional[Callable[[c.Envelope], Any]] = None,
                 cancels: bool = False) -> None:
        self._handle, self._finish = handle, finish
        self._drop = Handle.free if cancels else _dropped.append
        self._envelope = None if finish is None else c.Envelope()
        self._result: Any = None
        self._error: Optional[Exception] = None
        _forget_what_has_completed()

    def __del__(self) -> None:
        if self._handle:
            self._drop(self._handle)

    def wait(self) -> Any:
        """Not collective. Returns once it has completed: with the value of a receive or a reduction, or with None."""
        if self._handle:
            self._advance(lambda: call("wait", self._handle, self._envelope))
        if self._error is not None:
            raise self._error
        return self._result

    def test(self) -> bool:
        """Local. Whether it has completed, so that `wait` returns at once."""
        if self._handle:
            self._advance(lambda: call("test", self._handle, bytearray(4), self._envelope))
        if self._error is not None:
            raise self._error
        return not self._handle

    def _advance(self, step: Callable[[], None]) -> None:
        """The library nulls the handle of a request that has completed."""
        try:
            step()
            if not self._handle and self._finish is not None and self._envelope is not None:
                self._result, self._finish = self._finish(self._envelope), None
        except Exception as error:
            self._error = error
