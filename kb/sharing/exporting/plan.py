"""Decides where each note goes, so that each client which the project uses loads it once."""

import os
from collections.abc import Sequence
from pathlib import Path

from kb.base.display import with_line_feeds
from kb.base.errors import KbError
from kb.base.git import git_list
from kb.clients import instruction_files
from kb.clients.client import SHARED_SKILLS
from kb.clients.project_formats import (
    FALLBACK_FILE,
    FORMATS,
    RULE_FORMATS,
    SHARED_FILE,
    SKILL_FOLDERS,
    ProjectFormat,
    RuleFormat,
)
from kb.notes import paths
from kb.notes.note import Note, errors_in
from kb.sharing import exports
from kb.sharing.exporting import wording
from kb.sharing.exporting.authorship import Authorship
from kb.sharing.exporting.project_files import ProjectFiles
from kb.sharing.exporting.selection import Selection
from kb.sharing.exports import UNMARKED, WAY_IN, Entry, Mark
from kb.text.comparison import canonical

_SEE_FALLBACK = (
    f"The project's other instructions are in `{FALLBACK_FILE}`. Read it, unless you were given it."
)


class Plan:
    """The edits collect in `files`."""

    def __init__(self, files: ProjectFiles, selection: Selection, authorship: Authorship) -> None:
        self.files, self._selection, self._authorship = files, selection, authorship
        self.marks: dict[Mark, str] = {}
        """Of the notes that the files will have, with their paths."""
        self.left_out: dict[str, str] = {}
        self.kept = 0
        """Entries that others exported."""
        self._whole_files: set[str] = set()

    def into_one_file(self, name: str) -> None:
        others = self._others_in(name)
        entries = [Entry(mark, wording.lesson(note)) for mark, _, note in self._due(others)]
        ways = [entry for entry in self._entries_in(name) if entry.mark == WAY_IN]
        self._fill(name, [*ways, *others, *entries])

    def into_project(self) -> None:
        used = [each for each in FORMATS if self.files.shared(*each.signs)]
        rules = [
            each.rules for each in used if each.rules and self.files.can_share(f"{each.rules.folder}/kb-.md")
        ]
        rules = [
            each.rules for each in used if each.rules and each.rules in rules and each.also_loads not in rules
        ]
        folders = [
            folder
            for folder in dict.fromkeys([SHARED_SKILLS, *(each.skills for each in used)])
            if self.files.can_share(f"{folder}/kb-/SKILL.md")
        ]
        lessons = self._others_in(SHARED_FILE)
        for mark, root, note in self._due(lessons):
            if note.kind == "skill" and folders:
                text = self._add_skill(mark, root, note, folders)
            elif note.paths and rules:
                text = self._add_rules(mark, note, rules)
            else:
                text = wording.lesson(note)
            if text:
                lessons.append(Entry(mark, text))
        self._remove_outdated_files()
        # A new shared file would hide the other from the clients that fall back on it.
        hides_fallback = lessons and self._own_lines(FALLBACK_FILE) and not self._own_lines(SHARED_FILE)
        self._fill(SHARED_FILE, [Entry(WAY_IN, _SEE_FALLBACK), *lessons] if hides_fallback else lessons)
        for client in used:
            self._lead_in(client, lessons)

    def _due(self, others: Sequence[Entry]) -> list[tuple[Mark, Path, Note]]:
        """The notes, less those that another entry says already or has a newer version of."""
        said = {canonical(entry.text) for entry in others}
        newer, due = {entry.mark.note for entry in others}, []
        for root, note in self._selection.notes:
            mark, text = self._authorship.mark_for(root, note), canonical(wording.lesson(note))
            if text in said:
                continue
            if mark.note in newer:
                self.left_out[note.path] = (
                    "the export has a version that this machine lacks; `kb sync` brings it"
                )
                continue
            said.add(text)
            self.marks[mark] = note.path
            due.append((mark, root, note))
        self.kept = len(others)
        return due

    # Blocks

    def _entries_in(self, name: str) -> list[Entry]:
        self.files.real_name(name)
        text, file = self.files.text(name), self.files.root / name
        if "\0" in text:
            raise KbError(
                f"{file} is not UTF-8 text (it may be UTF-16). Nothing was written. Save it as UTF-8."
            )
        return exports.entries_in(str(file), text)

    def _others_in(self, name: str) -> list[Entry]:
        entries, selection = self._entries_in(name), self._selection
        ours = self._authorship.ours_among(entry.mark for entry in entries)
        notes = [*(note for _, note in selection.notes), *selection.private, *selection.present]
        others = (
            Entry(mark, self._authorship.others_part(text, notes) if mark == UNMARKED else text)
            for mark, text in entries
            if mark not in ours and mark != WAY_IN
        )
        return [entry for entry in others if entry.text]

    def _fill(self, name: str, entries: list[Entry]) -> None:
        """An entry keeps its mark while its text stays, so that a change to a note's keys outdates nothing."""
        old = {(entry.mark.note, entry.text): entry for entry in self._entries_in(name)}
        entries = list(dict.fromkeys(old.get((entry.mark.note, entry.text), entry) for entry in entries))
        if text := exports.with_entries(name, self.files.text(name), entries):
            self.files.put(name, text)

    def _lead_in(self, client: ProjectFormat, lessons: list[Entry]) -> None:
        """For a client that loads a file of its own in place of the shared one."""
        files = self.files
        existing = [name for name in client.own_files if files.shared(name)]
        if not existing and not (client.needs_own_file and files.can_share(client.own_files[0])):
            return
        name = (existing or client.own_files)[0]
        if not files.is_inside(name) or files.real_name(name) == files.real_name(SHARED_FILE):
            return
        held = {entry.mark.note for entry in lessons} - {UNMARKED.note}
        blocks = {
            name: [
                entry
                for entry in self._others_in(name)
                if entry.mark.note not in held and entry not in lessons
            ]
        }
        including = name
        if client.include_from and files.can_share(client.include_from):
            including = client.include_from
            blocks[including] = []
        shared = self._own_lines(SHARED_FILE)
        is_set_to_load = client.settings and SHARED_FILE in files.text(client.settings)
        if lessons and not (is_set_to_load or any(map(self._includes_shared_file, existing))):
            if 2 * len(shared & self._own_lines(name)) > len(shared):
                # It is kept as a copy of the shared file, so including that would say everything twice.
                blocks[name] += lessons
            else:
                way = os.path.relpath(SHARED_FILE, os.path.dirname(including) or ".")
                blocks[including].append(Entry(WAY_IN, client.include.format(way)))
        for each, entries in blocks.items():
            self._fill(each, entries)

    def _own_text(self, name: str) -> str:
        return exports.without_block(with_line_feeds(self.files.text(name)).removeprefix("\ufeff"))

    def _own_lines(self, name: str) -> set[str]:
        return {line.strip() for line in self._own_text(name).splitlines() if not line.startswith("#")} - {""}

    def _includes_shared_file(self, name: str) -> bool:
        root = self.files.root
        own = instruction_files.InstructionFile(root / name, self._own_text(name))
        # The shared file may not be there yet, so it is looked for among the names, and not among the files.
        return any(
            os.path.realpath(instruction_files.included_path(file.path, included))
            == os.path.realpath(root / SHARED_FILE)
            for file in instruction_files.with_includes([own], root)
            for included in instruction_files.includes_in(file.text)
        )

    # Whole files

    def _add_rules(self, mark: Mark, note: Note, formats: Sequence[RuleFormat]) -> str:
        """Returns the line for the shared file, for the clients that have no such rules."""
        stem = f"kb-{paths.slug(note.name, ascii_only=True)[:40].rstrip('-')}-{mark.note[2:6]}"
        names = [f"{rules.folder}/{stem}{rules.suffix}" for rules in formats]
        for name, rules in zip(names, formats, strict=True):
            self._put_whole(name, wording.rule(note, rules.header(wording.client_globs(note.paths))), mark)
        return wording.pointer_to_rule(note, names[0])

    def _add_skill(self, mark: Mark, root: Path, note: Note, folders: Sequence[str]) -> str:
        """Returns a line for the shared file, unless every client finds the skill by itself."""
        source = (root / note.path).parent
        listed = git_list(source, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        beside = {
            name: (source / name).read_bytes()
            for name in listed
            if name != "SKILL.md" and (source / name).is_file() and not (source / name).is_symlink()
        }
        within = os.path.dirname(note.path)
        if errors := [
            error for name, content in beside.items() for error in errors_in(f"{within}/{name}", content)
        ]:
            self._leave_out(mark, str(errors[0]).rstrip("."))
            return ""
        copies = [f"{folder}/{note.name}" for folder in folders]
        if any(self._is_anothers(f"{copy}/SKILL.md") for copy in copies):
            self._leave_out(mark, "a teammate exported a skill of that name, or a newer version of it")
            return ""
        for copy in copies:
            # First, since its mark is what makes the folder ours.
            self._put_whole(f"{copy}/SKILL.md", wording.skill(note), mark)
            for name, content in beside.items():
                self.files.put(f"{copy}/{name}", content, os.access(source / name, os.X_OK))
            for name in sorted(self._authorship.files_ever_in(note.name) - {"SKILL.md", *beside}):
                self.files.put(f"{copy}/{name}", None)
        return "" if folders == SKILL_FOLDERS else wording.pointer_to_skill(note, f"{copies[0]}/SKILL.md")

    def _leave_out(self, mark: Mark, cause: str) -> None:
        self.left_out[self.marks.pop(mark)] = cause

    def _put_whole(self, name: str, text: str, mark: Mark) -> None:
        name, text = self.files.real_name(name), exports.as_whole_file(text, mark)
        is_taken = name in self._whole_files or self._is_anothers(name)
        self._whole_files.add(name)
        if not is_taken and not exports.say_the_same(self.files.text(name), text):
            self.files.put(name, text)

    def _is_anothers(self, name: str) -> bool:
        return self.files.content(name) is not None and not self._is_ours(name)

    def _is_ours(self, name: str) -> bool:
        mark = exports.mark_of_file(self.files.text(name))
        return bool(mark and self._authorship.ours_among([mark]))

    def _remove_outdated_files(self) -> None:
        for name in exported_whole_files(self.files):
            if name not in self._whole_files and self._is_ours(name):
                folder, _, file = name.rpartition("/")
                beside = (
                    self._authorship.files_ever_in(os.path.basename(folder)) if file == "SKILL.md" else set()
                )
                for each in [*sorted(beside - {file}), file]:
                    self.files.put(f"{folder}/{each}", None)


def exported_whole_files(files: ProjectFiles) -> list[str]:
    """The rules and skills that anyone has exported to the project."""
    patterns = [
        *(f"{each.folder}/kb-*" for each in RULE_FORMATS),
        *(f"{each}/*/SKILL.md" for each in SKILL_FOLDERS),
    ]
    names = (str(path.relative_to(files.root)) for pattern in patterns for path in files.root.glob(pattern))
    found = {files.real_name(name) for name in names if files.is_inside(name)}
    return sorted(name for name in found if exports.is_exported(files.text(name)))
