"""Starting MPI, and ending it, or else the whole job, when the process ends. native/session.cpp does the ending."""
import atexit
import inspect
import os
import sys
import threading
from contextlib import suppress
from typing import Any, NoReturn, Optional

import _mpimgr
import numpy as np

from . import _declarations as c
from ._c import Op, Relation, Type
from ._runtime import Handle, call, mpi_is_running, query

_MOST_GROUPS = 32  # Each takes two of MPI's few contexts until the process ends.


class _WatchedExit(SystemExit):
    """Python's exit handlers are not told the status, but the interpreter reads it from here."""

    def __getattribute__(self, name: str) -> Any:
        value = super().__getattribute__(name)
        # Without a caller, the reader is the interpreter: nothing has caught the exception.
        if name == "code" and sys._getframe().f_back is None:
            session.exit_status = value if isinstance(value, int) else int(value is not None)
        return value


def _watch_exit() -> None:
    plain_exit = sys.exit

    def exit(status: Any = None, /) -> NoReturn:
        try:
            plain_exit(status)
        except SystemExit as ending:
            if threading.current_thread() is not threading.main_thread():
                raise
            raise _WatchedExit(*ending.args) from None

    sys.exit = exit


def _exception_ended_the_program() -> bool:
    """Others, such as pytest, set sys.last_traceback too, but theirs does not start at the outermost frame."""
    traceback = getattr(sys, "last_traceback", None)
    if traceback is None or hasattr(sys, "ps1"):
        return False
    frame = traceback.tb_frame
    return frame.f_back is None and not frame.f_code.co_flags & (inspect.CO_GENERATOR | inspect.CO_COROUTINE)


class _Session:
    """The package's one pair of init and finalize."""

    def __init__(self) -> None:
        self.exit_status = 0
        self._process: Optional[int] = None
        self._owns_mpi = False
        self._may_watch = False  # Whether a thread may call MPI, and this process will leave before MPI ends.
        self._channels: list[Handle] = []  # One for each group of ranks that is watched.
        atexit.register(self._end)

    def start(self) -> None:
        if self._process is not None:
            return
        self._owns_mpi = not mpi_is_running()
        # The garbage collector frees handles on any thread.
        call("init", c.InitOptions(thread_level=c.THREAD_MULTIPLE if self._owns_mpi else 0))
        self._process = os.getpid()
        _mpimgr.begin_session(self._owns_mpi)
        mpi4py = None if self._owns_mpi else sys.modules.get("mpi4py.MPI")
        if mpi4py is not None:
            # The program may call MPI.Finalize itself, which first deletes COMM_SELF's attributes.
            mpi4py.COMM_SELF.Set_attr(mpi4py.Comm.Create_keyval(delete_fn=lambda *_: _mpimgr.leave()), None)
        if not self._owns_mpi:
            _watch_exit()
        has_threads = query("get_library_info")[0].thread_level == c.THREAD_MULTIPLE
        self._may_watch = has_threads and (self._owns_mpi or mpi4py is not None)

    def watch(self, comm: Handle, rank: int, size: int) -> None:
        """Collective, on a new communicator of Python's ranks alone. The job then ends if a rank waits in vain."""
        known = [channel for channel in self._channels if query("comm_compare", comm, channel)[0] == Relation.CONGRUENT]
        lacks = np.array([not known, not self._may_watch or len(self._channels) >= _MOST_GROUPS])
        call("allreduce", comm, lacks, lacks, 2, Type.BOOL, Op.LOR)
        lacks_channel, lacks_room = lacks
        if lacks_channel and not lacks_room:
            known = [Handle("comm", "comm_dup", comm)]
            self._channels += known
            _mpimgr.watch_ring(known[0], rank, size)
        if not (lacks_channel and lacks_room):
            comm.count_with(known[0])

    def _end(self) -> None:
        _mpimgr.python_ends()
        status = self.exit_status or int(_exception_ended_the_program())
        if status != 0 and self._process == os.getpid() and not self._owns_mpi:
            # The host would finalize MPI, and so wait for ranks that are waiting for this one.
            for stream in (sys.stdout, sys.stderr):
                with suppress(AttributeError, OSError, ValueError):
                    stream.flush()
            call("abort", None, status % 256)


session = _Session()
