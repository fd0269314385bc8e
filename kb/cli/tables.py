"""Aligned columns, printed without click so that a quick search can use them."""

import os
import sys
from collections.abc import Sequence

from kb.base.display import encodable, one_line

_NARROWEST = 30


def out_table(rows: Sequence[Sequence[str]]) -> None:
    """On a terminal the first column is coloured and the last is cut to fit."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)][:-1]
    room, lines = None, []
    if on_terminal := sys.stdout.isatty():
        from shutil import get_terminal_size

        room = max(get_terminal_size().columns - sum(widths) - 2 * len(widths), _NARROWEST)
    for *padded, last in cells:
        first, *middle = (cell.ljust(width) for cell, width in zip(padded, widths, strict=True))
        first = f"\x1b[33m{first}\x1b[0m" if on_terminal and not os.environ.get("NO_COLOR") else first
        lines.append("  ".join([first, *middle, one_line(last, room)]).rstrip() + "\n")
    print(encodable("".join(lines), sys.stdout.encoding), end="", flush=True)
