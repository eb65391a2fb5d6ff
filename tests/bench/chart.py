"""Draws docs/images/speed.svg from the first table under "Solving" in docs/performance.md."""
from html import escape

import rig

# The title; then the columns of our time, of the peer's, and of their ratio.
PANELS = [("A first solve, with its set-up", "first, s", "peer, s", "times faster"),
          ("Each later solve", "later, s", "peer later, s", "later, times faster")]
BARS = [("mpimgr, with no options", "#1f5fa8"), ("The best of tuned hypre and GAMG", "#b8b8b8")]
PANEL, LABELS, LONGEST_BAR, ROW, TOP = 450, 85, 230, 26, 56


def systems() -> list[dict[str, str]]:
    page = (rig.SOURCE / "docs/performance.md").read_text()
    table = page[page.index("\n|", page.index("## Solving\n")) + 1:].split("\n\n")[0]
    header, _, *rows = (line.strip("| ").split(" | ") for line in table.splitlines())
    return [dict(zip(header, row)) for row in rows]


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y}"{style}>{escape(words)}</text>'


def bar(x: float, y: float, length: float, colour: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{length:.0f}" height="10" fill="{colour}"/>'


def main() -> None:
    rows = systems()
    second = LONGEST_BAR / max(float(row["peer, s"]) for row in rows)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{PANEL * len(PANELS)}" height="{TOP + ROW * len(rows)}" '
             'font-family="sans-serif" font-size="12">', '<rect width="100%" height="100%" fill="white"/>']
    for number, (name, colour) in enumerate(BARS):
        parts += [bar(LABELS + 200 * number, 8, 20, colour), text(LABELS + 200 * number + 26, 17, name)]
    for number, (title, ours, theirs, ratio) in enumerate(PANELS):
        left = PANEL * number + LABELS
        parts.append(text(left, TOP - 12, title, ' font-weight="bold"'))
        for place, row in enumerate(rows):
            top, lengths = TOP + ROW * place, [second * float(row[column]) for column in (ours, theirs)]
            parts += [text(left - 6, top + 14, row["system"], ' text-anchor="end"'),
                      *(bar(left, top + 10 * k, lengths[k], colour) for k, (_, colour) in enumerate(BARS)),
                      text(left + max(lengths) + 6, top + 14, f"{row[ours]} s, {float(row[ratio]):.1f} times as fast")]
    (rig.SOURCE / "docs/images/speed.svg").write_text("\n".join([*parts, "</svg>", ""]))


if __name__ == "__main__":
    main()
