"""Words each waiting candidate for the hook, which shows it inside the agent and cannot read a record itself."""

from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher

from kb.base.answers import EVERYWHERE, LATER, NO, NO_GUARD, YES
from kb.base.display import one_line, printable
from kb.base.errors import KbError
from kb.base.layout import GLOBAL
from kb.candidates import labels, trials
from kb.candidates.queue import Queue
from kb.candidates.record import Candidate
from kb.hook import questions, sessions
from kb.hook.questions import Question
from kb.notes.keys import KEYS
from kb.notes.note import Note, read_note, summary
from kb.runs.store import RunStore
from kb.store.local.connections import connections
from kb.store.repository import Repository

_MOST_LINES, _MOST_CHARACTERS = 8, 700
_LONGEST_QUOTE, _MOST_CALLS = 100, 3
# The first row says these in other words, and the second makes no difference to what an agent is told.
_KEYS_NOT_LISTED = (
    "description", "scope", "paths", "guards",
    "origin", "keywords", "source", "source_digest", "included_by", "links",
)  # fmt: skip


def are_due(repository: Repository) -> bool:
    state_dir = repository.home.state_dir
    # Hooks that were installed by hand have no connection.
    has_hooks = sessions.any_seen(state_dir) or bool(connections(state_dir))
    return has_hooks and not questions.are_current(state_dir, _stamp(repository))


def prepare(queue: Queue) -> None:
    """Under the lock, so that a purge cannot come between the reading and the writing."""
    repository = queue.repository
    with repository.locked():
        if not are_due(repository):
            return
        stamp = _stamp(repository)
        known = {(each.record, each.version): each for each in questions.stored(repository.home.state_dir)}
        records = {each.id: each.blob for branch in queue.branches for each in branch.listing("pending")}
        prepared = []
        for candidate in queue.having(["awaiting_review"]):
            record = records.get(candidate.id, "")
            with suppress(KbError):  # The inbox says what is wrong with it.
                prepared.append(known.get((record, candidate.version)) or _question(queue, candidate, record))
        questions.store(repository.home.state_dir, prepared, stamp)


def _stamp(repository: Repository) -> questions.Stamp:
    return questions.stamp_of([each.home for each in repository.with_teams()])


def _question(queue: Queue, candidate: Candidate, record: str) -> Question:
    runs = filter(None, map(RunStore(queue.repository.state).get, candidate.runs))
    scope = candidate.note.scope
    text, answers = _wording(queue, candidate)
    return Question(
        id=candidate.id,
        version=candidate.version,
        repository=str(candidate.repository),
        record=record,
        project=candidate.project if scope == GLOBAL else scope,
        sessions=sorted({candidate.session, *(run.session for run in runs)} - {""}),
        text=printable(text),
        answers=answers,
    )


def _wording(queue: Queue, candidate: Candidate) -> tuple[str, list[str]]:
    """What cannot be shown whole in a few lines, or needs more than a glance, gets one line and no answers."""
    heading = f"{labels.headline(candidate)} ({candidate.id})"
    pointer = f"{heading}: “{one_line(candidate.title, 80)}”"
    if (
        candidate.kind == "skill"
        or candidate.action == "delete"
        or candidate.removes
        or labels.doubts(candidate)
    ):
        return pointer, []
    before = _note_before(queue, candidate)
    change = list(_change(before, candidate.note))
    drops_guards = before is not None and not set(before.guards) <= set(candidate.note.guards)
    if drops_guards or len(change) > _MOST_LINES or sum(map(len, change)) > _MOST_CHARACTERS:
        return pointer, []

    lines = [f"{heading}. Keep it?", *change, *_source(queue, candidate), _reach(queue, candidate)]
    answers = [YES]
    if candidate.note.scope != GLOBAL and not candidate.only_guards:
        answers.append(EVERYWHERE)
    if trial := trials.of_candidate(queue, candidate):
        lines += [f"Guard: {one_line(rule)}." for rule in trial.rules]
        calls = dict.fromkeys(one_line(text, _LONGEST_QUOTE) for text in _own_calls(queue, candidate, trial))
        lines += [
            f"It {trial.summary}{':' if calls else '.'}",
            *(f"  {call}" for call in [*calls][:_MOST_CALLS]),
        ]
        if not candidate.only_guards:
            answers.append(NO_GUARD)
    return "\n".join(lines), [*answers, NO, LATER]


def _own_calls(queue: Queue, candidate: Candidate, trial: trials.Trial) -> Iterator[str]:
    """A global guard is tried on every project, and the question is shown in an agent that works on one."""
    store = RunStore(queue.repository.state)
    names = {candidate.project, *queue.repository.projects.names(candidate.project)}
    for call in trial.examples:
        if candidate.note.scope != GLOBAL or ((run := store.get(call.run)) and run.project in names):
            yield call.text


def _note_before(queue: Queue, candidate: Candidate) -> Note | None:
    content = queue.branch_of(candidate).repository.worktree.read(candidate.path) if candidate.base else None
    return None if content is None else read_note(candidate.path, content)


def _change(before: Note | None, after: Note) -> Iterator[str]:
    """Every line has a margin, so that no lesson can pass for kb's own words."""
    new = _lines_of(after)
    old = new if before is None else _lines_of(before)
    for tag, old_start, old_end, start, end in SequenceMatcher(None, old, new).get_opcodes():
        if tag == "equal":
            yield from (f"│ {line}" for line in new[start:end])
        else:
            yield from (f"- {line}" for line in old[old_start:old_end])
            yield from (f"+ {line}" for line in new[start:end])


def _lines_of(note: Note) -> list[str]:
    lines = [line.rstrip() for line in note.body.splitlines() if line.strip()]
    if note.description != summary(note.body):
        lines.insert(0, one_line(note.description))
    for name, key in KEYS.items():
        if name not in _KEYS_NOT_LISTED and (value := getattr(note, name)) != key.default:
            values = value if isinstance(value, tuple) else [value]
            lines.append(one_line(f"{name}: {', '.join(map(_as_text, values))}"))
    return lines


def _as_text(value: object) -> str:
    """A dependency is known by its first field that is set."""
    return str(next(filter(None, value), "") if isinstance(value, tuple) else value)


def _source(queue: Queue, candidate: Candidate) -> Iterator[str]:
    if candidate.runs:
        quote = next(item.quote for item in candidate.evidence if item.run == candidate.runs[0])
        yield f"From: “{one_line(quote, _LONGEST_QUOTE)}”"
    if candidate.similar:
        yield f"It is {one_line(labels.likeness(candidate))}."


def _reach(queue: Queue, candidate: Candidate) -> str:
    note = candidate.note
    where = "everywhere" if note.scope == GLOBAL else f"in {queue.repository.projects.short_name(note.scope)}"
    if note.paths:
        where += f", only for {', '.join(note.paths)}"
    return one_line(f"Applies {where}, and {labels.destination(candidate) or 'goes to your own notes'}.")
