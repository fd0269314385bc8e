"""Makes and removes the links themselves, and keeps those in a project out of its `git status`."""

import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from kb.base import files, git
from kb.base.errors import KbError
from kb.base.layout import GLOBAL, Home, checkout_at
from kb.base.place import Place
from kb.clients.registry import PROJECT_SKILLS
from kb.hook.recall.context import active_skills
from kb.hook.recall.instructions import is_copy_of_skill
from kb.index.index import Index
from kb.notes.catalog import load_catalog
from kb.store.local.connections import Connection

# The needless `./` in a link's target tells kb's links from those that a person made to the same place.
_MARK = "/./"
_OPENING, _CLOSING = b"# >>> kb skills >>>\n", b"# <<< kb skills <<<\n"


class Linker:
    def __init__(
        self, indexes: Sequence[Index], clients: Sequence[Connection], saved: Mapping[str, list[str]]
    ) -> None:
        self._indexes, self._home, self.clients = indexes, indexes[0].home, clients
        self._catalog = load_catalog(self._home.state_dir, strict=False)
        self.problems: list[str] = []
        self.changed = False
        self.folders, self.checkouts = set(saved.get("folders", ())), set(saved.get("checkouts", ()))
        """The clients' folders and the checkouts that hold links."""
        self._made = set(saved.get("made", ()))
        """Folders that go when they are empty again."""
        self._roots = {*saved.get("roots", ()), *(str(index.home.root) for index in indexes)}

    def ledger(self) -> dict[str, list[str]]:
        kept = {
            "folders": self.folders,
            "checkouts": self.checkouts,
            "made": self._made,
            "roots": self._roots,
        }
        return {key: sorted(values) for key, values in kept.items()}

    def link(self, place: Place | None) -> None:
        """A project's own skills in its checkout or, with None, those that hold everywhere."""
        try:
            if place is None:
                self._link_everywhere()
            elif place.checkout and place.checkout != Path.home().resolve():
                self._link_in(place, place.checkout)
        except (OSError, KbError) as error:
            self.problems.append(f"Skills could not be linked: {error}")

    def _wanted(self, place: Place, everywhere: bool) -> dict[str, str]:
        return {
            skill.name: f"{skill.folder.parent}{_MARK}{skill.folder.name}"
            for skill in (active_skills(self._indexes, place, self._catalog) if self.clients else ())
            if (skill.scope == GLOBAL) == everywhere
        }

    def _link_everywhere(self) -> None:
        wanted = self._wanted(Place(GLOBAL, (), None), everywhere=True)
        in_use = {each.skills for each in self.clients}
        # One of the folders may be a link to the other.
        real = {os.path.realpath(folder) for folder in in_use}
        for folder in sorted(self.folders | in_use):
            linked = self._match(Path(folder), wanted if os.path.realpath(folder) in real else {})
            if linked:
                self.folders.add(folder)
            else:
                self.folders.discard(folder)

    def _link_in(self, place: Place, root: Path) -> None:
        wanted = {} if str(root) in self._roots else self._wanted(place, everywhere=False)
        if not wanted and str(root) not in self.checkouts:
            return
        folders = {name: (root / name).resolve() for name in set(PROJECT_SKILLS.values())}
        in_use = {folders[PROJECT_SKILLS[each.client]] for each in self.clients}
        before, linked = self._links_in(root), []
        self.checkouts.add(str(root))
        # A link out of the checkout could lead to the folder that every project reads.
        for folder in {folder for folder in folders.values() if folder.is_relative_to(root)}:
            linked += self._match(folder, wanted if folder in in_use else {})
        if checkout := checkout_at(root):
            self._exclude(checkout)
            if new := [link for link in linked if link not in before]:
                self._unlink_visible(root, new)
        if not linked:
            self.checkouts.discard(str(root))

    def _match(self, folder: Path, wanted: Mapping[str, str]) -> list[Path]:
        """Make kb's links in `folder` those of `wanted`, and return them."""
        for name, target in self._own_links(folder).items():
            if wanted.get(name) != target:
                (folder / name).unlink(missing_ok=True)
                self.changed = True
        present = self._own_links(folder)
        for name in sorted(wanted.keys() - present.keys()):
            link = folder / name
            if not os.path.lexists(link):
                self._made.update(str(each) for each in (folder, folder.parent) if not os.path.lexists(each))
                folder.mkdir(parents=True, exist_ok=True)
                os.symlink(wanted[name], link)
                present[name], self.changed = wanted[name], True
            elif link.resolve() != Path(wanted[name]).resolve() and not is_copy_of_skill(
                link, Path(wanted[name])
            ):
                self.problems.append(f"{link} is not kb's, so the skill of that name is not linked there.")
        if not present:
            for each in filter(self._made.__contains__, map(str, (folder, folder.parent))):
                with suppress(OSError):
                    os.rmdir(each)
                if not os.path.exists(each):
                    self._made.discard(each)
        return [folder / name for name in present]

    def _own_links(self, folder: Path) -> dict[str, str]:
        """One that leads nowhere was left by a repository that has moved."""
        return {
            name: target
            for name, target in _marked_links(folder).items()
            if target.startswith(tuple(f"{root}/skills/" for root in self._roots))
            or not os.path.exists(target)
        }

    def _links_in(self, root: Path) -> list[Path]:
        folders = {(root / name).resolve() for name in set(PROJECT_SKILLS.values())}
        inside = (folder for folder in folders if folder.is_relative_to(root))
        return [folder / name for folder in inside for name in _marked_links(folder)]

    def _exclude(self, checkout: Home) -> None:
        """Hide the links from `git status`. The worktrees of a repository share one file."""
        others = filter(None, (checkout_at(Path(root)) for root in self.checkouts))
        roots = [other.root for other in others if other.common_dir == checkout.common_dir]
        _write_excludes(
            checkout.common_dir / "info/exclude",
            {link.relative_to(root).as_posix() for root in roots for link in self._links_in(root)},
        )

    def _unlink_visible(self, root: Path, links: list[Path]) -> None:
        """A `!` line in the project's .gitignore outranks kb's, and the link would be committed."""
        paths = [str(link.relative_to(root)) for link in links]
        for path in git.git_list(root, "ls-files", "-z", "--others", "--exclude-standard", "--", *paths):
            if path in paths:
                (root / path).unlink()
                self.problems.append(
                    f"{root / path} is not linked, because .gitignore would have Git track it."
                )


