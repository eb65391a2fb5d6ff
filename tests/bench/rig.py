"""What the benchmark's parts share: the peers, builds on the peers' MPI, and bound launches."""
import functools
import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any, Iterable, Mapping, Optional, Sequence

SOURCE = Path(__file__).resolve().parents[2]
OUTPUT = SOURCE / "build-bench"
PEERS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "mpimgr"

# Each needs an environment of its own: they are built on different versions of MPICH.
PACKAGES = {
    "real": ["petsc=3.26*=real_*", "mpich", "libptscotch", "scipy=1.18", "mpi4py", "openjdk"],
    "complex": ["petsc=*=complex_*", "mpich"],
    "slepc": ["slepc=3.25=real_*", "mpich=5"],
    "vtk": ["vtk-base", "h5py"],
    "mkl": ["mkl-devel", "mkl-include"],
    "boost": ["libboost-mpi=1.88", "libboost-headers=1.88", "mpich"],
}


def peer(name: str) -> Path:
    """The prefix of a conda-forge environment of PACKAGES, made on first use."""
    prefix = PEERS / f"peers-{name}"
    if not (prefix / "conda-meta").exists():
        if shutil.which("micromamba") is None:
            sys.exit("The peers come from conda-forge: put micromamba on PATH.")
        print(f"Installing into {prefix}: {' '.join(PACKAGES[name])}", file=sys.stderr)
        subprocess.run(["micromamba", "create", "-y", "-q", "-p", str(prefix), "-c", "conda-forge",
                        *PACKAGES[name]], check=True)
    return prefix


@functools.cache
def build(name: str, target: str, with_mkl: bool = False) -> Path:
    """Builds a target, such as tests/bench/multiply, on that peer's MPI, and returns its path."""
    prefix, folder = peer(name), OUTPUT / name
    if not (folder / "build.ninja").exists():
        subprocess.run(["meson", "setup", str(folder), str(SOURCE), f"-Dmpi={prefix}/bin/mpicc",
                        f"-Dpeers={prefix}", f"-Dmumps={prefix if name == 'real' else 'disabled'}", "-Dunity=on",
                        "-Dunity_size=24"], check=True, stdout=subprocess.DEVNULL)
    if with_mkl:
        subprocess.run(["meson", "configure", str(folder), f"-Dpeers={prefix}:{peer('mkl')}"], check=True,
                       stdout=subprocess.DEVNULL)
    built = subprocess.run(["ninja", "-C", str(folder), target], stdout=subprocess.PIPE, text=True)
    if built.returncode != 0:
        sys.exit(built.stdout)
    return folder / target


def python_environment(name: str) -> dict[str, str]:
    """In which the peer's Python finds the package, and the library that is built on the peer's MPI."""
    module = build(name, "capi/python/_mpimgr.abi3.so")
    library = build(name, "capi/" + (OUTPUT / name / "capi/libmpimgr.so").resolve().name)
    return {"MPIMGR_LIBRARY": str(library), "PYTHONPATH": f"{SOURCE}/capi/python:{module.parent}"}


def launch(name: str, ranks: int, command: Sequence[object], threads: int = 1,
           env: Optional[Mapping[str, str]] = None) -> list[dict[str, Any]]:
    """Runs a command on bound ranks. Each line it prints is a JSON object; they are returned."""
    words = [peer(name) / "bin/mpiexec", "-n", ranks, "-bind-to", f"core:{threads}", *command]
    if ranks * threads <= (os.cpu_count() or 1):
        words = [*os.environ.get("MPIMGR_BENCH_PREFIX", "").split(), *words]
    output = subprocess.run(
        [str(word) for word in words], check=True, stdout=subprocess.PIPE, stdin=subprocess.DEVNULL, text=True,
        env={**os.environ, "OMP_NUM_THREADS": str(threads), "UCX_NET_DEVICES": "lo", "FI_TCP_IFACE": "lo",
             "MPIEXEC_TIMEOUT": "900", **(env or {})}).stdout
    return [json.loads(line) for line in output.splitlines()]


def verdict(ratio: float, *, at_least: Optional[float] = None, at_most: Optional[float] = None) -> str:
    """A ratio beside its target, such as '1.31 (>= 1.4: missed)'."""
    if at_least is not None:
        return f"{ratio:.2f} (>= {at_least:g}{'' if ratio >= at_least else ': missed'})"
    if at_most is not None:
        return f"{ratio:.2f} (<= {at_most:g}{'' if ratio <= at_most else ': missed'})"
    return f"{ratio:.2f}"


def share_of_bandwidth(figures: Mapping[str, float]) -> str:
    """Such as '91% of 18', where a plain read reached 18 GB/s in the same launch."""
    return f"{figures['our_bandwidth'] / figures['read_bandwidth']:.0%} of {figures['read_bandwidth'] / 1e9:.0f}"


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table."""
    print(f"\n{title}\n")
    for row in itertools.chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(f"{float(f'{cell:.3g}'):g}" if isinstance(cell, float) else str(cell)
                                for cell in row) + " |", flush=True)
