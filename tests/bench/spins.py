"""Times a sector and many expectation values on a Heisenberg ring of 22 spins, and prints one JSON line."""
import json
import resource
import statistics
import time
from itertools import combinations

import mpimgr
import numpy as np

world, n = mpimgr.Comm.world(), 22
bonds = [f"{letter}{i} {letter}{(i + 1) % n}" for i in range(n) for letter in "XYZ"]
pairs = [f"Z{i} Z{j}" for i, j in combinations(range(n), 2)]


def seconds(call, repeats):
    times = []
    for _ in range(repeats):
        world.barrier()
        start = time.perf_counter()
        result = call()
        times.append(world.allreduce(time.perf_counter() - start, "max"))
    return statistics.median(times), result


def peak_bytes():
    return 1024 * world.allreduce(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, "max")


def ground_state(ones):
    h = mpimgr.Matrix.from_paulis(world, bonds, [0.25] * len(bonds), float, ones=ones)
    return h, h.eigenpairs(1)


figures, results, before = {}, [], peak_bytes()
for name, ones in ("sector", n // 2), ("whole", None):  # The smaller first, since a peak never falls.
    figures[f"{name}_ground"], (h, lowest) = seconds(lambda: ground_state(ones), 3)
    figures[f"{name}_bytes"] = float(peak_bytes() - before)
    psi, out = lowest.vectors[:, 0], np.empty(h.local_shape[0])
    figures[f"{name}_multiply"], _ = seconds(lambda: h.multiply(psi, out=out), 9)
    figures[f"{name}_pairs"], correlations = seconds(lambda: h.expectations(pairs, psi), 5)
    figures[f"{name}_density"], _ = seconds(lambda: h.reduced_density(psi, range(8)), 3)
    results.append([*lowest.values, *correlations])
assert np.allclose(*results, atol=1e-6)
if world.rank == 0:
    print(json.dumps(figures))
