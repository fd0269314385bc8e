"""The redacted runs in local state, and the stamps that say which have been reviewed."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal

from kb.base.clock import now
from kb.runs.cleanup import clean
from kb.runs.copies import is_earlier_copy, is_forked_copy
from kb.runs.ids import key_of, run_id
from kb.runs.run import Run, ToolCall
from kb.runs.scrubber import PURGED_SENTENCES, Fingerprint, Scrubber, fingerprints
from kb.store.local.state import RUN_FOLDER, State
from kb.store.outbound import Ignored

Reviewer = Literal["builtin", "model"]
Outcome = Literal["added", "updated", "unchanged", "withheld"]

_LEVELS = {"builtin": 1, "model": 2}
_COLUMNS = "seq, id, project, session, finished_at, body"
_IN = "IN (SELECT value FROM json_each(?))"
_EXPIRED = "runs_expired_before"
_CHUNK = 200
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


class RunStore:
    def __init__(self, state: State) -> None:
        self._state = state
        self._db = state.db

    def add(self, runs: Iterable[Run]) -> int:
        """Redact and store `runs`, and count those that are new or changed."""
        cleaned = [clean(run) for run in runs]
        outcomes = self.put([run if run.id else replace(run, id=content_id(run)) for run in cleaned])
        return sum(outcome in ("added", "updated") for _, outcome in outcomes)

    def put(
        self, runs: Sequence[Run], *, restore: bool = True, overwrite: bool = True, only_grows: bool = False
    ) -> list[tuple[str, Outcome]]:
        """Store runs that are already clean. Without `restore`, cleared and expired ones stay away.

        `only_grows` says that they are from a client's log, so that a shorter one is an older copy.
        """
        with self._state.transaction() as db:
            scrubber = self._scrubber(Fingerprint(*row) for row in db.execute("SELECT * FROM purged_texts"))
            horizon = "" if restore else self._state.get(_EXPIRED, "")
            outcomes: list[tuple[str, Outcome]] = []
            for given in runs:
                run = scrubber.run(self._without_purged_answer(given))
                if "" < run.finished_at < horizon or self._is_removed({given.id, run.id}, restore):
                    outcomes.append((run.id, "withheld"))
                else:
                    outcomes.append((run.id, self._put(run, overwrite, only_grows)))
            return outcomes

    def _scrubber(self, marks: Iterable[Fingerprint]) -> Scrubber:
        return Scrubber(marks, self._state.get(PURGED_SENTENCES, {}))

    def _without_purged_answer(self, run: Run) -> Run:
        key = _answer_key(run.session, run.previous)
        purged = self._db.execute("SELECT 1 FROM purged_answers WHERE key = ?", (key,)).fetchone()
        return replace(run, previous="") if purged else run

    def _is_removed(self, ids: Iterable[str], restore: bool) -> bool:
        for key in map(key_of, ids):
            if row := self._db.execute("SELECT for_good FROM runs_removed WHERE key = ?", (key,)).fetchone():
                if row[0] or not restore:
                    return True
                self._db.execute("DELETE FROM runs_removed WHERE key = ?", (key,))
        return False

    def _put(self, run: Run, overwrite: bool, only_grows: bool) -> Outcome:
        stored = self.get(run.id)
        if stored is None:
            self._insert(run)
            return "added"
        same = (run.project, _body(run)) == (stored.project, _body(stored))
        is_copy = is_forked_copy(run, stored) or is_earlier_copy(run, stored, only_grows=only_grows)
        if same or is_copy or not overwrite:
            # Where a run came from, and what it added to files, are nothing that a reviewer reads: its stamp stays.
            known = _with_origin(stored, run)
            if same and not any(tool.added for tool in stored.tools):
                known.tools = run.tools
            if known != stored:
                self._db.execute("UPDATE runs SET body = ? WHERE id = ?", (_row_body(known), run.id))
            return "unchanged"
        self._db.execute("DELETE FROM runs WHERE id = ?", (run.id,))
        self._insert(_with_origin(run, stored))
        return "updated"

    def _insert(self, run: Run, level: int | None = 0) -> None:
        row = (run.id, key_of(run.id), run.project, run.session, run.finished_at or now())
        content = (_digest(run, _body(run)), _row_body(run))
        seq = self._db.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row + content).lastrowid
        if level is not None:
            self._db.execute("INSERT INTO runs_due VALUES (?, ?)", (seq, level))

    def get(self, id: str) -> Run | None:
        row = self._db.execute(f"SELECT {_COLUMNS} FROM runs WHERE key = ?", (key_of(id),)).fetchone()
        return _run(row) if row else None

    def before(self, run: Run) -> Run | None:
        """The turn that came before it in its session."""
        row = self._db.execute(
            f"""SELECT {_COLUMNS} FROM runs WHERE session = ? AND session != ''
                AND (finished_at, seq) < (SELECT finished_at, seq FROM runs WHERE key = ?)
                ORDER BY finished_at DESC, seq DESC LIMIT 1""",
            (run.session, key_of(run.id)),
        ).fetchone()
        return _run(row) if row else None

    def has_project(self, project: str) -> bool:
        return self._db.execute("SELECT 1 FROM runs WHERE project = ?", (project,)).fetchone() is not None

    def project_of(self, id: str) -> str | None:
        row = self._db.execute("SELECT project FROM runs WHERE key = ?", (key_of(id),)).fetchone()
        return row[0] if row else None

    def all(self, projects: Iterable[str] | None = None, limit: int | None = None) -> Iterator[Run]:
        """Oldest first. With `limit`, only that many of the newest."""
        order = self._select("runs", {"project": projects}, limit, newest_first=True)
        return (run for _, run in self._load(order[::-1]))

    def of_sessions(self, sessions: Iterable[str]) -> list[Run]:
        return [run for _, run in self._load(self._select("runs", {"session": sessions}))]

    def since(self, seq: int) -> Iterator[tuple[int, Run]]:
        """Each run stored or changed after `seq`, with its own."""
        rows = self._db.execute("SELECT seq FROM runs WHERE seq > ? ORDER BY seq", (seq,))
        return self._load([row[0] for row in rows])

    def at(self, seqs: Iterable[int]) -> Iterator[tuple[int, Run]]:
        """The runs that are still stored under these numbers, each with its own."""
        return self._load(list(seqs))

    def count(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM runs").fetchone()[0])

    def _ignored(self) -> list[int]:
        """The `seq` of each unreviewed run that `ignore_projects` keeps from reviewers."""
        if not (ignored := Ignored(self._state)):
            return []
        rows = self._db.execute(f"SELECT seq, project, {RUN_FOLDER} FROM runs_due JOIN runs USING (seq)")
        return [seq for seq, project, folder in rows.fetchall() if ignored.covers(project, folder)]

    def _due(self, reviewer: Reviewer) -> str:
        ignored = ",".join(map(str, self._ignored()))
        return f"(SELECT seq FROM runs_due WHERE level < {_LEVELS[reviewer]} AND seq NOT IN ({ignored}))"

    def count_unreviewed(self, reviewer: Reviewer) -> int:
        due = self._db.execute(f"SELECT count(*) FROM {self._due(reviewer)}")
        return int(due.fetchone()[0])

    def tally_due(self, since: dict[str, str]) -> list[tuple[str, str, str, str, int, int | None, int]]:
        """How many runs a model has not read, by project, folder, agent, speaker, level, and whether they
        finished after the time that `since` gives for their agent.
        """
        return self._db.execute(
            f"""SELECT project, {RUN_FOLDER}, json_extract(body, '$[1]'), json_extract(body, '$[9]'),
                      level, finished_at >= (SELECT value FROM json_each(?) AS connected
                                             WHERE connected.key = json_extract(body, '$[1]')), count(*)
               FROM runs_due JOIN runs USING (seq) GROUP BY 1, 2, 3, 4, 5, 6""",
            (json.dumps(since),),
        ).fetchall()

    def unreviewed(
        self,
        reviewer: Reviewer,
        projects: Iterable[str] | None = None,
        ids: Iterable[str] | None = None,
        limit: int | None = None,
        newest_first: bool = False,
    ) -> list[Run]:
        due = f"{self._due(reviewer)} JOIN runs USING (seq)"
        order = self._select(due, {"project": projects, "id": ids}, limit, newest_first)
        return [run for _, run in self._load(order)]

    def _select(
        self,
        rows: str,
        filters: dict[str, Iterable[str] | None],
        limit: int | None = None,
        newest_first: bool = False,
    ) -> list[int]:
        wanted = {
            column: json.dumps(list(values)) for column, values in filters.items() if values is not None
        }
        where = " AND ".join(f"{column} {_IN}" for column in wanted) or "1"
        way = "DESC" if newest_first else "ASC"
        query = f"SELECT seq FROM {rows} WHERE {where} ORDER BY finished_at {way}, seq {way} LIMIT ?"
        return [row[0] for row in self._db.execute(query, (*wanted.values(), -1 if limit is None else limit))]

    def _load(self, order: list[int]) -> Iterator[tuple[int, Run]]:
        # In chunks, so that no read stays open while the caller writes.
        for start in range(0, len(order), _CHUNK):
            chunk = order[start : start + _CHUNK]
            rows = self._db.execute(f"SELECT {_COLUMNS} FROM runs WHERE seq {_IN}", (json.dumps(chunk),))
            found = {row[0]: row for row in rows}
            yield from ((seq, _run(found[seq])) for seq in chunk if seq in found)

    def stamp(self, runs: Iterable[Run], reviewer: Reviewer) -> None:
        """Mark runs as reviewed. One that has changed since it was read stays due."""
        self.stamp_versions(versions_of(runs), reviewer)

    def stamp_versions(self, versions: Iterable[tuple[int, int]], reviewer: Reviewer) -> None:
        change = {"builtin": "UPDATE runs_due SET level = 1", "model": "DELETE FROM runs_due"}[reviewer]
        with self._state.transaction() as db:
            db.executemany(
                f"{change} WHERE seq = (SELECT seq FROM runs WHERE key = ? AND digest = ?)", versions
            )

    def clear(self) -> int:
        """Remove every run and stamp. A sweep will not read these runs back in."""
        with self._state.transaction() as db:
            db.execute("INSERT OR IGNORE INTO runs_removed SELECT key, 0, finished_at FROM runs")
            db.execute("UPDATE logs SET gaps = 1")
            return db.execute("DELETE FROM runs").rowcount

    def forget(self, ids: Iterable[str], leaving: Iterable[Run] = ()) -> None:
        """Remove runs for good: not even naming their log brings them back. `leaving` takes their place."""
        ids = list(ids)
        keys = [(key_of(id),) for id in ids]
        with self._state.transaction() as db:
            runs = list(filter(None, map(self.get, ids)))
            db.executemany("INSERT OR REPLACE INTO runs_removed VALUES (?, 1, '')", keys)
            db.executemany("DELETE FROM runs WHERE key = ?", keys)
            self._purge_answers(runs)
            for remnant in leaving:
                self._insert(remnant, level=None)

    def expire(self, before: str) -> int:
        """Remove runs that finished before a timestamp. A sweep will read in none that old."""
        with self._state.transaction() as db:
            self._state.put(_EXPIRED, max(before, self._state.get(_EXPIRED, "")))
            db.execute("DELETE FROM runs_removed WHERE NOT for_good AND finished_at < ?", (before,))
            count = db.execute("DELETE FROM runs WHERE finished_at < ?", (before,)).rowcount
            if count:
                gone = "key NOT IN (SELECT key FROM runs) AND key NOT IN (SELECT key FROM runs_removed)"
                db.execute(f"UPDATE logs SET gaps = 1 WHERE log IN (SELECT log FROM log_runs WHERE {gone})")
                db.execute(f"DELETE FROM log_runs WHERE {gone}")
            return count

    def scrub(self, texts: Iterable[str], sparing: Collection[str] = ()) -> list[str]:
        """Replace `texts`, however spaced, in every stored run and every run to come. Stamps are kept."""
        marks = list(fingerprints(texts))
        scrubber = self._scrubber(marks)
        # Remembered first, so that an ingest running beside this one cannot store them again.
        with self._state.transaction() as db:
            db.executemany("INSERT OR IGNORE INTO purged_texts VALUES (?, ?, ?, ?)", marks)
        changed = [run.id for _, run in self.since(0) if run.id not in sparing and scrubber.run(run) != run]
        with self._state.transaction():
            # The next run holds only the end of an answer, so it may hold part of a text and not match.
            runs = filter(None, map(self.get, changed))
            followers = self._purge_answers([run for run in runs if scrubber.text(run.answer) != run.answer])
            for run in filter(None, map(self.get, changed)):
                self._rewrite(run, scrubber.run(run))
        return list(dict.fromkeys(changed + followers))

    def _purge_answers(self, runs: list[Run]) -> list[str]:
        """Blank `previous` wherever it repeats the answer of one of `runs`, now and later."""
        keys = [(_answer_key(run.session, run.answer),) for run in runs if run.answer]
        self._db.executemany("INSERT OR IGNORE INTO purged_answers VALUES (?)", keys)
        changed = []
        for _, run in self._load(self._select("runs", {"session": {run.session for run in runs}})):
            if (blanked := self._without_purged_answer(run)) != run:
                self._rewrite(run, blanked)
                changed.append(run.id)
        return changed

    def _rewrite(self, old: Run, new: Run) -> None:
        """Take text out of a run, which gives a reviewer nothing new to see."""
        query = "SELECT level FROM runs JOIN runs_due USING (seq) WHERE id = ?"
        due = self._db.execute(query, (old.id,)).fetchone()
        self._db.execute("DELETE FROM runs WHERE id IN (?, ?)", (old.id, new.id))
        self._insert(new, due[0] if due else None)


def versions_of(runs: Iterable[Run]) -> list[tuple[int, int]]:
    """Enough to stamp these runs as they are now, and none of their text."""
    return [(key_of(run.id), _digest(run, _body(run))) for run in runs]


def content_id(run: Run) -> str:
    """An id for a clean run that came without one."""
    return run_id(run.project, run.session, run.finished_at, _body(run))


def _answer_key(session: str, answer: str) -> int:
    return key_of(session, answer[-60:])


def _digest(run: Run, body: str) -> int:
    return key_of(run.project, body)


def _with_origin(run: Run, other: Run) -> Run:
    """`run`, with what only `other` knows of where it came from."""
    return replace(
        run,
        headless=run.headless or other.headless,
        client_folder=run.client_folder or other.client_folder,
        provider=run.provider or other.provider,
        gateway=other.gateway if run.gateway is None else run.gateway,
    )


def _content(run: Run) -> tuple[Any, ...]:
    tools = [(t.name, t.input, t.ok, t.output, t.folder, t.stopped) for t in run.tools]
    rest = (run.answer, run.folder, run.previous, run.after_stop, run.sources, run.speaker)
    return (run.request, run.agent, run.status, tools, *rest)


def _body(run: Run) -> str:
    """What a reviewer reads. Stored digests and ids come from it, so its form must stay."""
    return _encode(_content(run))


def _row_body(run: Run) -> str:
    """In the order of Run's fields. A row that ends early leaves the others at their defaults."""
    request, agent, status, tools, *rest = _content(run)
    tools = [
        (*fields, tool.added) if tool.added else fields for fields, tool in zip(tools, run.tools, strict=True)
    ]
    origin = (run.headless, run.client_folder, run.provider, run.gateway)
    return _encode((request, agent, status, tools, *rest, *origin))


def _run(row: Sequence[Any]) -> Run:
    _, id, project, session, finished_at, body = row
    request, agent, status, tools, *rest = json.loads(body)
    return Run(
        request, id, agent, session, project, finished_at, status, [ToolCall(*t) for t in tools], *rest
    )
