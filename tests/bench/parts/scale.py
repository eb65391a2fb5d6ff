"""Memory, and how a scatter and a multiply grow with the entries and with the ranks."""
import rig
from parts.multiply import MAIN, OTHERS

MIB = 2**20


def measure(matrix: str, ranks: int) -> list[dict[str, float]]:
    return rig.launch("real", ranks, [rig.build("real", "tests/bench/scale"), matrix])


def memory(name: str, matrix: str) -> list[object]:
    root, other = measure(matrix, 2)
    return [name, rig.verdict(max(root["rest_over_share"], other["rest_over_share"]), at_most=1.25),
            root["rest"] / MIB, root["peak"] / MIB, other["rest"] / MIB, other["peak"] / MIB]


def growth(small: str, large: str) -> list[object]:
    first, second = measure(small, 2)[0], measure(large, 2)[0]
    return [f"{small} to {large}", *(second[key] / first[key] for key in ("setup_seconds", "peak", "rest"))]


def spread(ranks: int) -> list[object]:
    other = measure("stencil:80", ranks)[1]
    return [ranks, other["setup_messages"], other["setup_allreduces"], other["setup_bytes"] / MIB, other["peak"] / MIB,
            other["rest"] / MIB, other["multiply_messages"], other["multiply_bytes"] / 1024]


def run() -> None:
    kinds = [kind[:2] for kind in MAIN] + [(name, name) for name in OTHERS]
    rig.table("Resident memory of a scatter on 2 ranks",
              ["matrix", "(at rest - halo) / CSR share", "root at rest, MiB", "root's peak", "other at rest",
               "other's peak"], (memory(*kind) for kind in kinds))
    rig.table("Growth at 10 times the entries", ["matrices", "set-up time", "peak memory", "memory at rest"],
              [growth("fem:60", "fem:129")])
    rig.table("stencil on many ranks: the most of any rank but the root, sent and received",
              ["ranks", "set-up messages", "allreduces", "MiB", "peak memory, MiB", "at rest", "multiply messages",
               "KiB"], (spread(ranks) for ranks in (4, 16, 32)))
