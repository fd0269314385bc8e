"""Splits an instruction file, such as AGENTS.md, into sections that each make a note."""

from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt

_WORTH_SPLITTING = 2000
"""A section up to this size fits in one prompt's context, and stays whole with its subsections."""


class Section(NamedTuple):
    titles: tuple[str, ...]
    """Its heading, after those above it."""
    text: str
    line: int
    below_heading: str


class _Heading(NamedTuple):
    level: int
    title: str
    start: int
    end: int


def sections_of(text: str) -> list[Section]:
    """Every line is in one section, except a heading that only leads to others. `text` has Unix line ends."""
    tokens = MarkdownIt("commonmark").disable("inline").parse(text)
    headings = [
        _Heading(int(token.tag[1]), tokens[number + 1].content, *token.map)
        for number, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0 and token.map
    ]
    lines = text.split("\n")
    return list(_split(lines, _Heading(0, "", 0, 0), len(lines), headings, ()))


def _split(
    lines: list[str], own: _Heading, end: int, below: list[_Heading], above: tuple[str, ...]
) -> Iterator[Section]:
    titles = (*above, own.title) if own.title else above
    is_small = sum(len(line) + 1 for line in lines[own.start : end]) <= _WORTH_SPLITTING
    # A document's title and its first level of sections always split, however short they are.
    if below and is_small and min(heading.level for heading in below) > 2 and own.level:
        below = []
    own_end = below[0].start if below else end
    below_heading = "\n".join(lines[own.end : own_end])
    # A heading that stands alone may be a rule in itself.
    if below_heading.strip(" \t\n-*_") or (own.title and not below):
        yield Section(titles, "\n".join(lines[own.start : own_end]).strip("\n"), own.start + 1, below_heading)
    position = 0
    while position < len(below):
        child = below[position]
        after = next(
            (at for at in range(position + 1, len(below)) if below[at].level <= child.level), len(below)
        )
        child_end = below[after].start if after < len(below) else end
        yield from _split(lines, child, child_end, below[position + 1 : after], titles)
        position = after
