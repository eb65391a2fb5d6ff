"""Loading the library, calling it, and its errors.

The package calls the library through `_mpimgr`, a module on Python's stable ABI. Its sources are in
`capi/python/native`, and `_mpimgr.pyi` describes it. A call takes C's arguments in C's order.

- An array, or an array of addresses: The contiguous NumPy array, the bytes or the address as an integer; or a list of
  them.
- A text: Bytes, as from `encoded`.
- A handle, or its address: The `Handle`.
- A struct: An instance of its class in `_declarations.py`. Its fields take what parameters do, and keep it alive.
- A callback: Any callable, which takes C's arguments without the context. Give `None` for the context. An exception
  makes it return -1, and becomes the cause of the `Error`.
- NULL: `None`.

- `call(name, ...)`: Calls `mpimgr_NAME` without the interpreter's lock, and raises `Error`.
- `query(name, ...)`: The same, and returns the outputs that follow the arguments given.
- `Handle(kind, name, ...)`: The same for a call that ends in a new handle, which it frees in time.
- `readable`, `writable`, `view`: An input as C reads it; an output that is checked, or new; an array over C's memory.
- `plain_type`, `alike`: A short cut for a hot call: whether an array needs no conversion, and whether that holds on
  all ranks.
- `with comm._together():`: Holds all checks and allocations of a set-up call, so that it fails on all ranks alike.
- `with comm._locally():`: Holds those of a hot call, and adds no message.
- `with comm._comparing() as offer:`: As `_together`, and also finds the ranks' common dtype.
- `_together_if_all_python`, `_comparing_if_all_python`: The same for a call that other languages may match. A
  released call must not gain a collective in any other way.

A method can live in another module: `Matrix` has the line `as_linear_operator = _views.as_linear_operator`.
"""
import os
import re
import sys
from typing import Any, Optional, Union

import _mpimgr
from _mpimgr import Handle, call, fields, integer, query

from ._c import Error
from ._location import LIBRARY

__all__ = ["Fixed", "Handle", "Path", "call", "encoded", "fields", "integer", "mpi_is_running", "public_caller",
           "query"]

Path = Union[str, "os.PathLike[str]"]
_PUBLIC_NAMES = {"__matmul__": "multiply"}


def encoded(text: Path) -> bytes:
    """A path or a name, for C."""
    if b"\0" in os.fsencode(text):
        raise Error(f"{text!r} holds a NUL")
    return os.fsencode(text)


def public_caller() -> str:
    """The name of the function through which the program entered the package."""
    frame: Any = sys._getframe()
    code = frame.f_code
    while frame is not None:
        if frame.f_globals.get("__package__") == __package__:
            code = frame.f_code
        elif frame.f_globals.get("__name__") != "contextlib":
            break
        frame = frame.f_back
    name: str = code.co_name
    if name == "__init__":
        return str(getattr(code, "co_qualname", name)).removesuffix(".__init__")
    return _PUBLIC_NAMES.get(name, name)


def _make_error(status: int, message: str, cause: Optional[BaseException]) -> BaseException:
    """For a failed call, with C's message, which then names the Python call. `cause` came from a callback."""
    if isinstance(cause, (KeyboardInterrupt, SystemExit)):
        return cause
    error = Error(re.sub(r"^mpimgr_\w+(?=: )", public_caller(), message.replace("options->", "")), status)
    error.__cause__ = cause
    return error


def mpi_is_running() -> bool:
    return bool(query("get_library_info")[0].thread_level)


class Fixed:
    """The base of classes whose attributes only report, so that assigning to one would change nothing."""

    def __setattr__(self, name: str, value: object) -> None:
        kind = type(self)
        from_outside = not name.startswith("_") and sys._getframe(1).f_globals.get("__package__") != __package__
        if from_outside and kind.__module__.startswith("mpimgr.") and not hasattr(kind, name):
            raise AttributeError(f"{kind.__name__}.{name} cannot be set; give options when the object is made")
        object.__setattr__(self, name, value)


_mpimgr.load(os.fsencode(os.environ.get("MPIMGR_LIBRARY", LIBRARY)), _make_error)
