"""Every family of calls through each language, tiny and large, beside raw MPI, mpi4py and SciPy."""
import rig

LANGUAGES = ["c", "cpp", "fortran", "python"]
TITLES = ["C", "C++", "Fortran", "Python"]
# By family, ranks, size and language.
TARGETS = {("allreduce", 2, "tiny", "python"): 3, ("bcast", 2, "tiny", "python"): 3,
           ("allgather", 2, "large", "python"): 1.25, ("sendrecv", 2, "large", "python"): 1.25,
           ("multiply", 1, "tiny", "python"): 1.5, ("gather_vector", 2, "tiny", "c"): 4,
           ("own reduction", 2, "tiny", "cpp"): 1.3, ("allreduce", 1, "tiny", "fortran"): 3,
           ("assemble", 1, "large", "python"): 2.5}


def run() -> None:
    library = rig.build("real", "tests/bench/libcalls.so")
    command = [rig.peer("real") / "bin/python", "-B", rig.SOURCE / "tests/bench/calls.py", library]
    env = {**rig.python_environment("real"), "OPENBLAS_NUM_THREADS": "1"}
    for ranks in 2, 1:
        rows: dict[str, list[object]] = {}
        for size in "tiny", "large":
            for times in rig.launch("real", ranks, [*command, size], env=env):
                family = times["family"]
                ratios = [rig.verdict(times[way] / times["raw" if way != "python" and "raw" in times else "baseline"],
                                      at_most=TARGETS.get((family, ranks, size, way))) for way in LANGUAGES]
                rows.setdefault(family, [family]).extend([1e6 * times.get("raw", times["baseline"]), *ratios])
        rig.table(f"Times slower than the baseline, on {ranks} rank{'s' * (ranks > 1)}",
                  ["call", "tiny, µs", *TITLES, "large, µs", *TITLES],
                  ([*row, *[""] * (11 - len(row))] for row in rows.values()))
