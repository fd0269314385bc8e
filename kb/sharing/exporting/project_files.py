"""The project's files as an export sees them, and the edits that it means to make."""

import glob
import os
from contextlib import suppress
from pathlib import Path

from kb.base.errors import KbError
from kb.base.files import read_whole, write_atomically
from kb.base.git import git_list, try_git
from kb.base.layout import checkout_at
from kb.notes.change import Edit


class ProjectFiles:
    """Names are from `root`. One of kb's own links to a skill counts as nothing, and gives way to the copy."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.edits: dict[str, Edit] = {}
        """In the order in which they are made."""
        self._in_git = checkout_at(self.root) is not None

    def real_name(self, name: str) -> str:
        """After links. Nothing outside the project, or in .git, is ever written."""
        link = self._link_above(name)
        path = self.root / name
        real = (
            Path(os.path.realpath(link.parent), path.relative_to(link.parent))
            if link
            else Path(os.path.realpath(path))
        )
        if not real.is_relative_to(self.root) or ".git" in real.relative_to(self.root).parts:
            raise KbError(
                f"{path} is a link to {real}, outside its folder. Nothing was written. Name that file instead."
            )
        return real.relative_to(self.root).as_posix()

    def is_inside(self, name: str) -> bool:
        with suppress(KbError):
            return bool(self.real_name(name))
        return False

    def content(self, name: str) -> bytes | None:
        path = self.root / name
        return read_whole(path) if path.is_file() and not self._link_above(name) else None

    def text(self, name: str) -> str:
        """Bytes that are not UTF-8 survive being written back."""
        return (self.content(name) or b"").decode(errors="surrogateescape")

    def shared(self, *names: str) -> list[str]:
        """The files at or below these names that teammates get. A name may be a Git pathspec."""
        if not self._in_git:
            return [name for name in names if (self.root / name).exists()]
        listing = ("--no-literal-pathspecs", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return [name for name in git_list(self.root, *listing, "--", *names) if (self.root / name).exists()]

    def can_share(self, name: str) -> bool:
        """Whether a file of that name would be committed with the project."""
        if not self.is_inside(name):
            return False
        asking = ("--no-literal-pathspecs", "check-ignore", "-q", "--", self.real_name(name))
        return not self._in_git or try_git(self.root, *asking).returncode != 0

    def put(self, name: str, content: str | bytes | None, executable: bool | None = None) -> None:
        """None removes the file."""
        name = self.real_name(name)
        after = content.encode(errors="surrogateescape") if isinstance(content, str) else content
        if (before := self.content(name)) != after:
            self.edits[name] = Edit(name, before, after, executable)

    def write(self) -> None:
        """Each file is wholly old or wholly new after a crash, and the next export does the rest."""
        for name, edit in self.edits.items():
            path = self.root / name
            if link := self._link_above(name):
                link.unlink()
            for draft in path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * 8}.tmp"):
                draft.unlink()
            if edit.after is None:
                path.unlink()
                self._remove_empty_folders(name)
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            new_mode = 0o777 if edit.executable else 0o666
            write_atomically(path, edit.after, path.stat().st_mode & 0o777 if path.exists() else new_mode)

    def _link_above(self, name: str) -> Path | None:
        return next(filter(is_kb_link, (self.root / each for each in Path(name).parents[:-1])), None)

    def _remove_empty_folders(self, name: str) -> None:
        with suppress(OSError):
            for folder in Path(name).parents[:-1]:
                (self.root / folder).rmdir()


def is_kb_link(path: Path) -> bool:
    """kb's links to skills have a needless `./` in their targets."""
    return path.is_symlink() and "/skills/./" in os.readlink(path)
