"""What an agent may read: the notes that apply in its project and are not withheld, and their skills' files."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from kb.base.display import one_line
from kb.base.errors import KbError, NotFound
from kb.base.layout import Home
from kb.base.place import Place
from kb.base.secrets import find_secrets
from kb.hook.recall import phrases
from kb.hook.recall.whereabouts import Whereabouts
from kb.index.index import Index, Indexed
from kb.index.links import name_key
from kb.index.refresh import consult
from kb.index.search import matching
from kb.index.verdicts import Judge
from kb.notes.note import MAX_BYTES
from kb.notes.paths import name_in
from kb.notes.scan import files_below
from kb.notes.staleness import Catalog
from kb.store.local.usage import record_given

T = TypeVar("T")
PAGE = 24_000
"""Characters. Clients cut a longer result short, or refuse it."""
_MOST_LISTED = 100


class Reader:
    def __init__(self, home: Home, place: Place, catalog: Catalog | None, session: str) -> None:
        self._home, self._place, self._catalog, self._session = home, place, catalog, session

    def search(self, query: str, limit: int) -> str:
        def lines(indexes: list[Index], judge: Judge) -> list[str]:
            # A query that names a file finds the notes that hold there.
            named = Whereabouts(self._place.checkout, prompt=query)
            limited = (note for index in indexes for note in index.limited_to(self._place, named.is_within))
            found: Iterator[Indexed] = (
                chain(limited, matching(self._home, query, self._place, self._catalog, limit))
                if query.strip()
                else (note for index in indexes for note in index.select(self._place, order="modified DESC"))
            )
            given = dict.fromkeys(islice((note for note in found if not judge.verdict(note)), 2 * limit))
            return [phrases.index_line(judge.name(note), note) for note in islice(given, limit)]

        return "".join(self._ask(lines)) or "No note matches."

    def read(self, name: str, offset: int) -> str:
        note, text = self._ask(lambda indexes, judge: self._note(indexes, judge, name, skills_only=False))
        return self._given(note, text + _file_list(note), offset)

    def skill(self, name: str, file: str, offset: int) -> str:
        note, text = self._ask(lambda indexes, judge: self._note(indexes, judge, name, skills_only=True))
        if file.lower() in ("", "skill.md"):
            return self._given(note, text + _file_list(note), offset)
        return self._given(note, _file_text(note, file.removeprefix("./")), offset)

    def _ask(self, question: Callable[[list[Index], Judge], T]) -> T:
        return consult(
            self._home, lambda indexes: question(indexes, Judge(indexes, self._place, self._catalog))
        )

    def _note(self, indexes: list[Index], judge: Judge, name: str, skills_only: bool) -> tuple[Indexed, str]:
        """The name is only ever looked up in the index, so it cannot lead to any other file."""
        named = [
            note
            for index in indexes
            for note in index.named(name_key(name), self._place)
            if note.kind == "skill" or not skills_only
        ]
        found = [note for note in named if name in (judge.name(note), str(note.root / note.path))] or [
            note
            for note in named
            if "/" not in name
            or f"/{note.path}".endswith(tuple(f"/{name}{end}" for end in ("", ".md", "/SKILL.md")))
        ]
        if not found:
            thing = "skill" if skills_only else "note"
            raise NotFound(f"This project has no {thing} {one_line(name, 200)!r}. Use `search` to find one.")
        verdicts = {note: judge.verdict(note) for note in found}
        given = [note for note, verdict in verdicts.items() if not verdict or verdict.cause == "duplicate"]
        if not given:
            reason = next(verdict.reason for verdict in verdicts.values() if verdict)
            raise KbError(f"{judge.name(found[0])} is withheld: {reason}. Do not rely on it.")
        if len(given) > 1:
            raise KbError(f"That could be {' or '.join(map(judge.name, given[:5]))}. Give the whole path.")
        note = given[0]
        links = judge.graph.around(note)
        linked = [each for each in dict.fromkeys(links.outgoing + links.incoming) if not judge.verdict(each)]
        lines = "".join(phrases.index_line(judge.name(each), each) for each in linked[:_MOST_LISTED])
        text = phrases.in_full(judge.name(note), note)
        if lines:
            text += f"\nLinked notes:\n{lines}"
        return note, text

    def _given(self, note: Indexed, text: str, offset: int) -> str:
        with suppress(OSError):
            name = name_in(self._home.root, note.root, note.path)
            record_given(self._home.state_dir, [name], self._session, self._place.project)
        end = offset + PAGE
        if end < len(text):
            return f"{text[offset:end]}\n[There is more. Call again with offset={end}.]"
        return text[offset:]


def _files_of(skill: Indexed) -> dict[str, Path]:
    """Neither hidden files, nor links that lead anywhere but to another of these."""
    folder = (skill.root / skill.path).parent
    files = {os.path.relpath(entry.path, folder): Path(entry.path) for entry in files_below(str(folder))}
    shown = {name: file for name, file in sorted(files.items()) if "/." not in f"/{name}"}
    plain = {file.resolve() for file in shown.values() if not file.is_symlink() and file.is_file()}
    return {
        name: file
        for name, file in shown.items()
        if name.lower() != "skill.md" and Path(os.path.realpath(file)) in plain
    }


def _file_list(note: Indexed) -> str:
    if note.kind != "skill" or not (names := list(_files_of(note))):
        return ""
    listed = "".join(f"- {name}\n" for name in names[:_MOST_LISTED])
    if len(names) > _MOST_LISTED:
        listed += "- and more\n"
    folder = (note.root / note.path).parent
    return phrases.harmless(f"\nIts other files, in {folder}; `load_skill` reads one as `file`:\n{listed}")


def _file_text(skill: Indexed, name: str) -> str:
    file = _files_of(skill).get(name)
    if file is None:
        raise NotFound(
            f"The skill {skill.name} has no file {one_line(name, 200)!r}. Load it to see its files."
        )
    with file.open("rb") as opened:
        content = opened.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES or b"\0" in content:
        raise KbError(f"{file} is over 1 MB, or is not UTF-8 text. Use it where it is.")
    text = content.decode("utf-8-sig", errors="replace")
    if find_secrets(text):
        raise KbError(
            f"{name} is withheld, because it seems to hold a secret. Ask the user to run `kb check`."
        )
    return phrases.harmless(text.replace("\r\n", "\n"))
