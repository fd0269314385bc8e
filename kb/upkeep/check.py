"""`kb check`: every problem of the notes in a work tree."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from kb.base import project_names
from kb.base.layout import FOLDERS, GLOBAL, KINDS
from kb.base.place import Place
from kb.index.index import Index
from kb.index.links import Graph, Relation
from kb.index.refresh import consult
from kb.index.withheld import Withheld, withheld_in
from kb.notes import paths
from kb.notes.files import load_note
from kb.notes.front_matter import line_at
from kb.notes.note import Note, Problem
from kb.notes.scan import scan
from kb.notes.slips import slips_in, unread_files
from kb.notes.staleness import Catalog
from kb.store.projects.registry import Projects
from kb.store.repository import Repository
from kb.text.words import folded
from kb.upkeep.crowding import crowded_notes

# For each cause, the key whose line is reported, and the next step.
_ADVICE = {
    "off_main": ("", "Merge it, or switch to main."),
    "expired": ("expires", "Change the date, or remove the note."),
    "stale": ("depends_on", "Bring the note up to date, or remove it."),
    "superseded": ("", "It can be removed."),
    "conflict": ("term|supersedes", "Let exactly one of them name the other under `supersedes`."),
    "duplicate": ("", "It can be removed."),
}
_FOLDER_MEANT = {name: folder for kind, folder in FOLDERS.items() for name in (kind, f"{kind}s")}


def check_repository(repository: Repository, here: Place | None, catalog: Catalog | None) -> list[Problem]:
    """What is wrong in each file and between notes, and each note that is withheld."""

    def between_notes(indexes: list[Index]) -> list[Problem]:
        # A team's CI checks a branch, and must hear of a conflict before it is merged.
        indexes[0].any_branch = True
        withheld = withheld_in(indexes, repository, here, catalog)
        return [
            *_link_problems(indexes),
            *(
                Problem(
                    paths.name_in(repository.root, each.note.root, each.note.path), 1, each.message, "warning"
                )
                for each in crowded_notes(indexes, repository.projects, here, catalog)
            ),
            *(
                Problem(path, _line_of("scope", load_note(repository.root, path)), message, "warning")
                for path, message in _unmatched_scopes(indexes, repository.projects, here)
            ),
            *(
                _withheld_problem(each, repository.root)
                for each in withheld
                if each.cause != "unreadable" or each.root != repository.root
            ),
        ]

    return _in_order(check_notes(repository.root) + consult(repository.home, between_notes))


def check_notes(root: Path) -> list[Problem]:
    """What can be told from the files alone, in any folder."""
    problems: list[Problem] = []
    spelled: dict[str, str] = {}
    for path in sorted(scan(root)):
        note = load_note(root, path)
        problems += [*note.problems, *slips_in(note)]
        if (twin := spelled.setdefault(folded(path), path)) != path:
            message = f"only letter case tells it from {twin}, so macOS cannot check both out. Rename one."
            problems.append(Problem(path, 1, message, "warning"))
    for stray in sorted(root.glob("skills/*.md")):
        message = f"it is not read. A skill is a folder: move it to skills/{stray.stem}/{paths.SKILL_FILE}."
        if stray.name.lower() != "readme.md":
            problems.append(Problem(f"skills/{stray.name}", 1, message, "warning"))
    return _in_order([*problems, *_misnamed_folders(root), *unread_files(root)])


def _misnamed_folders(root: Path) -> Iterator[Problem]:
    """Git keeps no empty folder, so people make these by hand."""
    for folder in root.iterdir():
        name = folder.name.lower()
        meant = name if name in KINDS else _FOLDER_MEANT.get(name)
        # Where letter case makes no difference, `Memories` is the right folder.
        if meant and folder.is_dir() and not ((root / meant).exists() and folder.samefile(root / meant)):
            for file in sorted(folder.rglob("*.md")):
                message = f"it is not read. Move it from {folder.name}/ to {meant}/."
                yield Problem(file.relative_to(root).as_posix(), 1, message, "warning")


def _link_problems(indexes: Sequence[Index]) -> Iterator[Problem]:
    graph = Graph(indexes, None)
    relations: tuple[Relation, ...] = ("link", "supersedes")
    for note in indexes[0].with_links():
        found = [
            (written, f"there is no readable note `{written}`. Mend or remove the link.")
            for relation in relations
            for written in graph.broken(note, relation)
            # A Markdown link in an imported note leads into the project that it came from.
            if not (note.origin == "imported" and relation == "link" and "/" in written)
        ]
        for written in graph.written_in(note, "supersedes"):
            if len(meant := graph.meant_by(note, written)) > 1:
                both = " and ".join(other.path for other in meant[:2])
                found.append((written, f"`{written}` names both {both}. Write the path of the one you mean."))
        text = load_note(note.root, note.path).text if found else ""
        for number, (written, message) in enumerate(found):
            # Finding a line reads the text again, which a note of nothing but broken links would make slow.
            at = text.find(written.rpartition("/")[2]) if number < 100 else 0
            yield Problem(note.path, line_at(text, max(at, 0)), message, "warning")


def _unmatched_scopes(
    indexes: Sequence[Index], projects: Projects, here: Place | None
) -> Iterator[tuple[str, str]]:
    """Each note whose scope is no project's, with the cause.

    A whole name may be of a project on another machine. It is reported once, and only if a person wrote it.
    """
    known = [*projects.known(), *(link.project for link in projects.lineage.links())]
    names = {name for project in known for name in projects.names(project)} | {*(here.names if here else ())}
    short_names = projects.short_names()
    unmatched: dict[str, dict[str, str]] = {}
    for note in indexes[0].select(None, order="path"):
        is_in_subfolder = not note.scope_is_stated and any(
            note.scope.startswith(f"{name}/") for name in names
        )
        if note.scope != GLOBAL and note.scope not in names and not is_in_subfolder:
            unmatched.setdefault(note.scope, {})[note.path] = note.origin
    for scope, origins in unmatched.items():
        is_whole = project_names.is_project_folder(scope)
        if is_whole and (not known or project_names.is_made_up(scope) or "learned" in origins.values()):
            continue
        near = " or ".join(f"`{each}`" for each in short_names.nearest(scope, 0.9 if is_whole else 0.6))
        advice = (
            f"Did you mean {near}?" if near else "Write `global`, or the `project` of `kb status --json`."
        )
        for path in list(origins)[: 1 if is_whole else None]:
            yield (
                path,
                f"the scope `{scope}` matches no project on this machine, so no agent here gets it. {advice}",
            )


def _withheld_problem(withheld: Withheld, own_root: Path) -> Problem:
    """Only a conflict is an error: the rest is a note's normal end, or holds on this machine alone."""
    keys, advice = _ADVICE.get(withheld.cause, ("", ""))
    is_own = withheld.root == own_root
    return Problem(
        withheld.path if is_own else f"{withheld.root}/{withheld.path}",
        _line_of(keys, load_note(withheld.root, withheld.path)) if keys else 1,
        f"withheld: {withheld.reason.rstrip('.')}. {advice}".rstrip(),
        "error" if withheld.cause == "conflict" and is_own else "warning",
    )


def _line_of(keys: str, note: Note) -> int:
    found = re.search(rf"(?im)^[ \t]*+(?:{keys})[ \t]*:", note.text)
    return line_at(note.text, found.start()) if found else 1


def _in_order(problems: list[Problem]) -> list[Problem]:
    return sorted(problems, key=lambda problem: (problem.path, problem.line))
