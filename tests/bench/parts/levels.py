"""Multigrid's iterations as the mesh and the ranks grow, and its messages and memory a rank."""
import rig


def counts(ranks: int, kind: str, size: int) -> dict[str, float]:
    preload = f"LD_PRELOAD={rig.build('real', 'tests/libyield.so')}"
    return rig.launch("real", ranks, ["env", preload, rig.build("real", "tests/bench/levels"), kind, size])[0]


def run() -> None:
    rig.table("Iterations on `square`, on 2 ranks", ["cells a side", "iterations"],
              ([side, int(counts(2, "square", side)["iterations"])] for side in (100, 400, 1600)))
    names = ["iterations", "levels", "finest_messages", "most_messages", "bytes"]
    rig.table("`cube` with 24^3 cells a rank: the most of any rank",
              ["ranks", "iterations", "levels", "messages a multiply, finest level", "on any level", "bytes"],
              ([side ** 3, *(int(figures[name]) for name in names)]
               for side in (1, 2, 3, 4) for figures in [counts(side ** 3, "cube", 24 * side)]))
