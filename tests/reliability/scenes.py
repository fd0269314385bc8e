"""A repository with work in progress, one command to interrupt, and what must hold afterwards."""

import re
import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager

import pytest
from click.testing import CliRunner

from kb import KnowledgeBase
from tests.helpers import (
    HARBOR,
    all_git_objects,
    all_local_state,
    commit_note,
    proposed,
    run_git,
    write,
    write_runs,
)
from tests.reliability.form import scaled
from tests.reliability.victim import Victim, program_for

LESSON = "Always run the migrations before the seed script."
PRIVATE = "The Okapi merger closes in March, so never mention it in commits."
OLD_NOTE = "memories/deploys.md"


def kb(*arguments):
    return CliRunner().invoke(program_for(arguments), list(map(str, arguments)), catch_exceptions=False)


def _accept(knowledge, home):
    return ["accept", proposed(knowledge, LESSON).id, "--yes"]


def _accept_update(knowledge, home):
    text = "We deploy on Tuesdays, and never after four."
    return ["accept", proposed(knowledge, text, action="update", path=OLD_NOTE).id, "--yes"]


def _answer(knowledge, home):
    shown = proposed(knowledge, LESSON)
    return ["answer", knowledge.path, "claude", "s1", shown.id, shown.version, "yes"]


def _learn(knowledge, home):
    return ["learn", LESSON, "--project", HARBOR, "--yes"]


def _ingest(knowledge, home):
    return ["ingest", write_runs(home / "log.jsonl", LESSON, "Never force-push to the release branch.")]


def _review(knowledge, home):
    knowledge.ingest(_ingest(knowledge, home)[1])
    return ["review"]


def _reject(knowledge, home):
    return ["reject", proposed(knowledge, LESSON).id, "--reason", "incorrect"]


def _undo(knowledge, home):
    return ["undo", knowledge.accept(proposed(knowledge, LESSON).id).id, "--yes"]


def _reject_in_worktree(knowledge, home):
    command = _reject(knowledge, home)
    run_git(knowledge.path, "worktree", "add", "-q", home / "records", "candidates")
    return command


def _purge(knowledge, home):
    candidate = proposed(knowledge, PRIVATE)
    run_git(knowledge.path, "gc", "-q")
    return ["reject", candidate.id, "--reason", "sensitive"]


def _remove_sensitive(knowledge, home):
    return ["rm", knowledge.accept(proposed(knowledge, PRIVATE).id).path, "--sensitive", "--yes"]


def _clear_runs(knowledge, home):
    proposed(knowledge, PRIVATE)
    return ["clear", "runs", "--yes"]


def _sync(knowledge, home):
    repo, remote, other = knowledge.path, home / "remote.git", home / "other"
    run_git(home, "init", "-q", "--bare", "--template=", remote)
    run_git(repo, "remote", "add", "origin", remote)
    if shutil.which("setsid"):  # A server does not die with its client.
        run_git(repo, "config", "remote.origin.receivepack", "setsid -w git-receive-pack")
    run_git(repo, "push", "-q", "origin", "main")
    run_git(home, "clone", "-q", "--template=", remote, other)
    commit_note(other, "memories/team/reviews.md", "Two people review each migration.\n")
    commit_note(other, OLD_NOTE, "We deploy on Wednesdays.\n")
    run_git(other, "rm", "-q", "memories/retired.md")
    run_git(other, "commit", "-qm", "Retire a note")
    run_git(other, "push", "-q")
    shutil.rmtree(other)
    commit_note(repo, "memories/local.md", "The staging database is rebuilt nightly.\n")
    return ["sync"]


COMMANDS = {
    "accept": _accept, "accept-update": _accept_update, "learn": _learn, "ingest": _ingest, "review": _review,
    "reject": _reject, "undo": _undo, "reject-in-worktree": _reject_in_worktree, "purge": _purge,
    "rm-sensitive": _remove_sensitive, "clear-runs": _clear_runs, "sync": _sync, "init": None,
    "answer": _answer,
}  # fmt: skip


def in_scenes(*quick):
    """Runs a test with each of these commands or, in the long form, with every one."""
    return pytest.mark.parametrize("scene", scaled(quick, COMMANDS), indirect=True)


