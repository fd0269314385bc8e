"""Works out what could be tidied in one repository. It writes nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import combinations
from pathlib import Path
from posixpath import dirname
from typing import NamedTuple

from kb.base.display import one_line
from kb.base.git import git, git_list
from kb.base.layout import GLOBAL, KINDS
from kb.base.place import Place
from kb.candidates import grounds
from kb.candidates.branch import CandidatesBranch
from kb.candidates.evidence import Evidence
from kb.candidates.record import Candidate, new_id
from kb.index.index import Index, Indexed
from kb.index.links import Graph, name_key
from kb.index.withheld import Withheld
from kb.notes import front_matter, paths
from kb.notes.files import load_note
from kb.notes.note import ORIGINS
from kb.notes.note_text import KeyValue, with_keys
from kb.store.outbound import Ignored
from kb.text.words import folded
from kb.upkeep.tidy import AUTHOR
from kb.upkeep.tidy.duplicates import joinable, similar_pairs, text_of, wording
from kb.upkeep.tidy.merged_note import can_be_merged, merged, relinked, without_sentence
from kb.upkeep.tidy.verdicts import Verdicts

Draft = Callable[[], Candidate]
"""Writing a candidate's text takes time, and only some of them may fit into the queue."""
_LONGEST_QUOTE = 200


class Findings(NamedTuple):
    """What is known of all the repositories."""

    indexes: Sequence[Index]
    withheld: Sequence[Withheld]
    here: Place
    personal: Path
    """The root of the person's own repository."""
    ignored: Ignored


