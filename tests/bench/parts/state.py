"""Checkpoints beside .npy files, a move in place beside hand-written messages, and planning for ghosts."""
import tempfile

import rig


def run() -> None:
    program = rig.build("real", "tests/bench/state")
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for side, order in (64, "F"), (64, "C"), (160, "F"), (160, "C"):
            [times] = rig.launch("real", 2, [program, "save", side, order, folder])
            rows.append([side, order, 1e3 * times["mpimgr"], rig.verdict(times["mpimgr"] / times["npy"], at_most=1.3)])
    rig.table("Saving five fields of a cube on 2 ranks", ["side", "order", "ms", "over five .npy files"], rows)
    rows = []
    for items in 10**4, 10**5, 10**6:
        [times] = rig.launch("real", 2, [program, "migrate", items])
        rows.append([items, 1e3 * times["mpimgr"], rig.verdict(times["mpimgr"] / times["by_hand"], at_most=2),
                     times["copying"] / times["by_hand"]])
    rig.table("Migrating 5% of the particles on 2 ranks",
              ["particles a rank", "in place, ms", "over sending the leavers", "migrate over sending them"], rows)
    rows = []
    for points in 10**4, 10**5, 10**6:
        [times] = rig.launch("real", 2, [program, "ghosts", points])
        rows.append([points, int(times["ghosts"]), 1e3 * times["plan"], 1e3 * times["copy"]])
    rig.table("Ghosts of a periodic liquid on 2 ranks", ["points a rank", "ghosts", "plan, ms", "copy, ms"], rows)
