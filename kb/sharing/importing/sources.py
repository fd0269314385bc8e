"""Reads the files of one import, and those that they include, each with its project and its limits."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from kb.base.display import with_line_feeds
from kb.base.errors import Invalid
from kb.base.place import Place
from kb.clients.instruction_files import included_path, includes_in
from kb.notes import front_matter
from kb.sharing.importing import limits
from kb.sharing.importing.locations import Location, Locator
from kb.sharing.importing.pieces import Piece, pieces_of, read_source
from kb.sharing.importing.search import INSTRUCTIONS, files_in
from kb.store import outbound


@dataclass(eq=False)
class Source:
    location: Location
    place: Place
    """Where its notes apply."""
    paths: tuple[str, ...] = ()
    is_private: bool = False
    pieces: list[Piece] = field(default_factory=list)
    included_by: "Source | None" = None
    """The named file whose includes led here. None for a file that is named itself."""
    lacks_includes: bool = False
    """A file that it includes, directly or not, is missing or cannot be read."""

    @property
    def file(self) -> Path:
        return self.location.file

    @property
    def named(self) -> "Source":
        return self.included_by or self


class Sources:
    def __init__(self, locator: Locator, knowledge_roots: Sequence[Path]) -> None:
        self._locator, self._knowledge_roots = locator, knowledge_roots
        self.read: dict[Path, Source] = {}
        """By where the file really is."""
        self.problems: list[str] = []
        self.skipped: list[str] = []

    def add(self, path: Path) -> None:
        files = list(files_in(path))
        if not files:
            self.problems.append(f"{shown(path)}: it holds no skill, instruction file, rule or memory.")
        for file in files:
            self._add_file(file, None)

    def _add_file(self, file: Path, including: Source | None) -> None:
        real = Path(os.path.realpath(file))
        if any(real.is_relative_to(root) for root in self._knowledge_roots):
            return  # Such as the link to a skill that kb holds.
        try:
            text = read_source(file)
            source = self._source(file, text, including)
            if known := self.read.get(real):
                if including is None:
                    known.included_by = None
                if not known.paths or (source.paths and set(source.paths) <= set(known.paths)):
                    return
                # It is reached in two ways, and holds wherever either does.
                both = tuple(dict.fromkeys((*known.paths, *source.paths))) if source.paths else ()
                source = replace(known, paths=both)
            else:
                source.pieces = pieces_of(file, text)
        except (Invalid, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else str(error)
            self.problems.append(f"{shown(file)}: {cause}.")
            if including:
                including.named.lacks_includes = True
            return
        self.read[real] = source
        if file.name.lower() != "skill.md":
            for name in dict.fromkeys(includes_in(with_line_feeds(text))):
                self._include(source, name)

    def _source(self, file: Path, text: str, including: Source | None) -> Source:
        location, document = self._locator.locate(file), front_matter.parse(text)
        is_private = outbound.is_private_file(file) or self._locator.is_personal(file)
        own = limits.globs_of(document, text, location.folder)
        if including is None:
            return Source(location, self._locator.place_for(location), own, is_private)
        paths = own or including.paths
        if file.name.lower() in INSTRUCTIONS:
            paths = including.paths if own else ()  # The root's holds everywhere, whoever includes it.
        return Source(
            location, including.place, paths, is_private or including.is_private, [], including.named
        )

    def _include(self, including: Source, name: str) -> None:
        file = included_path(including.file, name)
        if not os.path.isfile(file):
            file = included_path(including.file, name.rstrip(".,;:!?)"))
        is_markdown = file.name.lower().endswith((".md", ".mdc"))
        about = f"{shown(file)}, which {shown(including.file)} includes"
        if not os.path.isfile(file):
            if is_markdown:  # Otherwise it is a person's handle, or a package.
                self.skipped.append(f"{about}: there is no such file.")
                including.named.lacks_includes = True
        elif not is_markdown:
            self.skipped.append(f"{about}: it is not Markdown.")
        elif not file.resolve().is_relative_to(self._reach_of(including).resolve()):
            self.skipped.append(f"{about}: it is outside the project. Name it to import it.")
        else:
            self._add_file(file, including)

    def _reach_of(self, source: Source) -> Path:
        """A cloned project must not be able to pull in the person's other files."""
        owner = source.location.owner
        if owner and owner.checkout:
            return owner.checkout
        is_own = self._locator.is_personal(source.file) and source.file.is_relative_to(Path.home())
        return Path.home() if is_own else source.file.parent


def shown(path: Path) -> str:
    """As the person would type it."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
