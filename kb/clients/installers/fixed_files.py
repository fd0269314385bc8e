"""A file that kb adds whole and can do without. One that the person wrote or edited is left as it is."""

from dataclasses import dataclass
from pathlib import Path

from kb.base.display import with_line_feeds
from kb.clients.installers.edits import Before


@dataclass(frozen=True)
class FixedFile:
    file: Path
    text: str
    summary: str

    def added(self, text: str | None, before: Before) -> str:
        return self.text if text is None else text

    def removed(self, text: str | None, before: Before) -> str | None:
        as_saved = with_line_feeds(text or "").removeprefix("\ufeff")
        return None if as_saved.strip() == self.text.strip() else text