def remove_links(folder: Path, root: Path) -> None:
    """For a knowledge repository that has gone, with its record of the links."""
    for name, target in _marked_links(folder).items():
        if target.startswith(f"{root}/skills/") or not os.path.exists(target):
            (folder / name).unlink()


def _marked_links(folder: Path) -> dict[str, str]:
    try:
        links = {entry.name: os.readlink(entry) for entry in os.scandir(folder) if entry.is_symlink()}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    return {name: target for name, target in links.items() if _MARK in target and "/skills/" in target}


def _write_excludes(file: Path, paths: Collection[str]) -> None:
    old = file.read_bytes() if file.exists() else b""
    before, _, rest = old.partition(_OPENING)
    _, closed, after = rest.partition(_CLOSING)
    escaped = ("".join(f"\\{c}" if c in "\\*?[ " else c for c in path) for path in sorted(paths))
    lines = b"".join(b"/" + os.fsencode(path) + b"\n" for path in escaped)
    # First in the file, whose last line may have no end.
    new = (_OPENING + lines + _CLOSING if lines else b"") + (before + after if closed else old)
    if new != old:
        file.parent.mkdir(exist_ok=True)
        files.write_atomically(file.resolve(), new, file.stat().st_mode & 0o777 if file.exists() else 0o644)
