"""What a reviewer hands to the checks. Nothing in it is trusted yet."""

from dataclasses import dataclass
from typing import Literal

from kb.base.dependency import Dependency
from kb.base.guard import Guard
from kb.base.layout import Kind
from kb.candidates.evidence import Evidence


@dataclass(frozen=True, slots=True)
class Proposal:
    kind: Kind
    text: str
    """The note's Markdown body. kb writes the front matter itself."""
    why: str
    evidence: tuple[Evidence, ...]
    """The first entry's run becomes the author, and gives the project."""
    action: Literal["create", "update", "delete", "repeat"] = "create"
    path: str = ""
    """The note to update or delete, or the note or candidate that was repeated. kb names a new note."""
    strength: Literal["clear", "possible"] = "clear"
    """A possible lesson stays out of the queue until it comes up in a second session."""
    conflicts: tuple[str, ...] = ()
    """The notes that it contradicts."""
    name: str = ""
    """A few words for a new file's name; otherwise they come from the description."""
    description: str = ""
    """One line; otherwise the start of the text."""
    everywhere: bool = False
    """It is about the person, or is said to hold in every project."""
    keywords: tuple[str, ...] = ()
    term: str = ""
    links: tuple[str, ...] | None = None
    """None leaves an updated note's links as they are."""
    depends_on: tuple[Dependency, ...] = ()
    paths: tuple[str, ...] = ()
    """Globs, for a lesson that holds in part of the project only."""
    guards: tuple[Guard, ...] = ()
    """Calls that break it. With a repeat, they are offered for the note that was repeated."""
    score: float = 0.5
    """From 0 to 1; a review keeps the highest."""
