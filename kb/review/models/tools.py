"""The only tools of steps mode. They read notes and collect proposals; none of them writes anything."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from pydantic import ValidationError

from kb.base.layout import FOLDERS
from kb.base.model_exchange import Call, Tool, compact, size
from kb.base.model_failure import cited
from kb.notes.links import links_in
from kb.notes.note import Note
from kb.review.checks.shortlist import MOST_CANDIDATES
from kb.review.models.brief import Brief, note_item
from kb.review.models.lesson_answers import File, Grounded, Guards, Lesson, Paths
from kb.review.proposal import Proposal
from kb.review.providers.json_answers import Shape, mistake, schema_of
from kb.review.review import Review

SEARCH_RESULTS = 6


class Query(Shape):
    query: str


class Reading(Shape):
    path: str


class Loading(Shape):
    name: str


class Memory(Grounded):
    path: str = ""
    kind: Literal["memory", "profile", "semantic"] = "memory"
    term: str = ""
    description: str = ""
    text: str
    keywords: tuple[str, ...] = ()
    strength: Literal["clear", "possible"] = "clear"
    conflicts: tuple[str, ...] = ()
    everywhere: bool = False
    depends_on: tuple[File, ...] = ()
    paths: Paths = ()
    guards: Guards = ()


class Deletion(Grounded):
    path: str


class Repeat(Deletion):
    guards: Guards = ()


class Link(Deletion):
    target: str


class SkillDeletion(Grounded):
    name: str


class Skill(SkillDeletion):
    description: str
    text: str
    keywords: tuple[str, ...] = ()
    everywhere: bool = False


class Refused(Exception):
    """Told to the model, which may try something else in its next step."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class ToolSession:
    """What one review in steps mode has read and proposed."""

    def __init__(self, review: Review, brief: Brief) -> None:
        self._review, self._runs, self._project = review, brief.runs, brief.runs[0].project
        self._partly_shown = set(brief.partly_shown)
        self._proposed: dict[str, Proposal] = {}
        self._room = 0

    @property
    def proposals(self) -> list[Proposal]:
        return list(self._proposed.values())

    def use(self, call: Call, room: int) -> str:
        """The call's result. A note that is longer than `room` bytes is not shown."""
        self._room = room
        action = ACTIONS.get(call.name)
        try:
            if action is None:
                raise Refused("unknown_tool", f"there is no tool {cited(call.name)}")
            try:
                arguments = action.arguments.model_validate_json(call.arguments or "{}")
            except ValidationError as error:
                raise Refused("malformed_proposal", mistake(error)) from None
            return action.perform(self, arguments)
        except Refused as refusal:
            if action is None or issubclass(action.arguments, Grounded):
                self._review.drop(refusal.reason, call.name, str(refusal))
            return f"Refused: {refusal}."

    def search(self, asked: Query) -> str:
        found = [
            note_item(n, whole=False)
            for n in self._review.notes.search(asked.query, self._project, SEARCH_RESULTS)
        ]
        while len(found) > 1 and size(compact(found)) > self._room:
            found.pop()
        return compact(found)

    def read_memory(self, asked: Reading) -> str:
        return self._shown(self._memory(asked.path))

    def load_skill(self, asked: Loading) -> str:
        return self._shown(self._skill(asked.name))

    def write_memory(self, given: Memory) -> str:
        if given.path:
            self._require_seen_whole(self._memory(given.path))
        return self._propose(action="update" if given.path else "create", **given.model_dump())

    def delete_memory(self, given: Deletion) -> str:
        return self._propose(action="delete", kind=self._memory(given.path).kind, **given.model_dump())

    def repeat(self, given: Repeat) -> str:
        proposal = Lesson(action="repeat", kind="memory", **given.model_dump())
        key = f"repeat {given.path} {[quote.run for quote in given.evidence]}"
        self._proposed[key] = proposal.as_proposal(self._runs, rank=len(self._proposed))
        return "Noted."

    def link(self, given: Link) -> str:
        note, target = self._memory(given.path), self._note(given.target)
        if note.path == target.path:
            raise Refused("invalid_path", "a note cannot link to itself")
        links = self._links(note)
        return self._relink(note, given, links if _names(target) & set(links) else (*links, target.name))

    def unlink(self, given: Link) -> str:
        note, target = self._memory(given.path), self._review.notes.read(given.target, self._project)
        # A link counts on both sides and is written on one. Its target may be gone.
        names = _names(target) if target else {given.target}
        if target and target.kind != "skill" and not names & set(self._links(note)):
            note, names = target, _names(note)
        if names & set(links_in(note.path, note.body)):
            raise Refused("invalid_path", f"that link is in the text of {note.path}; use write_memory")
        if not names & set(self._links(note)):
            raise Refused("invalid_path", "those notes are not linked")
        return self._relink(note, given, tuple(name for name in self._links(note) if name not in names))

    def create_skill(self, given: Skill) -> str:
        return self._propose(action="create", kind="skill", **given.model_dump())

    def update_skill(self, given: Skill) -> str:
        skill = self._learned_skill(given.name)
        self._require_seen_whole(skill)
        return self._propose(action="update", kind="skill", path=skill.path, **given.model_dump())

    def delete_skill(self, given: SkillDeletion) -> str:
        path = self._learned_skill(given.name).path
        return self._propose(action="delete", kind="skill", path=path, **given.model_dump())

    def _propose(self, name: str = "", links: tuple[str, ...] | None = None, **fields: Any) -> str:
        proposal = Lesson(**fields).as_proposal(self._runs, rank=len(self._proposed))
        key = proposal.path or name or proposal.text
        if earlier := self._proposed.get(key):
            # Two candidates for one file would make each other obsolete.
            links = earlier.links if links is None else links
            evidence = tuple(dict.fromkeys(proposal.evidence + earlier.evidence))
            proposal = replace(proposal, evidence=evidence, score=earlier.score)
        self._proposed[key] = replace(proposal, name=name, links=links)
        if sum(each.action != "repeat" for each in self._proposed.values()) >= MOST_CANDIDATES:
            return "Proposed. No more will be kept, so finish now."
        return "Proposed."

    def _relink(self, note: Note, given: Link, links: tuple[str, ...]) -> str:
        earlier = self._proposed.get(note.path)
        if earlier is None:
            unchanged = {"path": note.path, "kind": note.kind, "text": note.body}
            return self._propose(
                action="update", links=links, evidence=given.evidence, why=given.why, **unchanged
            )
        self._proposed[note.path] = replace(earlier, links=links)
        return "Proposed."

    def _links(self, note: Note) -> tuple[str, ...]:
        earlier = self._proposed.get(note.path)
        return earlier.links if earlier and earlier.links is not None else note.links

    def _shown(self, note: Note) -> str:
        links = [name for name in note.links[:20] if self._applies_here(name)]
        text = compact(note_item(note, whole=True) | {"links": links})
        if size(text) <= self._room:
            self._partly_shown.discard(note.path)
            return text
        self._partly_shown.add(note.path)
        return compact(note_item(note, whole=False) | {"locked": True, "too_long_to_show": True})

    def _applies_here(self, link: str) -> bool:
        """A note for everywhere may link to one of another project, whose name tells what it says."""
        found = self._review.notes.search(link, self._project, SEARCH_RESULTS)
        notes = (
            self._review.notes.read(path, self._project) for path in (link, *(each.path for each in found))
        )
        return any(note and link in _names(note) for note in notes)

    def _note(self, path: str) -> Note:
        if note := self._review.notes.read(path, self._project):
            return note
        raise Refused("invalid_path", f"this project has no note {cited(path)}")

    def _memory(self, path: str) -> Note:
        note = self._note(path)
        if note.kind == "skill":
            raise Refused("invalid_path", f"{note.path} is a skill, which has its own tools")
        return note

    def _skill(self, name: str) -> Note:
        folder = FOLDERS["skill"]
        return self._note(name if name.startswith(f"{folder}/") else f"{folder}/{name}/SKILL.md")

    def _learned_skill(self, name: str) -> Note:
        skill = self._skill(name)
        if skill.origin != "learned":
            raise Refused("protected_skill", f"the person wrote or imported {skill.path}")
        return skill

    def _require_seen_whole(self, note: Note) -> None:
        if note.path in self._partly_shown:
            raise Refused("note_not_read", f"{note.path} has not been read whole")


