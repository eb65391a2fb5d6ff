"""Draws docs/images/multiply.svg from the first table of docs/performance.md."""
import re
from html import escape

import rig

LEFT, UNIT, ROW = 170, 90, 19


def main() -> None:
    page = (rig.SOURCE / "docs/performance.md").read_text()
    table = page[page.index("| matrix |"):].split("\n\n")[0]
    rows = re.findall(r"^\| (.*?) \|.*?\| ([\d.]+) \(>= ([\d.]+)", table, re.M)
    width, height = LEFT + UNIT * max(float(ratio) for _, ratio, _ in rows) + 50, ROW * len(rows) + 40
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" '
             'font-family="sans-serif" font-size="12">', '<rect width="100%" height="100%" fill="white"/>',
             '<text x="8" y="18" font-weight="bold">Multiply on 2 ranks: times faster than PETSc. '
             'Ticks are the targets; the line is PETSc.</text>']
    for place, (name, ratio, target) in enumerate(rows):
        top, length = 30 + ROW * place, UNIT * float(ratio)
        parts += [f'<text x="{LEFT - 6}" y="{top + 11}" text-anchor="end">{escape(name)}</text>',
                  f'<rect x="{LEFT}" y="{top}" width="{length:.0f}" height="14" fill="#7aa6d6"/>',
                  f'<path d="M{LEFT + UNIT * float(target):.0f} {top}v14" stroke="black" stroke-width="2"/>',
                  f'<text x="{LEFT + length + 6:.0f}" y="{top + 11}">{ratio}</text>']
    parts += [f'<path d="M{LEFT + UNIT} 26V{height - 10}" stroke="#c33"/>', "</svg>", ""]
    (rig.SOURCE / "docs/images/multiply.svg").write_text("\n".join(parts))


if __name__ == "__main__":
    main()
