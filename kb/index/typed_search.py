"""A search as a person types it: whole words, parts of words, a project's name, and "quoted phrases"."""

import re
from collections.abc import Iterator

from kb.base.place import Place
from kb.index.index import Index
from kb.text.words import folded

_PHRASE = re.compile(r'["“„]([^"“”„]+)["”“]')
_TEXT = """name || ' ' || iif(scope = 'global', '', scope) || ' ' || coalesce(json_extract(keys, '$.term'), '')
    || ' ' || coalesce(json_extract(keys, '$.description'), '')
    || ' ' || coalesce((SELECT group_concat(value, ' ') FROM json_each(keys, '$.keywords')), '')
    || ' ' || body"""
# Folding is slow, so SQLite first passes over what cannot match. Its LIKE folds only ASCII, so any other text stays.
_MAY_HOLD = """(body LIKE ? OR keys LIKE ? OR name LIKE ? OR scope LIKE ? OR instr(keys, '\\')
    OR length(body || name || scope) != length(CAST(body || name || scope AS BLOB)))"""


def found_ids(index: Index, query: str, place: Place | None) -> Iterator[int]:
    """The notes with any of the words, best first; then those with all of them as parts of longer words.

    Every note has each quoted phrase as it was typed, apart from case and spacing.
    """
    ranked = (match.note_id for match in index.found(query, place))
    phrases = [phrase for phrase in map(folded, _PHRASE.findall(query)) if phrase]
    words = folded(_PHRASE.sub(" ", query).replace('"', " ")).split()
    if phrases:
        holding = set(_holding(index, phrases, place))
        ranked = (note_id for note_id in ranked if note_id in holding)
    seen = set()
    for note_id in ranked:
        seen.add(note_id)
        yield note_id
    # This reads every note, so it comes last: a caller that has enough stops before it.
    if phrases or words:
        yield from _holding(index, [*phrases, *words], place, seen)


def _holding(
    index: Index, parts: list[str], place: Place | None, skipped: set[int] | None = None
) -> Iterator[int]:
    where, values = index.applying(place)
    longest = max(re.findall("[a-z0-9]{1,100}", " ".join(parts)), key=len, default="")
    query = f"""SELECT id, {_TEXT} FROM notes CROSS JOIN bodies USING (id)
                WHERE {_MAY_HOLD} AND {where} ORDER BY path"""
    for note_id, text in index.db.execute(query, [f"%{longest}%"] * 4 + values):
        if not (skipped and note_id in skipped) and all(map(folded(text).__contains__, parts)):
            yield note_id