def _names(note: Note) -> set[str]:
    return {note.name, note.path, note.path.removesuffix(".md")}


class Action(NamedTuple):
    description: str
    arguments: type[Shape]
    perform: Callable[[ToolSession, Any], str]


ACTIONS = {
    "search_memories": Action("Find notes of every kind by keywords.", Query, ToolSession.search),
    "read_memory": Action("Read a note that is not a skill.", Reading, ToolSession.read_memory),
    "write_memory": Action("Add a note or, with `path`, rewrite one.", Memory, ToolSession.write_memory),
    "delete_memory": Action("Remove a note that is wrong.", Deletion, ToolSession.delete_memory),
    "note_repeat": Action(
        "The person said again what a note or candidate (`path`) says.", Repeat, ToolSession.repeat
    ),
    "link_memories": Action(
        "Link the note at `path` to the note at the path `target`.", Link, ToolSession.link
    ),
    "unlink_memories": Action("Remove such a link.", Link, ToolSession.unlink),
    "load_skill": Action("Read a skill, by name or path.", Loading, ToolSession.load_skill),
    "create_skill": Action("Add a skill.", Skill, ToolSession.create_skill),
    "update_skill": Action("Rewrite a learned skill.", Skill, ToolSession.update_skill),
    "delete_skill": Action("Remove a learned skill that is wrong.", SkillDeletion, ToolSession.delete_skill),
}


def tools() -> tuple[Tool, ...]:
    return tuple(
        Tool(name, a.description, schema_of(a.arguments, strict=False)) for name, a in ACTIONS.items()
    )
