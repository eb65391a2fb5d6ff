"""calls.py LIBRARY SIZE [FAMILY...]: times each family of calls through each language, and prints a JSON line for each.

On two ranks it times communication, with 1 or 100,000 doubles a rank, beside raw MPI and mpi4py. On one it times the
allreduce, and the calls on a matrix beside SciPy. SIZE is `tiny` or `large`. LIBRARY holds calls.cpp and calls.f90.
"""
import ctypes
import json
import os
import sys
import tempfile
import time

import mpimgr
import numpy as np
import scipy.io
import scipy.sparse
import scipy.sparse.linalg
from mpi4py import MPI

ITERATIVE = ["solve by CG", "solve by multigrid", "solve directly", "eigenpairs", "exponential"]
compiled = ctypes.CDLL(sys.argv[1])
is_tiny, wanted = sys.argv[2] == "tiny", sys.argv[3:]
raw, world = MPI.COMM_WORLD, mpimgr.Comm.world()


class Input(ctypes.Structure):
    _fields_ = [*((name, ctypes.c_void_p) for name in ["comm", "matrix", "domain"]),
                ("n", ctypes.c_int64), ("entries", ctypes.c_int64),
                *((name, ctypes.c_void_p) for name in ["x", "y", "values", "rows", "cols", "destinations"]),
                ("path", ctypes.c_char_p)]


def in_python(call):
    def run(repeats):
        for _ in range(repeats - 1):
            call()
        return call()
    return run


def seconds_each(run, repeats):
    raw.Barrier()
    start = time.perf_counter()
    run(repeats)
    return raw.allreduce(time.perf_counter() - start, MPI.MAX) / repeats


def time_families(families, given, y):
    """A family is the baseline's call, mpimgr's, and how many leading values of the results must be equal."""
    compiled.prepare(ctypes.byref(given))
    for name, (baseline, ours, compared) in families.items():
        if wanted and name not in wanted:
            continue
        text, count = name.encode(), ctypes.c_int64
        ways = {"baseline": in_python(baseline), "python": in_python(ours),
                "fortran": lambda repeats: compiled.run_fortran(ctypes.byref(given), text, count(len(text)),
                                                                count(len(given.path)), count(repeats))}
        for number, way in list(enumerate(["raw", "c", "cpp"]))[given.entries > 0:]:
            ways[way] = lambda repeats, number=number: compiled.run_compiled(text, number, count(repeats))
        results = []
        for way, run in ways.items():
            y[...] = np.nan
            result = run(1)
            is_returned = way in ("baseline", "python") and result is not None
            results.append(np.ravel(result if is_returned else y)[:compared].copy())
        assert all(np.allclose(result, results[0], rtol=1e-5) for result in results), f"the results of {name} differ"
        # About 5 ms a turn.
        repeats = {way: int(np.clip(5e-3 / seconds_each(run, 1 + 100 * is_tiny * (given.entries == 0)), 1, 20000))
                   for way, run in ways.items()}
        rounds = [[seconds_each(run, repeats[way]) for way, run in ways.items()] for _ in range(9)]
        if world.rank == 0:
            print(json.dumps({"family": name, "n": given.n, **dict(zip(ways, np.median(rounds, axis=0)))}), flush=True)
    compiled.prepare(None)


def time_communication(n, only=None):
    ranks, other = world.size, world.size - 1 - world.rank
    room, y = np.arange(3.0 * n) + world.rank, np.empty(3 * n)
    x, out, table, all_out = room[:n], y[:n], room[:ranks * n].reshape(ranks, n), y[:ranks * n]
    destinations, counts = np.full(n, other, np.int32), np.eye(ranks, dtype=np.int32)[other] * n
    arriving, starts = np.empty_like(counts), np.zeros_like(counts)
    domain = mpimgr.Domain(world, (ranks, n), halo=(1, 0), ranks=(ranks, 1))
    field, a = y.reshape(3, n), mpimgr.Matrix.assemble(world, (ranks * n, ranks * n), [], [], [])
    add = MPI.Op.Create(lambda lower, higher, _: np.add(np.frombuffer(lower), np.frombuffer(higher),
                                                        out=np.frombuffer(higher)))

    def migrate():
        raw.Alltoall(counts, arriving)
        raw.Alltoallv((x, (counts, starts)), (out, (arriving, starts)))

    def sendrecv():
        raw.Sendrecv(x, other, recvbuf=out, source=other)

    families = {
        "allreduce": (lambda: raw.Allreduce(x, out), lambda: world.allreduce(x, out=out), n),
        "own reduction": (lambda: raw.Allreduce(x, out, add), lambda: world.allreduce(x, np.add), n),
        "iallreduce": (lambda: raw.Iallreduce(x, out).Wait() and None, lambda: world.iallreduce(x, out=out).wait(), n),
        "exact_sum": (lambda: raw.Allreduce(x.sum(keepdims=True), y[:1]), lambda: world.exact_sum(x), 1),
        "bcast": (lambda: raw.Bcast(out), lambda: world.bcast(out), 0),
        "allgather": (lambda: raw.Allgather(x, all_out), lambda: world.allgather(x), ranks * n),
        "alltoall": (lambda: raw.Alltoall(table, all_out), lambda: world.alltoall(table), ranks * n),
        "sendrecv": (sendrecv, lambda: world.sendrecv(x, other, other), n),
        "migrate": (migrate, lambda: world.migrate(x, destinations), 0),
        "halo": (sendrecv, lambda: domain.halo(field), 0),
        "gather_vector": (lambda: raw.Gatherv(x, (all_out, [n] * ranks)), lambda: a.gather_vector(x), 0)}
    given = Input(n=n, x=room.ctypes.data, y=y.ctypes.data, destinations=destinations.ctypes.data, path=b"")
    time_families({name: families[name] for name in only or families}, given, y)


