"""Which notes a link means. A link is written on one side and counts on both."""

import os
from collections.abc import Iterator, Sequence
from posixpath import dirname
from typing import Literal, NamedTuple

from kb.base.layout import GLOBAL
from kb.base.place import Place
from kb.index.index import Index, Indexed
from kb.text.words import folded

Relation = Literal["link", "supersedes"]


class Links(NamedTuple):
    outgoing: list[Indexed]
    incoming: list[Indexed]
    broken: list[str]
    """As written."""
    targets: dict[str, Indexed]
    """The note that each outgoing link means, by the link as written."""


def name_key(written: str) -> str:
    """The same for a note's path and for each way to write a link to it."""
    return _path_key(written).rpartition("/")[2]


def _path_key(written: str) -> str:
    key = folded(written.replace("\\", "/").replace("_", " ")).replace(" ", "-")
    return key.removesuffix("/skill.md").removesuffix(".md").removeprefix("./").strip("/")


class Graph:
    """The links among the notes that apply at `place`, or among all notes."""

    def __init__(self, indexes: Sequence[Index], place: Place | None) -> None:
        self._indexes, self._place = indexes, place
        self._index_of = {index.home.root: index for index in indexes}
        self._named: dict[str, dict[tuple[str, str], list[Indexed]]] = {}

    def written_in(self, note: Indexed, relation: Relation) -> list[str]:
        rows = self._index_of[note.root].db.execute(
            "SELECT written FROM links WHERE source = ? AND relation = ? ORDER BY rowid", (note.id, relation)
        )
        return [written for (written,) in rows]

    def meant_by(self, source: Indexed, written: str) -> list[Indexed]:
        """The note at that path, else the nearest of that name; several where they are equally near."""
        key = _path_key(written)
        groups = self._groups(name_key(written))
        # A team cannot see anyone's own notes, so it cannot mean one.
        is_personal = self._index_of[source.root].team_projects is None
        for group in (("path", key), ("scope", source.scope), ("scope", GLOBAL), ("any", "")):
            nearness = {
                note: (
                    note.root == source.root,
                    dirname(note.path) == dirname(source.path),
                    written == note.name or f"/{note.path}".endswith((f"/{written}", f"/{written}.md")),
                )
                for note in groups.get(group, ())
                if note != source
                and (is_personal or note.root == source.root)
                and f"/{_path_key(note.path)}".endswith(f"/{key}")
            }
            if nearness:
                nearest = max(nearness.values())
                return [note for note, near in nearness.items() if near == nearest]
        return []

    def _groups(self, name: str) -> dict[tuple[str, str], list[Indexed]]:
        """The notes of one name, which every project may have used."""
        if name not in self._named:
            groups = self._named[name] = {}
            for index in self._indexes:
                for note in index.named(name, self._place):
                    for group in (("path", _path_key(note.path)), ("scope", note.scope), ("any", "")):
                        groups.setdefault(group, []).append(note)
        return self._named[name]

    def outgoing(self, note: Indexed, relation: Relation) -> Iterator[Indexed]:
        for written in self.written_in(note, relation):
            yield from self.meant_by(note, written)

    def incoming(self, note: Indexed, relation: Relation) -> Iterator[Indexed]:
        for index in self._indexes:
            where, values = index.applying(self._place)
            for source_id, written in index.db.execute(
                f"""SELECT id, written FROM links CROSS JOIN notes ON id = source
                    WHERE links.name_key = ? AND relation = ? AND {where}""",
                [name_key(note.path), relation, *values],
            ):
                if note in self.meant_by(source := index.by_id(source_id), written):
                    yield source

    def broken(self, note: Indexed, relation: Relation) -> list[str]:
        """Links that mean no note. One to a file that the repository has, such as a skill's own, is sound."""
        return [
            written
            for written in self.written_in(note, relation)
            if not self.meant_by(note, written)
            and not (
                relation == "link" and (name_key(written) == name_key(note.path) or _has_file(note, written))
            )
        ]

    def around(self, note: Indexed) -> Links:
        relations: tuple[Relation, ...] = ("link", "supersedes")
        return Links(
            list(dict.fromkeys(other for relation in relations for other in self.outgoing(note, relation))),
            list(dict.fromkeys(other for relation in relations for other in self.incoming(note, relation))),
            [written for relation in relations for written in self.broken(note, relation)],
            {
                written: meant[0]
                for relation in relations
                for written in self.written_in(note, relation)
                if (meant := self.meant_by(note, written))
            },
        )


def _has_file(note: Indexed, written: str) -> bool:
    inside = not written.startswith("/") and ".." not in written.split("/")
    return inside and os.path.lexists(note.root / written)
