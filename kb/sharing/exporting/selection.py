"""Which of a project's notes an export takes."""

from dataclasses import dataclass, field
from pathlib import Path

from kb.base.display import with_line_feeds
from kb.base.layout import GLOBAL
from kb.base.place import Place
from kb.clients.project_formats import ROOT_FILES, RULE_FORMATS, SKILL_FOLDERS
from kb.hook.recall.context import active_notes
from kb.index.refresh import consult
from kb.notes.files import load_note
from kb.notes.note import Note
from kb.notes.staleness import Catalog
from kb.sharing.exporting.project_files import ProjectFiles
from kb.sharing.exports import is_exported, without_block
from kb.sharing.importing.privacy import is_private
from kb.store.outbound import is_private_file
from kb.store.repository import Repository
from kb.text.comparison import canonical_sentences

_IMPORTABLE = (
    *(f":(glob)**/{name}" for name in (*ROOT_FILES, ".cursorrules")),
    *(f":(glob)**/{rules.folder}/**" for rules in RULE_FORMATS),
)


@dataclass
class Selection:
    notes: list[tuple[Path, Note]] = field(default_factory=list)
    """Each with its repository's folder. The team's come first."""
    private: list[Note] = field(default_factory=list)
    present: list[Note] = field(default_factory=list)
    """The project's own files have these, or had them first."""


def select(repository: Repository, place: Place, catalog: Catalog | None, files: ProjectFiles) -> Selection:
    """Profile and global notes stay out, since the files are shared, and so do withheld ones."""
    active = consult(repository.home, lambda indexes: active_notes(indexes, place, catalog))
    own = [each for each in active if each.scope != GLOBAL and each.kind != "profile"]
    own.sort(key=lambda each: (each.root == repository.root, each.path))
    loaded = [(each.root, load_note(each.root, each.path)) for each in own]
    always_loaded = _sentences_in(files, files.shared(*ROOT_FILES)) if loaded else set()
    # An import that did not record its source could have been from any of the project's rules.
    lacks_source = any(note.source_digest and not note.source for _, note in loaded)
    anywhere = _sentences_in(files, files.shared(*_IMPORTABLE)) if lacks_source else set()
    selection = Selection()
    for root, note in loaded:
        if note.errors:
            continue  # It was saved just now.
        if is_private(note, place.checkout):
            selection.private.append(note)
        elif _is_present(note, files, always_loaded | anywhere if note.source_digest else always_loaded):
            selection.present.append(note)
        else:
            selection.notes.append((root, note))
    return selection


def _is_present(note: Note, files: ProjectFiles, held: set[str]) -> bool:
    source = note.source.partition("#")[0]
    # Teammates do not get a private file, so a note from one that was let through is new to them.
    if (
        source
        and files.is_inside(source)
        and (file := files.root / source).exists()
        and not is_private_file(file)
    ):
        return True
    if note.kind == "skill":
        copies = (files.text(f"{folder}/{note.name}/SKILL.md") for folder in SKILL_FOLDERS)
        return any(text and not is_exported(text) for text in copies)
    sentences = canonical_sentences(note.body or note.description)
    return bool(sentences) and held.issuperset(sentences)


def _sentences_in(files: ProjectFiles, names: list[str]) -> set[str]:
    texts = (with_line_feeds((files.content(name) or b"").decode(errors="replace")) for name in names)
    return {
        sentence
        for text in texts
        if not is_exported(text)
        for sentence in canonical_sentences(without_block(text))
    }