class Scene:
    """`before` and `after` are what is seen without the command, and after it ran undisturbed."""

    def __init__(self, name, home, saved):
        self.name, self.home, self.repo, self._saved = name, home, home / "kb", saved
        # Git's sample hooks would be half of the files to copy for each trial.
        with (home / ".gitconfig").open("a") as config:
            config.write("[init]\ntemplateDir =\n")
        self.command = ["init"] if name == "init" else self._set_up()
        write(self.repo / "untracked.txt", "never added\n")
        shutil.copytree(home, saved, symlinks=True, ignore=lambda *_: ["work"])
        self.before = None if name == "init" else self.seen()
        assert (done := kb(*self.command)).exit_code == 0 or name == "rm-sensitive", done.output
        self.after = self.seen()
        assert self.before != self.after

    def _set_up(self):
        with KnowledgeBase.init(approve=lambda _: True, project=HARBOR) as knowledge:
            write(self.repo / OLD_NOTE, "---\norigin: learned\n---\nWe deploy on Tuesdays.\n")
            for name in ("retired", "edited", "staged"):
                write(self.repo / f"memories/{name}.md", f"A note that is {name}.\n")
            run_git(self.repo, "add", ".")
            run_git(self.repo, "commit", "-qm", "Add notes")
            proposed(knowledge, "Invoices are numbered by the ledger service.")
            command = COMMANDS[self.name](knowledge, self.home)
        write(self.repo / "memories/edited.md", "Stashed.\n")
        run_git(self.repo, "stash", "-q")
        write(self.repo / "memories/staged.md", "Staged.\n")
        run_git(self.repo, "add", "memories/staged.md")
        write(self.repo / "memories/staged.md", "Staged, and edited again.\n")
        write(self.repo / "memories/edited.md", "Edited, and not staged.\n")
        return command

    def reset(self):
        for folder in self.home.iterdir():
            if folder.is_dir() and folder.name != "work":
                shutil.rmtree(folder)
        shutil.copytree(self._saved, self.home, symlinks=True, dirs_exist_ok=True)

    def steps(self):
        self.reset()
        steps = Victim(*self.command).wait().steps
        assert len(steps) > 2 and self.seen() == self.after
        return steps

    @contextmanager
    def trial(self, description):
        self.reset()
        try:
            yield
        except Exception as failure:
            failure.add_note(f"In: {self.name}, {description}")
            raise

    def seen(self):
        """Everything that matters, read with stock Git and SQLite. New ids are random, so they are left out."""
        repo, git = self.repo, lambda *arguments: run_git(self.repo, *arguments, check=False)
        log = git("log", "main", "--format=%s%n%(trailers:key=Candidate,key=Reopens)")
        listed = git("grep", "-E", "^(action|reason):", "candidates", "--", "pending", "accepted", "rejected")
        # Main is the authority, and moving the record is left to the next command that reads records.
        records = [
            (_folder_by_main(log, id) if id in log and folder != "rejected" else folder, line)
            for folder, id, line in re.findall(r"candidates:(\w+)/(\w+)\.md:(.*)", listed)
        ]
        with closing(sqlite3.connect(repo / ".git/kb/state.sqlite")) as db:
            assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
            tables = ("runs", "runs_due WHERE level = 0", "reviews")
            rows = [db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables]
        seen = {
            "main": sorted(re.sub(r"(Candidate|Reopens): \w+", r"\1", log).split("\n")),
            "index": git("ls-files", "--stage"),
            "status": git("--no-optional-locks", "status", "--show-stash", "--porcelain=v2"),
            "files": {
                str(file.relative_to(repo)): file.read_bytes()
                for top in repo.iterdir()
                if top.name != ".git"
                for file in (top, *top.rglob("*"))
                if file.is_file()
            },
            "records": sorted(records),
            "runs, unreviewed, reviews": rows,
        }
        if self.name == "reject-in-worktree":
            seen["worktree"] = run_git(self.home / "records", "status", "--porcelain")
        if self.name in ("purge", "clear-runs", "rm-sensitive"):
            seen["text in Git"] = b"Okapi merger" in all_git_objects(repo)
        return seen

    def check(self, next_command):
        """Runs the next command, and says whether the interrupted one had taken effect."""
        if self.name == "init":
            next_command = self.command
        done = kb(*next_command)
        assert done.exit_code == 0 or next_command == self.command, done.output
        locks = [str(lock) for lock in (self.repo / ".git").rglob("*.lock") if lock.parent.name != "kb"]
        assert not locks, "a lock is left"
        fsck = subprocess.run(["git", "-C", self.repo, "fsck", "--strict"], capture_output=True, text=True)
        assert fsck.returncode == 0, fsck.stdout + fsck.stderr
        seen = self.seen()
        if not (took_effect := seen == self.after):
            assert next_command != self.command, f"{done.output}\n{_differences(seen, self.after)}"
            assert seen == self.before, (
                f"half done: {_differences(seen, self.before)}\nand {_differences(seen, self.after)}"
            )
        if not took_effect or self.name == "sync":
            done = kb(*self.command)
            assert self.seen() == self.after, f"{done.output}\n{_differences(self.seen(), self.after)}"
        if self.name == "sync":
            assert run_git(self.home / "remote.git", "rev-parse", "main") == run_git(
                self.repo, "rev-parse", "main"
            )
        if "text in Git" in seen:
            assert b"Okapi merger" not in all_local_state(self.repo)
        run_git(self.repo, "commit", "-q", "--allow-empty", "-m", "Stock Git works")
        return took_effect

    def next_command(self, rng):
        return rng.choice([["status"], ["search", "deploy"], ["runs"], self.command])


def _folder_by_main(log, id):
    return "pending" if f"Reopens: {id}" in log else "accepted"


def _differences(seen, expected):
    return {key: (seen[key], "not", expected[key]) for key in seen if seen[key] != expected[key]}
