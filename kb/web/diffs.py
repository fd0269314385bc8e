"""Word diffs, cut to what a browser shows at once."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from kb import Edit, FileDiff, Row, Span, word_diff
from kb.base.secrets import redact

_MOST_ROWS, _MOST_CHARACTERS, _MOST_FILES = 500, 60_000, 50


class Shown(NamedTuple):
    files: list[tuple[FileDiff, list[Row]]]
    is_cut: bool


def shown(edits: Iterable[Edit], whole: bool = False) -> Shown:
    files: list[tuple[FileDiff, list[Row]]] = []
    rows_left, characters_left = _MOST_ROWS, _MOST_CHARACTERS
    for diff in map(word_diff, edits):
        if whole:
            files.append((diff, diff.rows))
            continue
        if len(files) == _MOST_FILES:
            return Shown(files, True)
        rows: list[Row] = []
        files.append((diff, rows))
        for row in diff.rows:
            if not rows_left:
                return Shown(files, True)
            spans: list[Span] = []
            rows.append(row._replace(spans=spans))
            rows_left -= 1
            for span in row.spans:
                spans.append(span._replace(text=span.text[:characters_left]))
                characters_left -= len(span.text)
                if characters_left < 0:
                    return Shown(files, True)
    return Shown(files, False)


def redacted(edit: Edit) -> Edit:
    """A note that was written by hand never passed the check for secrets."""
    before, after = (
        text and redact(text.decode(errors="replace")).encode() for text in (edit.before, edit.after)
    )
    return replace(edit, before=before, after=after)
