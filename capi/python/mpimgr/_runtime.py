"""Calling the library, and the lifetimes of its handles and of MPI."""
import os
import sys
import weakref
from ctypes import c_int32, c_int64, c_void_p, sizeof
from numbers import Integral
from typing import Any, Optional

from . import _c
from ._c import Error

_LIMITS = {c_int32: 2**31, c_int64: 2**63}


def call(name: str, *arguments: Any) -> None:
    """Calls mpimgr_NAME, and raises Error if it fails."""
    for kind, value in zip(_c.SIGNATURES[name], arguments):
        if kind not in _LIMITS:
            continue
        if not isinstance(value, (int, Integral)):
            raise Error(f"mpimgr_{name}: the argument {value!r} must be an integer or one of mpimgr's enums")
        # ctypes would wrap it round, perhaps to a valid value.
        if not -_LIMITS[kind] <= int(value) < _LIMITS[kind]:
            raise Error(f"mpimgr_{name}: the argument {value} is out of range")
    status = _c.functions[name](*arguments)
    if status != 0:
        raise Error(os.fsdecode(_c.library.mpimgr_last_error()), status)


def query(name: str, *arguments: Any) -> list[Any]:
    """Calls mpimgr_NAME, and returns the values of the outputs that follow those arguments."""
    outputs = [kind._type_() for kind in _c.SIGNATURES[name][len(arguments):]]
    call(name, *arguments, *outputs)
    return [output.value for output in outputs]


class Handle:
    """Owns the handle that mpimgr_NAME(arguments..., &handle) makes, which may be null."""

    def __init__(self, kind: str, name: str, *arguments: Any, borrows: object = None) -> None:
        self._as_parameter_ = c_void_p()
        self._borrows = borrows
        finalizer = weakref.finalize(self, _c.functions[kind + "_free"], self._as_parameter_)
        # Arrays may look into these kinds until the interpreter's last moment.
        finalizer.atexit = kind not in ("blocks", "buffer", "csr")
        call(name, *arguments, self._as_parameter_)

    def __bool__(self) -> bool:
        return bool(self._as_parameter_)


def mpi_is_running() -> bool:
    info = _c.LibraryInfo(sizeof(_c.LibraryInfo))
    call("get_library_info", info)
    return bool(info.thread_level)


class _Session:
    """The package's one pair of init and finalize."""

    def __init__(self) -> None:
        self._process: Optional[int] = None
        self._owns_mpi = False
        # Finalizers run in reverse order at exit, so this one follows those of all handles.
        weakref.finalize(self, self._end)

    def start(self) -> None:
        if self._process is None:
            self._owns_mpi = not mpi_is_running()
            # The garbage collector frees handles on any thread.
            level = _c.Constant.THREAD_MULTIPLE if self._owns_mpi else 0
            call("init", _c.InitOptions(sizeof(_c.InitOptions), thread_level=level))
            self._process = os.getpid()

    def _end(self) -> None:
        if self._process != os.getpid():
            return
        uncaught = hasattr(sys, "last_value") and not hasattr(sys, "ps1")
        if not uncaught:
            call("finalize")
        elif self._owns_mpi:
            call("abandon")
        else:
            # The host would finalize MPI, and so wait for ranks that are waiting for this one.
            call("abort", None, 1)


session = _Session()
