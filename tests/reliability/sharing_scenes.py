"""Work that touches several places: one's own repository, a team's, their remotes, a project's files.

It cannot be all or nothing. Each place must be wholly old or wholly new, and doing it again must finish it.
"""

import shutil
from contextlib import contextmanager

from kb import KnowledgeBase
from kb.hook import pulled_notice
from tests.helpers import HARBOR, commit_note, make_project, run_git, write
from tests.reliability.scenes import LESSON, kb
from tests.reliability.victim import Victim

GUARDED = "---\nguards:\n  - command: npm install\n---\nUse pnpm.\n"
SKILL = f"---\nname: release\ndescription: Cut a release.\nmetadata:\n  scope: {HARBOR}\n---\nRun cut.sh.\n"
NAMES = ("sync-team", "background", "export")


def bare_remote(home, name, repo):
    remote = home / f"{name}.git"
    run_git(home, "init", "-q", "--bare", "--template=", remote)
    run_git(repo, "remote", "add", "origin", remote)
    run_git(repo, "push", "-q", "origin", "main")
    return remote


def with_a_team(knowledge, home):
    """A shared note was merged, a teammate pushed a guard, and both clones here have a commit to push."""
    with KnowledgeBase.init(home / "founder") as founder:
        remote = bare_remote(home, "team", founder.path)
    path = knowledge.learn(LESSON).path
    bare_remote(home, "own", knowledge.path)
    clone = knowledge.attach(str(remote))
    for repo in (knowledge.path, clone):
        if shutil.which("setsid"):  # A server does not die with its client.
            run_git(repo, "config", "remote.origin.receivepack", "setsid -w git-receive-pack")
    branch = knowledge.submit(knowledge.share(path).id).branch
    run_git(home / "founder", "-c", "core.hooksPath=/dev/null", "pull", "-q", "--ff-only", "origin", branch)
    commit_note(home / "founder", "memories/pnpm.md", GUARDED)
    run_git(home / "founder", "push", "-q", "origin", "main")
    shutil.rmtree(home / "founder")
    knowledge.learn("We deploy on Tuesdays.")
    return clone


class SharingScene:
    def __init__(self, name, home, saved):
        self.name, self.home, self._saved = name, home, saved
        self.repositories, self.project = [home / "kb"], home / "harbor"
        with (home / ".gitconfig").open("a") as config:
            config.write("[init]\ntemplateDir =\n")
        make_project(self.project, files={"CLAUDE.md": "Be brief.\n", "AGENTS.md": "Run make.\n"})
        with KnowledgeBase.init(approve=lambda _: True, project=str(self.project)) as knowledge:
            if name == "export":
                self._with_an_old_export(knowledge)
            else:
                self.repositories.append(with_a_team(knowledge, home))
            if name == "background":
                knowledge.allow_background_sync()
        self.command = ["export", "--yes", "--project", self.project] if name == "export" else ["sync"]
        for repo in self.repositories:
            write(repo / "untracked.txt", "never added\n")
        shutil.copytree(home, saved, symlinks=True, ignore=lambda *_: ["work"])
        self.before = self.seen()
        ended = self.start().wait()
        self.steps, self.after = ended.steps, self.seen()
        assert ended.code == 0 and self.before != self.after, ended.output

    def _with_an_old_export(self, knowledge):
        old = write(knowledge.path / f"memories/{HARBOR}/old.md", "---\npaths: [api/**]\n---\nUse tabs.\n")
        knowledge.export()
        old.unlink()
        write(old.with_name("seed.md"), LESSON)
        write(old.with_name("web.md"), "---\npaths: [web/**]\n---\nUse pnpm.\n")
        write(knowledge.path / "skills/release/SKILL.md", SKILL)
        write(knowledge.path / "skills/release/cut.sh", "#!/bin/sh\n")

    def start(self, **options):
        return Victim(*(["background"] if self.name == "background" else self.command), **options)

    @contextmanager
    def trial(self, description):
        for folder in self.home.iterdir():
            if folder.is_dir() and folder.name != "work":
                shutil.rmtree(folder)
        shutil.copytree(self._saved, self.home, symlinks=True, dirs_exist_ok=True)
        try:
            yield
        except Exception as failure:
            failure.add_note(f"In: {self.name}, {description}")
            raise

    def seen(self):
        """Each place's state, read with stock Git. A merge's id depends on the time, so trees stand for it."""
        seen = {
            str(file.relative_to(self.home)): file.read_bytes()
            for file in self.project.rglob("*")
            if file.is_file() and ".git" not in file.parts
        }
        for repo in self.repositories:
            status = run_git(repo, "--no-optional-locks", "status", "--porcelain")
            seen[repo.name] = (run_git(repo, "rev-parse", "main^{tree}"), status)
        for remote in self.home.glob("*.git"):
            seen[remote.name] = run_git(remote, "rev-parse", "main^{tree}")
        return seen

    def check(self):
        assert (done := kb("status")).exit_code == 0, done.output
        seen = self.seen()
        for place in {*seen, *self.before}:
            if not place.endswith(".tmp"):  # A draft, which the next export removes.
                assert seen.get(place) in (self.before.get(place), self.after.get(place)), (
                    f"half done: {place}"
                )
        assert any(run_git(repo, "grep", "-F", LESSON, check=False) for repo in self.repositories) or (
            self.name == "export"
        ), "the shared note is nowhere"
        ended = self.start().wait()
        assert ended.code == 0, ended.output
        self.check_finished()

    def check_finished(self):
        assert self.seen() == self.after
        for repo in self.repositories:
            assert not [lock for lock in (repo / ".git").rglob("*.lock") if lock.parent.name != "kb"]
            run_git(repo, "fsck", "--strict")
        with KnowledgeBase() as knowledge:
            assert not any(each.stuck or each.ahead or each.behind for each in knowledge.sync_status())
            assert not knowledge.candidates()

    def told(self):
        return pulled_notice.for_session(self.home / "kb/.git/kb", "claude", "s1", is_prompt=False)
