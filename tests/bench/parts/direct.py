"""The direct method beside SciPy on one rank, and beside PETSc with the same MUMPS on two."""
import rig


def beside_scipy(name: str, side: int, axes: int, shift: str, target: float | None) -> list[object]:
    module = rig.build("real", "capi/python/_mpimgr.abi3.so")
    folders = [rig.SOURCE / "capi/python", module.parent, rig.SOURCE / "tests/support"]
    env = {"PYTHONPATH": ":".join(map(str, folders)), "MPIMGR_LIBRARY": str(module.parents[1] / "libmpimgr.so"),
           "MPIMGR_TUNING": f"mumps_entries={2 ** 62}"}
    script = rig.SOURCE / "tests/bench/spsolve.py"
    [times] = rig.launch("real", 1, [rig.peer("real") / "bin/python", "-B", script, side, axes, shift], env=env)
    return [name, times["direct"], times["default"], times["spsolve"],
            rig.verdict(times["spsolve"] / times["direct"], at_least=target),
            rig.verdict(times["superlu"] / times["direct"])]


def beside_petsc(matrix: str) -> list[object]:
    [times] = rig.launch("real", 2, [rig.build("real", "tests/bench/solve"), matrix, 3, "direct", "petsc_mumps"])
    return [matrix, times["direct"], times["petsc_mumps"],
            rig.verdict(times["direct"] / times["petsc_mumps"], at_most=1.1)]


def run() -> None:
    rig.table("Helmholtz problems on one rank, without MUMPS",
              ["problem", "direct, s", "default, s", "spsolve, s", "times faster", "times faster than SuperLU, tuned"],
              [beside_scipy("400², indefinite", 400, 2, "0.05", 1.5),
               beside_scipy("190², damped and complex", 190, 2, "0.05+0.001j", None),
               beside_scipy("20³, indefinite", 20, 3, "0.5", None)])
    rig.table("MUMPS on 2 ranks", ["matrix", "direct, s", "PETSc, s", "ours / PETSc's"],
              map(beside_petsc, ["square:600", "cube:40", "wind:500"]))
