"""A one-double allreduce's cost over raw MPI, beside Boost.MPI."""
import rig


def run() -> None:
    program = rig.build("boost", "tests/bench/overhead")
    switches = {"MPIMGR_CHECK": "", "MPIMGR_TIMEOUT": "", "MPIMGR_PROFILE": ""}
    [one] = rig.launch("boost", 1, [program], env=switches)
    [two] = rig.launch("boost", 2, [program], env=switches)

    def row(name: str, key: str, bounded: bool = False) -> list[object]:
        times = 4 if key == "checked" else None
        return [name, one[key] * 1e9,
                rig.verdict((one[key] - one["raw"]) * 1e9, at_most=10 if bounded else None),
                rig.verdict(one[key] / one["raw"], at_most=times), two[key] * 1e9,
                rig.verdict(two[key] / two["raw"], at_most=1.05 if bounded else times)]

    rig.table("Allreduce of one double", ["", "1 rank, ns", "ns over raw", "x raw", "2 ranks, ns", "x raw"],
              [row("raw MPI", "raw"), row("mpimgr from C", "c", True), row("mpimgr from C++", "cpp", True),
               row("mpimgr, checking on", "checked"), row("Boost.MPI", "boost")])
