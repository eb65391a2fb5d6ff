"""From a text file to the first product, beside SciPy; the peak memory; and growth with the entries."""
import json
import math
import os
import subprocess
from pathlib import Path
from statistics import median

import rig

TIMED = ("fem", 80, "rows")
CASES = [TIMED, ("fem", 80, "columns"), ("fem", 80, "symmetric"), ("fem", 80, "shuffled"),
         ("rmat", 20, "columns")]
TENTH = ("fem", 38, "rows")
ROUNDS = 5

SCIPY = """
import json, sys, time, numpy, scipy.io
start = time.perf_counter()
a = scipy.io.mmread(sys.argv[1], spmatrix=False).tocsr()
seconds = time.perf_counter() - start
print(json.dumps({"seconds": seconds, "norm": numpy.linalg.norm(a @ numpy.ones(a.shape[1]))}))
"""


def scipy_load(path: Path) -> dict[str, float]:
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    command = [*os.environ.get("MPIMGR_BENCH_PREFIX", "").split(), "taskset", "-c", cores,
               str(rig.peer("real") / "bin/python"), "-c", SCIPY, str(path)]
    return dict(json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout))


def measure(program: Path, case: tuple[str, int, str]) -> dict[str, float]:
    """Medians over fresh processes, which take turns with SciPy's."""
    path = rig.OUTPUT / "files.mtx"
    try:
        rig.launch("real", 1, [program, "write", *case, path])
        runs = []
        for _ in range(ROUNDS):
            [ours], theirs = rig.launch("real", 2, [program, "load", path]), scipy_load(path)
            assert math.isclose(ours["norm"], theirs["norm"], rel_tol=1e-8), f"the products differ for {case}"
            runs.append({**ours, "scipy": theirs["seconds"], "text": path.stat().st_size / 2**20})
    finally:
        path.unlink(missing_ok=True)
    return {key: median(run[key] for run in runs) for key in runs[0]}


def run() -> None:
    program = rig.build("real", "tests/bench/files")
    results = {case: measure(program, case) for case in [*CASES, TENTH]}
    rig.table("From a text file to the first product on 2 ranks, and the worst rank's whole memory",
              ["matrix", "lines by", "text MiB", "mpimgr s", "of which parsing", "SciPy s", "time / SciPy's",
               "peak MiB", "CSR share MiB", "peak / (3 x share + 64)"],
              [[f"{kind} {size}", order, r["text"], r["seconds"], r["parse"], r["scipy"],
                rig.verdict(r["seconds"] / r["scipy"], at_most=1 if (kind, size, order) == TIMED else None),
                r["peak"], r["share"], rig.verdict(r["of_allowed"], at_most=1)]
               for (kind, size, order), r in results.items()])
    rig.table("Growth from fem 38 to fem 80", ["entries", "time", "peak memory"],
              [[results[TIMED][key] / results[TENTH][key] for key in ["entries", "seconds", "peak"]]])
