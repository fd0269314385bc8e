"""The changes that a person makes to notes: finding one, editing it, removing it, committing hand edits."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from kb.base.display import counted
from kb.base.errors import Invalid, KbError, NotFound
from kb.base.git import git_bytes, git_list, try_git
from kb.base.layout import KINDS, shipped
from kb.notes import paths
from kb.notes.change import Change, Edit
from kb.notes.edit_merges import Overtaken, merged
from kb.notes.note import MAX_BYTES
from kb.notes.note_text import with_keys
from kb.notes.scan import scan
from kb.store.repository import Repository


def find_note(repositories: list[Repository], name: str) -> tuple[Repository, str]:
    """A note by its path, the end of its path, or its name.

    A path means the person's own note before a team's, which its absolute path always means.
    """
    for repository in repositories:
        wanted = as_path(repository.root, name)
        if paths.kind_of(wanted):
            paths.require_inside(wanted)
            if repository.worktree.file(wanted).is_file():
                return repository, wanted
    ending = f"/{name.lower().removesuffix('.md').strip('/')}"
    found = {
        paths.name_in(repositories[0].root, repository.root, path): (repository, path)
        for repository in repositories
        for path in sorted(scan(repository.root))
        if f"/{path.lower()}".removesuffix(".md").removesuffix("/skill").endswith(ending)
    }
    if len(found) > 1:
        raise KbError(f"{name!r} could be {' or '.join(list(found)[:5])}. Give more of the path.")
    if found:
        return found.popitem()[1]
    hint = near_misses(repositories, name) or "`kb search` lists them."
    raise NotFound(f"There is no note {name!r}. {hint}")


def near_misses(repositories: list[Repository], name: str) -> str:
    """A question that names the notes whose names hold the words of `name`; empty where none does."""
    words = paths.slug(name).split("-")
    near = sorted(
        paths.name_in(repositories[0].root, repository.root, path)
        for repository in repositories
        for path in scan(repository.root)
        if paths.kind_of(path) and all(word in paths.name_of(path).lower() for word in words)
    )
    return f"Did you mean {' or '.join(near[:3])}?" if near else ""


def as_path(root: Path, name: str) -> str:
    """What a person typed, as a path from the repository's root: `skills/release` is that skill's file."""
    if os.path.isabs(name) or (name.partition("/")[0] not in KINDS and os.path.isfile(name)):
        resolved = Path(name).parent.resolve() / Path(name).name
        name = resolved.relative_to(root).as_posix() if resolved.is_relative_to(root) else name
    name = name.removeprefix("./").rstrip("/")
    if name.partition("/")[0] not in KINDS or "/" not in name or name.lower().endswith(".md"):
        return name
    return f"{name}/{paths.SKILL_FILE}" if name.startswith("skills/") else f"{name}.md"


@dataclass(frozen=True)
class OpenNote:
    """A note as it was when an edit began. Saving keeps what it has gained since."""

    repository: Repository
    path: str
    before: bytes | None

    @classmethod
    def of(cls, repository: Repository, path: str) -> "OpenNote":
        # Refused now, not after the person has typed.
        repository.require_main_checked_out()
        repository.worktree.require_committed([path])
        before = repository.worktree.read(path)
        if before is None:
            for other in scan(repository.root):
                if other.lower() == path.lower():
                    raise KbError(
                        f"{path} differs from {other} only by letter case. Edit that note, or choose another name."
                    )
        return cls(repository, path, before)

    def as_of(self, version: str) -> "OpenNote":
        """For an edit that began earlier, when the note had this `version`."""
        if not re.fullmatch("[0-9a-f]{40}", version) or not self.repository.objects.has(version):
            raise Invalid(
                f"{self.path} never had the version {version!r}. Nothing was written. Open it again."
            )
        before = git_bytes(self.repository.root, "cat-file", "--filters", f"--path={self.path}", version)
        return replace(self, before=before)

    @property
    def draft(self) -> bytes:
        """The file, or the template for a new one."""
        if self.before is not None:
            return self.before
        kind = paths.require_note(self.path)
        text = shipped(f"templates/notes/{kind}.md").read_text("utf-8")
        if kind == "skill":
            text = with_keys(kind, text, {"name": paths.name_of(self.path)})
        return text.encode()

    def saved_as(self, content: bytes) -> Change | None:
        present = self.repository.worktree.read(self.path)
        if present != self.before:
            content = self._merged(content, present)
        if content == present:
            return None
        return Change(
            f"{'Add' if present is None else 'Edit'} {self.path}",
            (Edit(self.path, present, content),),
        )

    def _merged(self, content: bytes, present: bytes | None) -> bytes:
        if present is None:
            cause = "was removed after you began. Saving again brings it back"
        else:
            content, is_clean = merged(self.before or b"", present, content)
            if not is_clean:
                cause = "has changed in the same lines as your edit"
            elif self.repository.worktree.uncommitted([self.path]):
                cause = "was edited by hand after you began. Keep that with `kb commit`, and save again"
            else:
                return content
        raise Overtaken(f"{self.path} {cause}. Nothing was written.", content, present)


def removals(repository: Repository, path: str) -> tuple[Edit, ...]:
    """A skill goes with every file that Git has in its folder."""
    files = [path]
    if paths.kind_of(path) == "skill":
        files += git_list(repository.root, "ls-files", "-z", "--", os.path.dirname(path))
    return tuple(Edit(file, repository.worktree.read(file), None) for file in dict.fromkeys(files))


def edited_by_hand(repository: Repository) -> list[str]:
    """Uncommitted notes and files of skills; not an editor's backup or swap files."""
    return [
        path
        for path in repository.worktree.uncommitted(list(KINDS))
        if (paths.kind_of(path) or (path.startswith("skills/") and path.count("/") > 1))
        and not os.path.basename(path).startswith((".#", "#", "._"))
        and not path.endswith(("~", ".swp", ".swo", ".DS_Store", ".pyc"))
    ]


def committed_content(repository: Repository, path: str) -> bytes | None:
    """The file as main holds it, with the line endings that a checkout gives it."""
    shown = try_git(repository.root, "cat-file", "--filters", f"{repository.main_tip()}:{path}")
    return None if shown.returncode else shown.stdout


def hand_edits(repository: Repository, summary: str | None = None) -> Change | None:
    tip = repository.main_tip()
    committed = set(git_list(repository.root, "ls-tree", "-r", "-z", "--name-only", tip, "--", *KINDS))
    edits = []
    for path in edited_by_hand(repository):
        paths.require_inside(path)
        file = repository.worktree.file(path)
        if paths.kind_of(path) and file.is_file() and file.stat().st_size > MAX_BYTES:
            raise Invalid(f"{path}:1: it is over 1 MB. Split it into smaller notes.")
        before = (
            git_bytes(repository.root, "cat-file", "--filters", f"{tip}:{path}")
            if path in committed
            else None
        )
        edits.append(Edit(path, before, repository.worktree.read(path)))
    if not edits:
        return None
    return Change(summary or _summary_of(edits), tuple(edits), by_hand=True)


def _summary_of(edits: list[Edit]) -> str:
    if len(edits) > 1:
        return f"Edit {counted(len(edits), 'file')} by hand"
    [edit] = edits
    if edit.before is None:
        return f"Add {edit.path}"
    return f"Remove {edit.path}" if edit.after is None else f"Edit {edit.path}"
