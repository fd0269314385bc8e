"""The agents' runs in order, by project."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from kb.base.layout import GLOBAL
from kb.index.index import Index, Indexed
from kb.review.builtin.findings import is_reviewable
from kb.runs.store import RunStore
from kb.runs.tools import is_shell
from kb.store.repository import Repository
from kb.text.comparison import canonical_sentences

Reach = frozenset[str] | None
"""The projects in which a note applies, each by its present name; None is all of them."""


class Turn(NamedTuple):
    """What is counted of a run."""

    project: str
    session: str
    finished_at: str


class Failure(NamedTuple):
    run: str
    command: str
    output: str


class Timeline:
    def __init__(self, repository: Repository, only: str | None) -> None:
        """With `only`, it holds the runs of that project alone."""
        renamed = repository.state.db.execute("SELECT DISTINCT project FROM project_names").fetchall()
        histories = sorted((repository.projects.names(name) for (name,) in renamed), key=len)
        self._present_names = {name: names[0] for names in histories for name in names}
        self.turns: dict[str, Turn] = {}
        self.failures: list[Failure] = []
        self.typed_in: dict[str, set[str]] = defaultdict(set)
        """For each sentence in its canonical form, the runs in which the person typed it."""
        self.previous_end: dict[str, str] = {}
        """When the turn before each one in its session finished."""
        self._times: dict[str | None, list[str]] = defaultdict(list)
        ends: dict[str, str] = {}
        for run in filter(is_reviewable, RunStore(repository.state).all()):
            project = self.present_name(run.project)
            if only and project != self.present_name(only):
                continue
            for sentence in canonical_sentences(run.request):
                # A single word, such as "Never.", says nothing without what came before it.
                if " " in sentence or not sentence.isascii():
                    self.typed_in[sentence].add(run.id)
            self.turns[run.id] = Turn(project, run.session, run.finished_at)
            self.failures += (
                Failure(run.id, call.input, call.output)
                for call in run.tools
                if not (call.ok or call.stopped) and is_shell(call)
            )
            self._times[project].append(run.finished_at)
            self._times[None].append(run.finished_at)
            if run.session in ends:
                self.previous_end[run.id] = ends[run.session]
            ends[run.session] = run.finished_at

    def present_name(self, project: str) -> str:
        return self._present_names.get(project, project)

    def reach_of(self, note: Indexed, index: Index, scope_is_stated: bool) -> Reach:
        if note.scope == GLOBAL:
            team = index.team_projects
            return None if team is None else frozenset(map(self.present_name, team))
        # A note that takes its project from its folder may be in a subfolder of the project's.
        parts = note.scope.split("/")
        lengths = [len(parts)] if scope_is_stated else range(1, len(parts) + 1)
        return frozenset(self.present_name("/".join(parts[:length])) for length in lengths)

    def split(self, reach: Reach, moment: str) -> tuple[int, int]:
        """How many runs within `reach` finished before `moment`, and how many from then on."""
        projects: Iterable[str | None] = [None] if reach is None else reach
        lists = [self._times[project] for project in projects if project in self._times]
        before = sum(bisect_left(times, moment) for times in lists)
        return before, sum(map(len, lists)) - before
