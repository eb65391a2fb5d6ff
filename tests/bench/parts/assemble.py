"""Assembly from triplets, beside PETSc's MatSetPreallocationCOO + MatSetValuesCOO."""
import rig

CASES = [("fem", 80, "own"), ("fem", 80, "elements"), ("fem", 80, "shuffled"), ("spin", 19, "own"),
         ("rmat", 20, "own"), ("rmat", 20, "shuffled")]


def run() -> None:
    program = rig.build("real", "tests/bench/assemble")
    rows = []
    for kind, size, order in CASES:
        [result] = rig.launch("real", 2, [program, kind, size, order])
        assert result["difference"] < 1e-12, f"the products differ for {kind}, {order}"
        rows.append([kind, order, 1e3 * result["mpimgr"], 1e3 * result["petsc"],
                     rig.verdict(result["petsc"] / result["mpimgr"], at_least=1)])
    rig.table("Assembly from triplets on 2 ranks",
              ["matrix", "triplets", "mpimgr ms", "PETSc ms", "times faster"], rows)
