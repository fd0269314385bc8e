"""How a candidate is put to the person, in commands, in the inbox and on the page alike."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from kb.base.display import one_line
from kb.base.layout import GLOBAL
from kb.candidates.evidence import Evidence
from kb.candidates.record import Candidate
from kb.notes import paths
from kb.runs.run import Run

_ACTIONS = {"create": "New", "update": "Updates a", "delete": "Removes a"}
_KINDS = {"memory": "memory", "profile": "preference", "semantic": "definition", "skill": "skill"}
_SCOPES_OFFERED = 6
_HEADLESS = "It is from a headless run, so the quoted words may be a program's and not yours."


class Quote(NamedTuple):
    text: str
    sources: list[str]
    """The runs that hold these words, or `note:PATH`."""


def named(candidate: Candidate, length: int = 70) -> str:
    """For a notice, which must say which lesson it is about."""
    return f"“{one_line(candidate.title, length)}” ({candidate.id})"


def headline(candidate: Candidate) -> str:
    return f"{_ACTIONS[candidate.action]} {_KINDS.get(candidate.kind, 'note')}"


def gist(candidate: Candidate) -> str:
    """The lesson itself, without the rest of a note that it updates."""
    if candidate.kind == "skill":
        return candidate.title
    # After an edit, `statement` is still what the reviewer proposed.
    is_whole = candidate.action == "create" or candidate.edited
    return (candidate.note.body if is_whole else candidate.statement) or candidate.title


def destination(candidate: Candidate) -> str:
    """Said wherever a team's candidate is shown. Nothing for the person's own."""
    if not candidate.team:
        return ""
    return f"{'goes to' if candidate.is_undecided else 'for'} the team at {candidate.team}"


def doubts(candidate: Candidate) -> list[str]:
    """What to judge beside the quote, a sentence each."""
    headless = [_HEADLESS] if candidate.headless else []
    return [
        *(f"{mark.rstrip('.')}." for mark in candidate.marks),
        *headless,
        *map(_conflict, candidate.conflicts),
    ]


def _conflict(other: str) -> str:
    """With a note, or a line of an instruction file."""
    return f"It {'conflicts with' if paths.kind_of(other) else 'contradicts'} {other.rstrip('.')}."


def likeness(candidate: Candidate) -> str:
    return f"similar to {', '.join(candidate.similar)}" if candidate.similar else ""


def consequences(before: Candidate, after: Candidate) -> list[str]:
    """What an edit or a change of scope did that the person did not type, a sentence each."""
    told = []
    if after.path != before.path and before.action != "create":
        told.append(f"It is now a new note, {after.path}, and {before.path} stays as it is.")
    elif paths.name_of(after.path) != paths.name_of(before.path):
        told.append(f"Its file is now {after.path}.")
    elif after.path == before.path and after.base != before.note_blob_at(before.version):
        told.append("What the note gained meanwhile is merged in.")
    if before.content and after.content:
        gone = [guard.description for guard in before.note.guards if guard not in after.note.guards]
        told += [f"It no longer stops {each}." for each in gone]
        if after.note.paths != before.note.paths:
            told.append(f"It now holds in {', '.join(after.note.paths) or 'every folder'}.")
    if spared := [path for path in before.removes if path not in after.removes]:
        told.append(f"It no longer removes {', '.join(spared)}.")
    if after.team != before.team:
        told.append(f"It now {destination(after)}." if after.team else "It no longer goes to the team.")
    return told


def outcome(done: str, before: Candidate, after: Candidate) -> str:
    return " ".join([done, *consequences(before, after), "It still has to be accepted."])


def run_count(candidate: Candidate) -> int:
    return len({item.run for item in candidate.evidence if not item.run.startswith("note:")})


def as_it_happened(evidence: Sequence[Evidence], run_of: Callable[[str], Run | None]) -> list[Evidence]:
    """The quotes of each run in the run's own order: a failure comes before its fix."""
    counts, sources = (
        Counter(item.run for item in evidence),
        list(dict.fromkeys(item.run for item in evidence)),
    )

    def place(item: Evidence) -> tuple[int, int]:
        run = run_of(item.run) if counts[item.run] > 1 else None
        parts = (
            [run.request, *(f"{call.input}\n{call.output}" for call in run.tools), run.answer] if run else []
        )
        return sources.index(item.run), next((at for at, part in enumerate(parts) if item.quote in part), 0)

    return sorted(evidence, key=place)


def quotes_in(evidence: Iterable[Evidence]) -> list[Quote]:
    """The evidence, with the same words given once."""
    found: dict[str, Quote] = {}
    for item in evidence:
        found.setdefault(item.quote, Quote(item.quote, [])).sources.append(item.run)
    return list(found.values())


def other_scopes(candidate: Candidate, projects: Iterable[str]) -> list[str]:
    """Where it is likeliest to belong instead: everywhere, where it was learned, or one of `projects`."""
    return scopes_besides(candidate.note.scope, [candidate.project, *projects])


def scopes_besides(present: str, projects: Iterable[str]) -> list[str]:
    likely = dict.fromkeys([GLOBAL, *projects])
    return [scope for scope in likely if scope and scope != present][:_SCOPES_OFFERED]
