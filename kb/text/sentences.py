"""Splits a text into sentences."""

import re

# A code span and a list's number are matched only so that the stops in them are passed over.
# The lookahead turns most characters away at once, which takes a third of the time.
_END = re.compile(
    r"(?=[`\n。！？.!?]|^)(?:`[^`\n]{1,500}`|^[ \t>]{0,20}\d{1,3}\.(?=[ \t])"
    r"|(?P<end>\n|[。！？]|(?<!\s)(?<!\be\.g)(?<!\bi\.e)[.!?][\"'”’)*]{0,3}(?=\s)))",
    re.MULTILINE,
)
_LINE_MARK = re.compile(r"[\s>]*(?:(?:[-*+•]|#{1,6}|\d{1,3}[.)])[ \t]+(?:\[[ xX]\] )?)?")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends. A line break ends one, and a list's marker is no part of it."""
    spans, start = [], 0
    for end in [*(found.end() for found in _END.finditer(text) if found["end"]), len(text)]:
        part = text[start:end].rstrip()
        mark = _LINE_MARK.match(part)
        first = mark.end() if mark else 0
        if first < len(part):
            spans.append((start + first, start + len(part)))
        start = end
    return spans


def sentences(text: str) -> list[str]:
    """Each exactly as it stands in `text`."""
    return [text[start:end] for start, end in sentence_spans(text)]