class Survey:
    def __init__(self, branch: CandidatesBranch, findings: Findings, waiting: Sequence[Candidate]) -> None:
        self._branch, self._findings = branch, findings
        self._repository = repository = branch.repository
        self._root = root = repository.root
        self._index = next(index for index in findings.indexes if index.home.root == root)
        self._withheld = {each.path: each for each in findings.withheld if each.root == root}
        self._is_personal = root == findings.personal
        self._load = cache(partial(load_note, root))
        self._place_of = cache(self._find_place)
        self._graph_at = cache(lambda scope: Graph(findings.indexes, self._place_of(scope)))
        self._graph = Graph(findings.indexes, None)

        entries = git_list(root, "ls-tree", "-r", "-z", repository.main_tip(), "--", *KINDS)
        self._blobs = {path: about.split()[2] for about, path in (entry.split("\t", 1) for entry in entries)}
        self._skill_files = defaultdict(list)
        for path in (path for path in self._blobs if path.startswith("skills/")):
            for folder in _folders_above(path):
                self._skill_files[folder].append(path)
        # What the person is editing, or has yet to decide, is left alone.
        self._busy = {path for each in waiting for path in (each.path, *each.removes)}
        for path in repository.worktree.uncommitted(list(KINDS)):
            self._busy |= {path, *_folders_above(path)}
        rejected = list(branch.records("rejected"))
        self._refused = {(each.path, each.base, each.action) for each in rejected}
        self._kept_apart = {
            frozenset(pair) for each in rejected for pair in combinations((each.path, *each.removes), 2)
        }

    def drafts(self, only: Place | None, verdicts: Verdicts) -> Iterator[Draft]:
        notes = self._open_notes(only)
        yield from self._removals(notes)
        yield from self._copies(notes)
        yield from self._judged(notes, verdicts)
        yield from self._mended_links(notes)

    def similar(self, only: Place | None) -> Iterator[tuple[str, str]]:
        """Pairs of notes that share many words, among those that no draft so far has taken."""
        for some in self._by_scope(self._comparable(self._open_notes(only))):
            for note, other in similar_pairs(some):
                if frozenset((note.path, other.path)) not in self._kept_apart:
                    yield note.path, other.path

    def for_a_model(self, only: Place | None) -> Iterator[list[Indexed]]:
        """The notes that may be sent, by scope. A team's global notes may be about an ignored project."""
        notes = (note for note in self._comparable(self._open_notes(only)) if note.kind != "skill")
        for some in self._by_scope(notes):
            if not self._is_ignored(some[0].scope) and (self._is_personal or some[0].scope != GLOBAL):
                yield some

    def _open_notes(self, only: Place | None) -> list[Indexed]:
        return [note for note in self._index.select(only, order="path") if self._is_open(note)]

    def _comparable(self, notes: list[Indexed]) -> Iterator[Indexed]:
        for note in notes:
            cause = self._withheld[note.path].cause if note.path in self._withheld else None
            # Two wordings of one definition count as a conflict until they are merged.
            is_sound = cause in (None, "duplicate", "overridden") or (cause == "conflict" and note.term)
            if is_sound and text_of(note) and not self._files_beside(note):
                yield note

    def _by_scope(self, notes: Iterable[Indexed]) -> Iterable[list[Indexed]]:
        scopes = defaultdict(list)
        for note in notes:
            if note.path not in self._busy:
                scopes[note.scope].append(note)
        return scopes.values()

    def _is_open(self, note: Indexed) -> bool:
        if note.kind == "skill" and (note.origin != "learned" or dirname(note.path) in self._busy):
            return False
        return note.path in self._blobs and note.path not in self._busy

    def _removals(self, notes: list[Indexed]) -> Iterator[Draft]:
        for note in notes:
            withheld = self._withheld.get(note.path)
            if not (
                withheld and withheld.cause in ("stale", "expired", "superseded") and note.origin == "learned"
            ):
                continue
            graph = self._graph_at(note.scope)
            # Without it, the note that it superseded would be given again.
            if any(graph.outgoing(note, "supersedes")) or self._was_refused(note, "delete"):
                continue
            why = f"Agents do not get it: {withheld.reason}"
            if withheld.cause == "superseded":
                newer = next(graph.incoming(note, "supersedes"), None)
                # `supersedes` stays behind, and must not come to mean another note of that name.
                if newer and not self._has_namesake(note, newer):
                    name = newer.path if newer.root == self._root else str(newer.root / newer.path)
                    yield partial(self._removal, note, f"{why}.", {grounds.SUPERSEDED_BY: name})
            elif withheld.cause == "stale" and (checkout := self._place_of(note.scope).checkout):
                yield partial(
                    self._removal, note, f"{why} (in {checkout}).", {grounds.STALE_IN: str(checkout)}
                )
            else:
                yield partial(self._removal, note, f"{why}.", {grounds.STALE_IN: grounds.ANYWHERE})

    def _copies(self, notes: list[Indexed]) -> Iterator[Draft]:
        equal: dict[object, list[Indexed]] = defaultdict(list)
        for note in self._comparable(notes):
            equal[note.kind, folded(note.term), wording(text_of(note))].append(note)
        for same in (same for same in equal.values() if len(same) > 1):
            shared = joinable([note for note in same if self._may_hold_everywhere(note)], self._may_join)
            for group in shared:
                names = [set(self._repository.projects.names(note.scope)) for note in group]
                if any(first.isdisjoint(second) for first, second in combinations(names, 2)):
                    self._busy.update(note.path for note in group)
                    yield partial(self._for_everywhere, group)
            for some in self._by_scope(same):
                for group in joinable(some, self._may_join):
                    self._busy.update(note.path for note in group)
                    yield partial(self._merge, group)

    def _judged(self, notes: list[Indexed], verdicts: Verdicts) -> Iterator[Draft]:
        """A note may have changed while the model was reading it."""
        bodies = {(note.root, note.path): note.body for note in self._comparable(notes)}

        def are_open(group: Sequence[Indexed]) -> bool:
            return all(
                bodies.get((each.root, each.path)) == each.body and each.path not in self._busy
                for each in group
            )

        present = {note.path: note for note in notes}
        for group in filter(are_open, verdicts.same):
            group = [present[note.path] for note in group]
            if all(
                folded(a.term) == folded(b.term) and self._may_join(a, b) for a, b in combinations(group, 2)
            ):
                self._busy.update(note.path for note in group)
                yield partial(self._merge, group, fullest=group[0])
        for found in (found for found in verdicts.contradictions if are_open(found.notes)):
            older, newer = sorted(
                zip(found.notes, found.quotes, strict=True), key=lambda each: self._changed_at(each[0])
            )
            if not (self._was_refused(older[0], "delete") or self._was_refused(older[0], "update")):
                self._busy.update(note.path for note in found.notes)
                yield partial(self._retraction, *older, *newer)

    def _mended_links(self, notes: list[Indexed]) -> Iterator[Draft]:
        """A candidate writes one file, so links to a note that was merged away are mended afterwards."""
        merges = self._branch.records("accepted", holding=f"\nagent: {AUTHOR}".encode())
        moved = {name_key(path): each.path for each in merges if each.content for path in each.removes}
        rows = self._index.db.execute("SELECT source, name_key FROM links WHERE relation = 'link'")
        sources = {source for source, name in rows if name in moved}
        for note in notes:
            if note.id in sources and note.path not in self._busy and not self._was_refused(note, "update"):
                targets = {
                    written: target
                    for written in self._graph.broken(note, "link")
                    if (target := moved.get(name_key(written))) in self._blobs and target
                }
                if targets:
                    yield partial(self._relinking, note, targets)

    def _removal(self, note: Indexed, why: str, cause: dict[str, str]) -> Candidate:
        return self._candidate([note], "", why, self._files_beside(note), cause)

    def _merge(self, group: list[Indexed], fullest: Indexed | None = None) -> Candidate:
        """The notes are equal, or a model found that `fullest` says all that the others say."""
        linking = {
            note: [each for each in self._graph.incoming(note, "link") if each not in group] for note in group
        }
        group = sorted(
            group,
            key=lambda note: (
                note.scope != GLOBAL,
                ORIGINS.index(note.origin),
                -len(linking[note]),
                note != fullest,
            ),
        )
        kept, *removed = (self._load(note.path) for note in group)
        sources = (each.path for note in group[1:] for each in linking[note] if each.root == self._root)
        gone = [note.path for note in removed]
        says = "A model finds that it says" if fullest else "It says"
        why = f"{says} the same as {', '.join(gone)}. One note takes their place."
        body = self._load(fullest.path).body if fullest else kept.body
        return self._candidate(group, merged(kept, removed, sources, body), why, gone, {})

    def _for_everywhere(self, group: list[Indexed]) -> Candidate:
        """One global note takes the place of the projects' copies. It cannot rest on a project's file."""
        merge = self._merge(group)
        resources = tuple(each for each in merge.note.depends_on if each.resource)
        keys: dict[str, KeyValue] = {"depends_on": resources} if resources != merge.note.depends_on else {}
        if any(note.scope == GLOBAL for note in group):
            return replace(merge, content=with_keys(merge.kind, merge.content, keys))
        path = paths.free_path(
            merge.kind,
            GLOBAL,
            merge.note.name,
            lambda path: path in self._busy or paths.is_taken(self._root, path),
        )
        self._busy.add(path)
        projects = ", ".join(dict.fromkeys(note.scope for note in group))
        return replace(
            merge,
            action="create",
            path=path,
            base="",
            content=with_keys(merge.kind, merge.content, keys | {"scope": GLOBAL}),
            removes={note.path: self._blobs[note.path] for note in group},
            why=one_line(f"The same note is in {projects}. One for every project takes their place.", 600),
            project="",
        )

    def _retraction(self, older: Indexed, quote: str, newer: Indexed, newer_quote: str) -> Candidate:
        """Takes the sentence out of the older note, or removes the note if that is all it says."""
        why = f"A model finds that it contradicts {newer.path}, which is newer."
        cause = {grounds.CONTRADICTED_BY: f"{self._blobs[newer.path]} {newer.path}"}
        candidate = self._candidate([older], without_sentence(self._load(older.path), quote), why, [], cause)
        evidence = Evidence(f"note:{older.path}", quote), Evidence(f"note:{newer.path}", newer_quote)
        return replace(candidate, evidence=evidence)

    def _relinking(self, note: Indexed, targets: dict[str, str]) -> Candidate:
        why = f"It links to {', '.join(targets)}, which was merged into {', '.join(dict.fromkeys(targets.values()))}."
        return self._candidate([note], relinked(self._load(note.path), targets), why, [], {})

    def _candidate(
        self, notes: list[Indexed], content: str, why: str, removes: list[str], cause: dict[str, str]
    ) -> Candidate:
        """It writes or removes the first of `notes`, and cites them all."""
        target = notes[0]
        candidate = Candidate(
            id=new_id(),
            kind=target.kind,
            action="update" if content else "delete",
            path=target.path,
            content=content,
            why=one_line(why, 600),
            evidence=tuple(Evidence(f"note:{note.path}", _quote_of(note)) for note in notes),
            base=self._blobs[target.path],
            removes={path: self._blobs[path] for path in removes},
            project="" if target.scope == GLOBAL else target.scope,
            agent=AUTHOR,
            score=0.3,
            # Not the body, or rejecting a merge would count as rejecting the lesson itself.
            lesson=f"Tidy {target.path}",
            other_keys=dict(cause),
            repository=self._root,
        )
        if content:
            candidate.note.require_valid()
        return candidate

    def _may_join(self, a: Indexed, b: Indexed) -> bool:
        if frozenset((a.path, b.path)) in self._kept_apart:
            return False
        first, second = self._load(a.path), self._load(b.path)
        names = {name_key(a.path), name_key(b.path)}
        take_turns = any(name_key(name) in names for name in (*first.supersedes, *second.supersedes))
        return (
            not (first.errors or second.errors or take_turns)
            and a.kind == b.kind
            and can_be_merged(first, second)
        )

    def _may_hold_everywhere(self, note: Indexed) -> bool:
        if not self._is_personal or note.kind == "skill" or self._is_ignored(note.scope):
            return False
        keys = front_matter.parse(self._load(note.path).text).entries
        # A scope that comes from the folder may name a subfolder of a project, and not a second project.
        return (note.scope == GLOBAL or "scope" in keys) and "paths" not in keys

    def _is_ignored(self, scope: str) -> bool:
        return scope != GLOBAL and any(map(self._findings.ignored.covers, (scope, *_folders_above(scope))))

    def _changed_at(self, note: Indexed) -> int:
        """How many commits main had when the note last changed."""
        last = git(self._root, "rev-list", "-1", self._repository.main_tip(), "--", note.path)
        return int(git(self._root, "rev-list", "--count", last))

    def _was_refused(self, note: Indexed, action: str) -> bool:
        return (note.path, self._blobs[note.path], action) in self._refused

    def _has_namesake(self, note: Indexed, newer: Indexed) -> bool:
        place, name = self._place_of(note.scope), name_key(note.path)
        named = (
            each for index in self._findings.indexes for each in index.select(place, "name_key = ?", [name])
        )
        return any(each not in (note, newer) for each in named)

    def _files_beside(self, note: Indexed) -> list[str]:
        files = self._skill_files[dirname(note.path)] if note.kind == "skill" else []
        return [path for path in files if path != note.path]

    def _find_place(self, scope: str) -> Place:
        here = self._findings.here
        return here if scope in here.names else self._repository.projects.named(scope)


def _folders_above(path: str) -> Iterator[str]:
    while "/" in (path := dirname(path)):
        yield path


def _quote_of(note: Indexed) -> str:
    lines = [line.strip() for line in (note.body or note.description or note.name)[:2000].splitlines()]
    said = [line for line in lines if line and not line.startswith(("#", "```"))]
    return next(filter(None, [*said, *lines]), "")[:_LONGEST_QUOTE]
