"""The six lowest modes of stiff matrices, beside SLEPc on MUMPS and on hypre."""
import math

import rig

# The model, and the target.
MODELS = [("rectangle", 1.5), ("box", 2.5), ("beam", None)]


def run() -> None:
    program, rows = rig.build("slepc", "tests/bench/modes"), []
    for model, target in MODELS:
        ours, *theirs = [rig.launch("slepc", 2, [program, model, name])[0] for name in ("ours", "sinvert", "gd")]
        for figures in theirs:
            if not all(math.isclose(ours[f"value_{k}"], figures[f"value_{k}"], rel_tol=1e-7) for k in range(6)):
                raise RuntimeError(f"the values differ: {ours}, {figures}")
        seconds = [figures["seconds"] for figures in theirs]
        rows.append([model, ours["seconds"], *seconds, rig.verdict(min(seconds) / ours["seconds"], at_least=target)])
    rig.table("Six modes to 1e-8 on 2 ranks",
              ["model", "seconds", "shift-and-invert on MUMPS", "Davidson on hypre", "times faster"], rows)
    qubits = rig.launch("slepc", 2, [program, "qubits"])[0]
    rig.table("Two pairs of a Heisenberg ring of 20 spins", ["seconds", "of which multiplies", "the rest over those"],
              [[qubits["seconds"], qubits["multiplying"],
                rig.verdict(qubits["seconds"] / qubits["multiplying"] - 1, at_most=1)]])
