"""Products and sums of matrices, beside PETSc's MatMatMult and MatDuplicate + MatAXPY."""
import rig

CASES = [("cube", 90), ("box", 50), ("mesh", 55), ("nodes", 28)]
RESULTS = ["product", "sum, one pattern", "sum with a diagonal"]


def run() -> None:
    program = rig.build("real", "tests/bench/algebra")
    rows = []
    for kind, size in CASES:
        for name, r in zip(RESULTS, rig.launch("real", 2, [program, kind, size])):
            assert r["difference"] < 1e-12, f"the results differ for {kind}, {name}"
            rows.append([kind, name, r["entries"] / 1e6, 1e3 * r["mpimgr"],
                         rig.verdict(r["petsc"] / r["mpimgr"], at_least=1.5), 1e3 * r["changed"],
                         rig.verdict(r["petsc_again"] / r["changed"], at_least=1.5),
                         rig.verdict(r["petsc_again"] / r["unchanged"], at_least=1.5)])
    rig.table("Matrix algebra on 2 ranks: making a result, and new values for it",
              ["matrix", "result", "million entries", "making, ms", "times faster", "new values, ms", "times faster",
               "with unchanged operands"], rows)
