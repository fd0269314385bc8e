"""Turns a proposal into the file that a candidate holds. kb writes all front matter itself."""

from collections.abc import Callable

from kb.base.display import one_line
from kb.base.layout import GLOBAL
from kb.notes import front_matter, paths
from kb.notes.note import DESCRIPTION_LENGTH, Note, summary
from kb.notes.note_text import KeyValue, new_note, with_body, with_keys
from kb.review.proposal import Proposal

_MOST_KEYWORDS = 12
_SKILL_DESCRIPTION_LENGTH = 1024


def created(proposal: Proposal, scope: str, is_taken: Callable[[str], bool]) -> tuple[str, str]:
    """The path and the text of a new note."""
    is_skill = proposal.kind == "skill"
    name = paths.slug(
        proposal.name or proposal.term or proposal.description or proposal.text, ascii_only=is_skill
    )
    path = paths.free_path(proposal.kind, scope, name, is_taken)
    keys: dict[str, KeyValue] = {
        "term": one_line(proposal.term, 80) if proposal.kind == "semantic" else "",
        "scope": scope,
        "paths": proposal.paths,
        "guards": proposal.guards,
        "keywords": _keywords(proposal),
        "links": proposal.links or (),
        "depends_on": tuple(item for item in proposal.depends_on if item.resource or scope != GLOBAL),
        "origin": "learned",
    }
    return path, new_note(path, _description(proposal, is_skill), proposal.text, keys)


def updated(proposal: Proposal, target: Note) -> str:
    """The target's text with the proposal spliced in. Keys that it does not speak of stay as they are."""
    same_body = proposal.text.strip() == target.body.strip()
    text = target.text if same_body else with_body(target.text, proposal.text)
    entries = front_matter.parse(target.text).entries
    keys: dict[str, KeyValue] = {}
    replaced = not set(filter(None, target.body.splitlines())) & set(proposal.text.splitlines())
    if "description" in entries and not same_body and (replaced or proposal.description):
        keys["description"] = _description(proposal, target.kind == "skill")
    if replaced and proposal.keywords and set(proposal.keywords) != set(target.keywords):
        keys["keywords"] = _keywords(proposal)
    kept = () if replaced else target.depends_on
    added = (item for item in proposal.depends_on if item.resource or target.scope != GLOBAL)
    depends_on = tuple({(item.path, item.contains, item.resource): item for item in (*kept, *added)}.values())
    if depends_on != target.depends_on:
        keys["depends_on"] = depends_on
    if proposal.paths and set(proposal.paths) != set(target.paths):
        keys["paths"] = proposal.paths
    if proposal.guards:
        keys["guards"] = tuple(dict.fromkeys((*target.guards, *proposal.guards)))
    if proposal.links is not None and set(proposal.links) != set(target.links):
        keys["links"] = tuple(name for name in proposal.links if f"[[{name}" not in proposal.text)
    return with_keys(target.kind, text, keys)


def _description(proposal: Proposal, is_skill: bool) -> str:
    """Empty where it would only repeat the start of the body, and go stale when that is edited."""
    if is_skill:
        return one_line(proposal.description, _SKILL_DESCRIPTION_LENGTH) or summary(proposal.text)
    description = one_line(proposal.description, DESCRIPTION_LENGTH)
    return "" if one_line(proposal.text[:400]).startswith(description.rstrip("….")) else description


def _keywords(proposal: Proposal) -> tuple[str, ...]:
    cleaned = (one_line(word.replace(",", " "), 40) for word in proposal.keywords)
    return tuple(dict.fromkeys(filter(None, cleaned)))[:_MOST_KEYWORDS]
