"""The steps that purge a text or clear the runs. Each can be repeated, so recovery simply starts again."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from kb.base.clock import now
from kb.base.errors import Conflict
from kb.candidates.branch import CandidatesBranch
from kb.candidates.purge.copies import copies_left
from kb.candidates.purge.plan import PurgePlan, plan_purge
from kb.candidates.queue import Queue
from kb.candidates.record import Candidate
from kb.hook import pulled_notice, questions, sessions
from kb.index.index import discard_index
from kb.runs.ids import key_of
from kb.runs.review_log import ReviewLog
from kb.runs.run import Run
from kb.runs.scrubber import PURGED_SENTENCES, fingerprints
from kb.runs.store import RunStore
from kb.store.git import shredder
from kb.store.local import held_suggestions, own_copies, unfinished, usage
from kb.store.outbound import push_checks
from kb.store.repository import Repository
from kb.text.comparison import fingerprint
from kb.text.sentences import sentences

_RECORD = re.compile(rb"---\nid: \S+\nkind: \w+\naction: ")


@dataclass(frozen=True)
class Purge:
    candidates: list[str]
    """Those purged: the one named, and any other that held the same text."""
    remaining: list[str]
    """Each place where a copy was found afterwards. Empty means that none was."""


def purge(queue: Queue, ids: Collection[str] = (), path: str = "", blob: str = "", root: str = "") -> Purge:
    """Purge candidates by id, or everything that led to the note that was `blob` at `path` in `root`."""
    repository, state = queue.repository, queue.repository.state
    with _unless_refused(queue, "purge"):
        questions.discard(repository.home.state_dir)
        plan = plan_purge(queue, ids, path, blob, root)
        _purge_state(repository, plan)
        for private in {path, *(record.path for record in plan.purged.values())} - {""}:
            if not any((each.root / private).exists() for each in repository.with_teams()):
                _forget_path(repository, private)
        for each in repository.with_teams():
            push_checks.remember_sensitive(each, shredder.objects_where(each, plan.texts.are_said_by))
        # The named record goes last: after a crash, only it can tell what to look for in the others.
        for branch in sorted(
            plan.records, key=lambda each: any(record in plan.named for record in plan.records[each].values())
        ):
            _purge_branch(branch, plan)
        state.shred_deleted()
    return Purge(sorted(plan.purged), list(copies_left(repository, plan)))


def clear(queue: Queue) -> tuple[int, int]:
    """Returns how many runs and candidates went."""
    state, candidates = queue.repository.state, 0
    with _unless_refused(queue, "clearing"):
        questions.discard(queue.repository.home.state_dir)
        for branch in queue.branches:
            with branch.repository.locked():
                candidates += len(branch.listing())
                _discard_stray_records(branch.repository, lambda _: True)
                branch.rebuild("Clear candidates", keep=lambda _: False)
        with state.transaction():
            runs = RunStore(state).clear()
            held_suggestions.save(state, [])
            ReviewLog(state).blank(lambda _: True)
        state.shred_deleted()
    return runs, candidates


@contextmanager
def _unless_refused(queue: Queue, work: unfinished.Work) -> Iterator[None]:
    """After any other failure the work stays unfinished, and the next command tries again."""
    try:
        yield
    except Conflict:
        unfinished.done(queue.repository.home.state_dir, work)
        raise
    unfinished.done(queue.repository.home.state_dir, work)


def _discard_stray_records(repository: Repository, is_private: Callable[[bytes], bool]) -> None:
    """A review that was killed can leave a record in Git that was never on the branch."""
    found = shredder.objects_where(
        repository, lambda content: bool(_RECORD.match(content)) and is_private(content)
    )
    shredder.discard_objects_later(repository, found)


def _forget_path(repository: Repository, path: str) -> None:
    """A file's name has words of its lesson."""
    usage.forget_path(repository.state, path)
    own_copies.forget_path(repository.state, path)
    sessions.forget_path(repository.home.state_dir, path)
    pulled_notice.forget_path(repository.home.state_dir, path)


def _purge_state(repository: Repository, plan: PurgePlan) -> None:
    runs, texts = RunStore(repository.state), plan.texts
    quotes: dict[str, list[str]] = {}
    for item in (item for record in plan.survivors for item in record.evidence if item.run in plan.runs):
        quotes.setdefault(item.run, []).append(item.quote)
    with repository.state.transaction():
        remnants = [_only_quoted(run, quotes[run.id]) for run in filter(None, map(runs.get, quotes))]
        held_suggestions.save(repository.state, [])
        runs.forget(plan.runs, leaving=remnants)
        _remember_sentences(repository, plan)
        spared = {run for record in plan.spared.values() for run in record.runs}
        touched = {*plan.runs, *runs.scrub([text.rstrip(".。") for text in texts.plain], sparing=spared)}
        ReviewLog(repository.state).blank(
            lambda entry: (
                entry.get("id") in plan.purged or entry.get("run") in touched or texts.occur_in(str(entry))
            )
        )


def _remember_sentences(repository: Repository, plan: PurgePlan) -> None:
    projects = {key_of(name) for record in plan.named for name in repository.projects.names(record.project)}
    whole = (text.rstrip(".") for text in plan.texts.plain if text.endswith(".") and " " in text)
    known = repository.state.get(PURGED_SENTENCES, {})
    for digest in (mark.digest.hex() for mark in fingerprints(whole)):
        known[digest] = sorted(projects.union(known.get(digest, ())))
    repository.state.put(PURGED_SENTENCES, known)


def _only_quoted(run: Run, quotes: list[str]) -> Run:
    """What other candidates need of a run. The rest may tell the purged lesson in other words."""
    quotes = list(dict.fromkeys(quotes))
    answered = [quote for quote in quotes if quote not in run.request and quote in run.answer]
    typed = [quote for quote in quotes if all(sentence in run.request for sentence in sentences(quote))]
    calls = [
        replace(call, output="\n".join(quote for quote in quotes if quote in call.output), added={})
        for call in run.tools
        if any(quote in call.input or quote in call.output for quote in quotes if quote not in typed)
    ]
    return replace(run, request="\n".join(typed), answer="\n".join(answered), tools=calls, previous="")


def _purge_branch(branch: CandidatesBranch, plan: PurgePlan) -> None:
    rewritten = {}
    for stored, record in plan.records[branch].items():
        if record.id in plan.purged:
            marks = {*map(fingerprint, plan.texts.plain), *record.fingerprint.split()}
            rewritten[stored._replace(folder="rejected")] = Candidate(
                record.id, record.kind, record.action, path="", content="", review=record.review,
                created=record.created, decided=now(), reason="sensitive", fingerprint=" ".join(sorted(marks)),
            )  # fmt: skip
        elif record.id in plan.trimmed:
            rewritten[stored] = plan.trimmed[record.id]
    with branch.repository.locked():
        _discard_stray_records(branch.repository, plan.texts.occur_in)
        branch.rebuild("Purge sensitive text", lambda stored: stored.id not in plan.purged, rewritten)
        discard_index(branch.repository.home)
