"""The compiled module, whose sources are in native/. mpimgr/_runtime.py says how a call's arguments are given."""
from typing import Any, Callable, Optional

def load(path: bytes, make_error: Callable[[int, str, Optional[BaseException]], BaseException], /) -> None:
    """Loads libmpimgr. A failed call raises make_error(status, message, exception of a callback)."""

def call(name: str, /, *arguments: Any) -> None:
    """Calls mpimgr_NAME, without the interpreter's lock."""

def query(name: str, /, *arguments: Any) -> list[Any]:
    """The same, and returns the outputs that follow those arguments: values, or structs."""

def integer(value: Any, name: str, bits: int = 32, /) -> int:
    """The value, once it is known to be an integer that fits."""

def fields(struct: Struct, /) -> dict[str, Any]:
    """Those of a struct, but for its size."""

def overlap(a: Any, b: Any, /) -> bool:
    """Whether two contiguous arrays share memory."""

def alike(comm: Optional[Handle], kind: int, size: int, /) -> bool:
    """One small allreduce: whether all ranks give the same size and the same built-in type, which is not 0.

    Without a communicator, whether this rank's type is not 0.
    """

def bcast_if_alike(comm: Handle, kind: int, size: int, array: Any, root: int, is_root: bool, /) -> bool:
    """The same, also for the root, and if they do, a broadcast. A few bytes travel inside the allreduce."""

def begin_session(owns_mpi: bool, /) -> None:
    """Has mpimgr_finalize called as the process exits, or mpimgr_abandon if that is with a failure."""

def python_ends() -> None:
    """From now on, the watching thread leaves the interpreter alone."""

def watch_ring(channel: Handle, rank: int, size: int, /) -> None:
    """Starts to watch for the exit of the left-hand neighbour in a communicator that has no other use."""

def leave() -> None:
    """Tells the neighbours that this rank exits, and waits until they do. A second call does nothing."""

class Handle:
    """Owns the handle that mpimgr_NAME(arguments..., &handle) makes, which may be null, and frees it with
    mpimgr_KIND_free. Without a name it starts null, and a call may fill it. It keeps what it `borrows` alive."""
    def __init__(self, kind: str, name: str = ..., /, *arguments: Any, borrows: object = None) -> None: ...
    def __bool__(self) -> bool: ...
    def free(self) -> None: ...
    def count_with(self, channel: Optional[Handle], /) -> None:
        """Counts the collectives of this communicator, and of all that is made on it, in that channel's ring."""

class Struct:
    """The C struct that has the name of the subclass. It sets its own size, and the other fields start as zero."""
    def __init__(self, **fields: Any) -> None: ...
    def __getattr__(self, name: str) -> Any: ...
    def __setattr__(self, name: str, value: Any) -> None: ...

class Memory:
    """A writable buffer over the library's memory, which keeps its owner alive."""
    def __init__(self, owner: object, address: int, size: int, /) -> None: ...
