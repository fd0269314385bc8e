"""Writes the one note that takes the place of several, with all that any of them has."""

from collections.abc import Iterable, Mapping, Sequence
from posixpath import dirname, relpath
from typing import TypeVar

from kb.base.errors import Invalid
from kb.index.links import name_key
from kb.notes import front_matter
from kb.notes.links import WIKI_LINK, links_in
from kb.notes.note import Note, read_note, summary
from kb.notes.note_text import KeyValue, with_body, with_keys
from kb.text.comparison import says

T = TypeVar("T")
_UNDERSTOOD = {
    "name", "description", "scope", "origin", "term", "expires", "keywords", "links", "supersedes", "depends_on",
    "source", "source_digest", "included_by",
}  # fmt: skip


def can_be_merged(a: Note, b: Note) -> bool:
    """False where one file could not hold what both have."""
    own, others = _other_keys(a), _other_keys(b)
    has_relative_links = any("](" in note.body and note.links for note in (a, b))
    return (
        a.expires == b.expires
        and own.get("paths") == others.get("paths")
        and all(own[key] == others[key] for key in own.keys() & others.keys())
        and (a.kind != "skill" or own == others)
        and not (has_relative_links and dirname(a.path) != dirname(b.path))
    )


def merged(kept: Note, removed: Sequence[Note], linking: Iterable[str], body: str) -> str:
    """The text of `kept` afterwards, with `body`. `linking` are the paths of the notes that link to a removed one."""
    notes = (kept, *removed)
    text = kept.text if body == kept.body else with_body(kept.text, body)

    own_names = {name_key(note.path) for note in notes}
    # A link counts on both sides, so one from here keeps each that led to a removed note.
    in_body = links_in(kept.path, body)
    links = _union(
        _listed_links(kept), linking, (x for note in removed for x in note.links if x not in in_body)
    )
    wanted: dict[str, tuple[KeyValue, KeyValue]] = {
        "keywords": (kept.keywords, _union(*(note.keywords for note in notes))),
        "depends_on": (kept.depends_on, _union(*(note.depends_on for note in notes))),
        "supersedes": (kept.supersedes, _union(*(note.supersedes for note in notes))),
        "links": (_listed_links(kept), tuple(link for link in links if name_key(link) not in own_names)),
        "description": (_stated_description(kept), _description(notes, body)),
    }
    text = with_keys(kept.kind, text, {key: new for key, (old, new) in wanted.items() if new != old})
    for note in removed:
        have = front_matter.parse(text).entries
        text = front_matter.splice(
            text, {key: value for key, value in _other_keys(note).items() if key not in have}
        )
    return text


def relinked(note: Note, targets: Mapping[str, str]) -> str:
    """The note's text, with each link that is written as a key of `targets` leading to that path."""
    names = {written: path.removesuffix(".md") for written, path in targets.items()}
    body = WIKI_LINK.sub(
        lambda link: link[0].replace(link[1], names.get(link[1].strip(), link[1]), 1), note.body
    )
    for written, path in targets.items():
        old, new = (relpath(f"/{each}", f"/{dirname(note.path)}") for each in (written, path))
        body = body.replace(f"]({old}", f"]({new}").replace(f"](./{old}", f"]({new}")
    text = note.text if body == note.body else with_body(note.text, body)
    if names.keys() & set(listed := _listed_links(note)):
        text = with_keys(note.kind, text, {"links": _union(names.get(link, link) for link in listed)})
    if text == note.text:
        raise Invalid(
            f"the links of {note.path} are written in a way that kb cannot mend. Edit them by hand."
        )
    return text


def without_sentence(note: Note, sentence: str) -> str:
    """The note's text without `sentence`, or nothing where it says no more than that."""
    before, _, after = note.body.partition(sentence)
    above, _, line_start = before.rpartition("\n")
    line_end, _, below = after.partition("\n")
    line = (line_start + line_end.lstrip()).rstrip()
    # A list's marker goes with its item.
    body = "\n".join([above, line, below] if any(map(str.isalpha, line)) else [above, below]).strip()
    says_more = any(line.strip() and not line.startswith("#") for line in body.splitlines())
    return with_body(note.text, body) if says_more else ""


def _description(notes: Sequence[Note], body: str) -> str:
    described = _stated_description(notes[0])
    for other in filter(None, map(_stated_description, notes[1:])):
        if not says(f"{body}\n\n{described}", other) and other not in f"{body}\n{described}":
            described = f"{described.rstrip('.')}. {other}" if described else other
    return described


def _stated_description(note: Note) -> str:
    is_stated = (
        note.description != summary(note.body) or "description" in front_matter.parse(note.text).entries
    )
    return note.description if is_stated else ""


def _listed_links(note: Note) -> tuple[str, ...]:
    """Those of its front matter."""
    head = note.text[: front_matter.parse(note.text).body_start]
    return read_note(note.path, head.encode()).links


def _other_keys(note: Note) -> dict[str, object]:
    values: dict[str, object] = {
        key: each.value for key, each in front_matter.parse(note.text).entries.items()
    }
    if note.kind == "skill" and isinstance(metadata := values.pop("metadata", None), dict):
        values |= metadata
    return {key: value for key, value in values.items() if key not in _UNDERSTOOD}


def _union(*groups: Iterable[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(item for group in groups for item in group))
