"""What markdown-it finds in a note. It is slow to load, and most notes do not need it."""

from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

_PARSER = MarkdownIt("commonmark", {"html": False}).disable("emphasis")


def inline_tokens(text: str) -> Iterator[Token]:
    for block in _PARSER.parse(text):
        yield from block.children or ()


def is_in_code_block(text: str, line: int) -> bool:
    spans = (token.map for token in _PARSER.parse(text) if token.type == "fence")
    return any(span and span[0] < line <= span[1] for span in spans)
