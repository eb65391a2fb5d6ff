"""What the script tests share: the build's folders, and running a program with a time limit."""
import json
import os
import subprocess
from pathlib import Path

BUILD = Path(os.environ["MPIMGR_BUILD"])
SOURCE = Path(os.environ["MPIMGR_SOURCE"])
VERSION = json.loads((BUILD / "meson-info/intro-projectinfo.json").read_text())["version"]
LIBRARY_TARGET = f"capi/libmpimgr.so.{VERSION}"

# Meson puts this build's library on the search path, where it would stand in for that of any other build or install.
os.environ["LD_LIBRARY_PATH"] = ":".join(folder for folder in os.environ.get("LD_LIBRARY_PATH", "").split(":")
                                         if not Path(folder).is_relative_to(BUILD))


def run(*command, ranks=None, env=None, status=0, timeout=120, **options):
    """Runs a command, under mpiexec if `ranks` is given, and asserts its exit status unless that is None."""
    launch = [] if ranks is None else [os.environ["MPIMGR_LAUNCH"], ranks]
    result = subprocess.run([str(word) for word in [*launch, *command]], capture_output=True, text=True,
                            errors="replace", stdin=subprocess.DEVNULL, timeout=timeout,
                            env={**os.environ, "MPIEXEC_TIMEOUT": str(timeout), **(env or {})}, **options)
    assert status is None or result.returncode == status, result.stdout + result.stderr
    return result


def rank_counts(*more):
    """1 and 3, and in the suite 'ranks' those others too."""
    return sorted({1, 3, *(more if "MPIMGR_TEST_MORE_RANKS" in os.environ else [])})


def launcher():
    """The mpiexec of the build's MPI."""
    return (BUILD / "mpiexec-path").read_text().strip()


def mpi_wrapper(name):
    """The mpicc, mpicxx or mpifort of the build's MPI."""
    mpiexec = Path(launcher())
    return str(mpiexec.with_name(mpiexec.name.replace("mpiexec", name)))


def extra_matrices():
    """The files in the folders that MPIMGR_TEST_MATRICES lists."""
    folders = filter(None, os.environ.get("MPIMGR_TEST_MATRICES", "").split(":"))
    return [path for folder in folders for path in sorted(Path(folder).glob("*.mtx"))]
