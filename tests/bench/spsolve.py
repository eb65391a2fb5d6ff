"""spsolve.py SIDE AXES SHIFT: the direct method and the default beside SciPy, on a Helmholtz problem on one rank."""
import json
import statistics
import sys
import time

import mpimgr
import numpy as np
from hard_systems import helmholtz
from scipy.sparse.linalg import splu, spsolve

shift = complex(sys.argv[3])
whole = helmholtz(int(sys.argv[1]), int(sys.argv[2]), shift if shift.imag else shift.real)
by_columns, a = whole.tocsc(), mpimgr.Matrix.scatter(mpimgr.Comm.world(), whole)
wanted = np.random.default_rng(0).uniform(1, 2, whole.shape[0])
b = whole @ wanted
contenders = {"direct": lambda: a.solve(b, method="direct"), "default": lambda: a.solve(b),
              "spsolve": lambda: spsolve(by_columns, b),
              "superlu": lambda: splu(by_columns, "MMD_AT_PLUS_A", 0.001, options={"SymmetricMode": True}).solve(b)}
times = {name: [] for name in contenders}
for _ in range(3):
    for name, solve in contenders.items():
        start = time.perf_counter()
        x = solve()
        times[name].append(time.perf_counter() - start)
        assert np.abs(x - wanted).max() < 1e-4, name
print(json.dumps({name: statistics.median(series) for name, series in times.items()}))
