"""Works out what could be tidied in one repository. It writes nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import combinations
from posixpath import dirname
from typing import NamedTuple

from kb.base.git import git_list
from kb.base.layout import GLOBAL, KINDS
from kb.base.text import one_line
from kb.candidates import grounds
from kb.candidates.branch import CandidatesBranch
from kb.candidates.evidence import Evidence
from kb.candidates.record import Candidate, new_id
from kb.notes.note import ORIGINS
from kb.notes.reading import load_note
from kb.notes.withheld import Withheld
from kb.recall.index import Index, Indexed
from kb.recall.links import Graph, name_key
from kb.recall.place import Place
from kb.text.words import folded
from kb.upkeep.tidy import AUTHOR
from kb.upkeep.tidy.duplicates import clusters
from kb.upkeep.tidy.merging import can_be_merged, merged, relinked

Draft = Callable[[], Candidate]
"""Writing a candidate's text takes time, and only some of them may fit into the queue."""
_LONGEST_QUOTE = 200


class Findings(NamedTuple):
    """What is known of all the repositories."""

    indexes: Sequence[Index]
    withheld: Sequence[Withheld]
    here: Place


class Survey:
    def __init__(self, branch: CandidatesBranch, findings: Findings, waiting: Sequence[Candidate]) -> None:
        self._branch, self._findings = branch, findings
        self._repository = repository = branch.repository
        self._root = root = repository.root
        self._index = next(index for index in findings.indexes if index.home.root == root)
        self._withheld = {each.path: each for each in findings.withheld if each.root == root}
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

    def drafts(self, only: Place | None) -> Iterator[Draft]:
        notes = [note for note in self._index.select(only, order="path") if self._is_open(note)]
        yield from self._removals(notes)
        yield from self._merges(notes)
        yield from self._mended_links(notes)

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

    def _merges(self, notes: list[Indexed]) -> Iterator[Draft]:
        alike = defaultdict(list)
        for note in notes:
            cause = self._withheld[note.path].cause if note.path in self._withheld else None
            # Two wordings of one definition count as a conflict until they are merged.
            is_sound = cause in (None, "duplicate") or (cause == "conflict" and note.term)
            if is_sound and (note.body or note.description) and not self._files_beside(note):
                alike[note.kind, note.scope, folded(note.term)].append(note)
        for some in alike.values():
            for group in clusters(some, self._may_join) if len(some) > 1 else ():
                self._busy.update(note.path for note in group)
                yield partial(self._merge, group)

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

    def _merge(self, group: list[Indexed]) -> Candidate:
        linking = {
            note: [each for each in self._graph.incoming(note, "link") if each not in group] for note in group
        }
        group = sorted(
            group, key=lambda note: (ORIGINS.index(note.origin), -len(linking[note]), -len(note.body))
        )
        kept, *removed = (self._load(note.path) for note in group)
        sources = (each.path for note in group[1:] for each in linking[note] if each.root == self._root)
        gone = [note.path for note in removed]
        why = f"It says nearly the same as {', '.join(gone)}. One note takes their place."
        return self._candidate(group, merged(kept, removed, sources), why, gone, {})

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
        return not (first.errors or second.errors or take_turns) and can_be_merged(first, second)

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
