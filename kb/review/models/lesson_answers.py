"""The lessons that a model may answer with, and how each becomes a proposal. The checks come later."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, model_validator

from kb.base.dependency import Dependency
from kb.base.guard import Guard
from kb.base.layout import Kind
from kb.candidates.evidence import Evidence
from kb.notes.key_readers import dependency_from
from kb.review.proposal import Proposal
from kb.review.providers.json_answers import Shape
from kb.runs.run import Run

MOST_KEYWORDS = 5


class Quote(Shape):
    run: str
    quote: str


class File(Shape):
    path: str
    contains: str = ""


class StoppedCall(Shape):
    command: str = ""
    path: str = ""
    contains: str = ""


def _as_list(given: object) -> list[object]:
    return list(given) if isinstance(given, list | tuple) else [given]


def _globs(given: object) -> list[str]:
    return [each for each in _as_list(given) if isinstance(each, str)]


def _stopped_calls(given: object) -> list[object]:
    """A guard of another shape must not cost the lesson, nor lose a key and so stop more than was meant."""
    return [
        each
        for each in _as_list(given)
        if isinstance(each, dict)
        and all(
            value is None or (key in Guard._fields and isinstance(value, str)) for key, value in each.items()
        )
    ]


Paths = Annotated[tuple[str, ...], BeforeValidator(_globs)]
Guards = Annotated[tuple[StoppedCall, ...], BeforeValidator(_stopped_calls)]


class Grounded(Shape):
    # First, so that a model copies its evidence before it words the lesson.
    evidence: list[Quote]
    why: str = ""

    @model_validator(mode="before")
    @classmethod
    def _one_quote_needs_no_list(cls, given: object) -> object:
        if isinstance(given, dict) and "evidence" not in given and {"run", "quote"} <= given.keys():
            return given | {"evidence": [given]}
        return given


class Lesson(Grounded):
    action: Literal["create", "update", "delete", "repeat"] = "create"
    path: str = ""
    kind: Kind
    term: str = ""
    text: str = ""
    strength: Literal["clear", "possible"] = "clear"
    conflicts: tuple[str, ...] = ()
    description: str = ""
    keywords: tuple[str, ...] = ()
    everywhere: bool = False
    depends_on: tuple[File, ...] = ()
    paths: Paths = ()
    guards: Guards = ()

    @model_validator(mode="before")
    @classmethod
    def _no_text_needs_no_kind(cls, given: object) -> object:
        if isinstance(given, dict) and given.get("action") in ("repeat", "delete"):
            return given | {
                "kind": given.get("kind") or "memory",
                "strength": given.get("strength") or "clear",
            }
        return given

    def as_proposal(self, runs: Sequence[Run], rank: int) -> Proposal:
        cited_runs = [run for run in runs if any(run.id == quote.run for quote in self.evidence)]
        # A small model may call a new lesson an update, or put a short one in the description alone.
        action = "create" if self.action == "update" and not self.path else self.action
        text = self.text or (self.description if action == "create" else "")
        return Proposal(
            kind=self.kind,
            text=text,
            why=self.why,
            evidence=tuple(Evidence(quote.run, quote.quote) for quote in self.evidence),
            action=action,
            path="" if action == "create" else self.path,
            strength=self.strength,
            conflicts=self.conflicts,
            # Agents read a description too. Only a skill needs one that its text does not give.
            description=self.description if self.kind == "skill" else "",
            everywhere=self.everywhere,
            keywords=keywords(self.keywords),
            term=self.term if self.kind == "semantic" else "",
            depends_on=_seen_in(cited_runs, self.depends_on),
            paths=self.paths,
            guards=tuple(Guard(each.command, each.path, each.contains) for each in self.guards),
            score=1 / (rank + 1),
        )


class Lessons(Shape):
    proposals: list[Lesson]


class Unchecked(Shape):
    """`Lessons` as it is read: one bad proposal must not cost the others."""

    proposals: list[Any]


def keywords(given: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word for word in given if 0 < len(word) <= 60))[:MOST_KEYWORDS]


def _seen_in(runs: Sequence[Run], files: Sequence[File]) -> tuple[Dependency, ...]:
    """An invented dependency would make a good lesson obsolete from the start, so it is left out."""

    def seen(words: str) -> bool:
        return any(
            words in run.request
            or words in run.answer
            or any(words in c.input or words in c.output for c in run.tools)
            for run in runs
        )

    found = []
    for file in files:
        with suppress(ValueError):
            contains = file.contains if seen(file.contains) else ""
            dependency = dependency_from({"path": file.path, "contains": contains})
            if seen(dependency.path):
                found.append(dependency)
    return tuple(dict.fromkeys(found))
