"""Draws docs/images/flow.png from the checkpoints of docs/examples/flow.f90.

    flow 128 4 NAME && flow_picture.py NAME
"""
import struct
import sys
import zlib
from pathlib import Path

import mpimgr
import numpy as np

SHAPE, GAP = (128, 256), 4
DENSITIES, COLOURS = [1, 2, 3], [(246, 236, 212), (222, 128, 62), (28, 54, 98)]


def chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))


def main(name: str) -> None:
    domain = mpimgr.Domain(mpimgr.Comm.world(), SHAPE, halo=0)
    picture = np.full((SHAPE[1], 4 * (SHAPE[0] + GAP) - GAP, 3), 255, np.uint8)
    for quarter in range(4):
        density, left = domain.zeros(), quarter * (SHAPE[0] + GAP)
        domain.load(f"{name}-{quarter + 1}.vtkhdf", {"density": density})
        for channel, levels in enumerate(zip(*COLOURS)):
            picture[:, left:left + SHAPE[0], channel] = np.interp(density.T[::-1], DENSITIES, levels)
    header = struct.pack(">2I5B", picture.shape[1], len(picture), 8, 2, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row.tobytes() for row in picture), 9)
    (Path(__file__).parents[2] / "docs/images/flow.png").write_bytes(
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b""))


if __name__ == "__main__":
    main(sys.argv[1])
