"""A spin ring's ground state in a sector and in the whole space, and measurements of it."""
import rig


def run() -> None:
    [times] = rig.launch("real", 2, [rig.peer("real") / "bin/python", "-B", rig.SOURCE / "tests/bench/spins.py"],
                         env=rig.python_environment("real"))
    rig.table("A Heisenberg ring of 22 spins on 2 ranks",
              ["space", "ground state, s", "times faster", "peak memory, MiB", "a multiply, ms",
               "231 correlations, in multiplies", "density matrix of 8 qubits, ms"],
              [[name, times[f"{name}_ground"],
                rig.verdict(times["whole_ground"] / times[f"{name}_ground"], at_least=4 if name == "sector" else None),
                times[f"{name}_bytes"] / 2**20, times[f"{name}_multiply"] * 1e3,
                rig.verdict(times[f"{name}_pairs"] / times[f"{name}_multiply"], at_most=5),
                times[f"{name}_density"] * 1e3] for name in ("whole", "sector")])
