"""Splitting into blocks beside memcpy, and planning for many parts."""
import sys

import rig


def run() -> None:
    *splits, plan = rig.launch("real", 1, [rig.build("real", "tests/bench/split")], threads=2)
    if not all(split["right"] for split in splits):
        sys.exit("split: joining the blocks did not give the matrix back")
    targets = {2: 0.6, 16: 1.0}
    rig.table("Splitting complex `spin` on 2 threads, beside one thread's memcpy into fresh memory",
              ["blocks", "split, ms", "memcpy, ms", "split / memcpy"],
              [[f"{split['parts']} x {split['parts']}", 1e3 * split["split"], 1e3 * split["memcpy"],
                rig.verdict(split["split"] / split["memcpy"], at_most=targets[split["parts"]])]
               for split in splits])
    rig.table("Planning `stencil` by `rows` and measuring the plan, on 2 threads", ["parts", "ms"],
              [[plan["parts"], 1e3 * plan["plan"]]])
