"""Aligned columns."""

import sys
from collections.abc import Sequence
from shutil import get_terminal_size

import click

from kb.base.display import one_line
from kb.cli.terminal import styled

_NARROWEST = 30


def out_table(rows: Sequence[Sequence[str]]) -> None:
    """On a terminal the first column is coloured and the last is cut to fit."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)][:-1]
    room, lines = None, []
    if sys.stdout.isatty():
        room = max(get_terminal_size().columns - sum(widths) - 2 * len(widths), _NARROWEST)
    for *padded, last in cells:
        first, *middle = (cell.ljust(width) for cell, width in zip(padded, widths, strict=True))
        rest = "  ".join([*middle, one_line(last, room)])
        lines.append(f"{styled(first, fg='yellow')}  {styled(rest)}".rstrip() + "\n")
    click.echo("".join(lines), nl=False)