def time_matrices(side, iterative, folder):
    n, path = side * side, f"{folder}/a.mtx"
    line = scipy.sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(side, side))
    m = scipy.sparse.csr_array(scipy.sparse.kronsum(line, line))
    m.eliminate_zeros()
    coo, room, y = m.tocoo(), np.ones(3 * n), np.empty(3 * n)
    rows, cols, x = coo.row.astype(np.int32), coo.col.astype(np.int32), room[:n]
    a, grid = mpimgr.Matrix.scatter(world, m), mpimgr.Domain(world, (side, side))
    a.write(path)

    def cg():
        return scipy.sparse.linalg.cg(m, x, rtol=1e-8)[0]

    def save():
        with open(path + ".npy", "wb") as file:
            np.save(file, x)
            os.fsync(file)

    families = {
        "multiply": (lambda: m @ x, lambda: a @ x, n),
        "dot": (lambda: x @ x, lambda: a.dot(x, x), 1),
        "assemble": (lambda: scipy.sparse.coo_array((coo.data, (rows, cols)), m.shape).tocsr().nnz,
                     lambda: mpimgr.Matrix.assemble(world, m.shape, rows, cols, coo.data).nnz, 1),
        "stencil_matrix": (lambda: scipy.sparse.kronsum(line, line, "csr").count_nonzero(),
                           lambda: grid.stencil_matrix([[0, 0], [-1, 0], [1, 0], [0, -1], [0, 1]],
                                                       [4.0, -1, -1, -1, -1]).nnz, 1),
        "load": (lambda: scipy.io.mmread(path).tocsr().nnz, lambda: mpimgr.Matrix.load(world, path).nnz, 1),
        "product": (lambda: (m @ m).nnz, lambda: (a @ a).nnz, 1),
        "sum": (lambda: (m + m).nnz, lambda: (a + a).nnz, 1),
        "transpose": (lambda: m.T.tocsr().nnz, lambda: a.transpose().nnz, 1),
        "write_array": (save, lambda: mpimgr.write_array(world, path + ".npy", x), 0),
        "solve by CG": (cg, lambda: a.solve(x, method="cg", preconditioner="none"), n),
        "solve by multigrid": (cg, lambda: a.solve(x, method="cg", preconditioner="multigrid"), n),
        "solve directly": (lambda: scipy.sparse.linalg.spsolve(m, x), lambda: a.solve(x, method="direct"), n),
        "eigenpairs": (lambda: scipy.sparse.linalg.eigsh(m, 1, which="SA", tol=1e-8, return_eigenvectors=False),
                       lambda: a.eigenpairs(1, vectors=False).values, 1),
        "exponential": (lambda: scipy.sparse.linalg.expm_multiply(-m, x), lambda: a.exponential(-1, x), n)}
    given = Input(n=n, entries=m.nnz, x=room.ctypes.data, y=y.ctypes.data, values=coo.data.ctypes.data,
                  rows=rows.ctypes.data, cols=cols.ctypes.data, path=path.encode())
    time_families({name: calls for name, calls in families.items() if (name in ITERATIVE) == iterative}, given, y)


if world.size > 1:
    time_communication(1 if is_tiny else 100_000)
else:
    if is_tiny:
        time_communication(1, ["allreduce"])
    with tempfile.TemporaryDirectory() as scratch:
        time_matrices(10 if is_tiny else 400, False, scratch)
        time_matrices(10 if is_tiny else 60, True, scratch)
