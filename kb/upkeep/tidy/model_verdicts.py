"""Asks a model which notes say the same in other words, and which contradict each other."""

import hashlib
from collections.abc import Iterable, Sequence

from kb.base.model_failure import Stopped
from kb.base.secrets import redact
from kb.index.index import Indexed
from kb.review.bounds.budget import Budget
from kb.review.models.access import ModelAccess
from kb.review.models.question import Question
from kb.review.providers.json_answers import Shape
from kb.review.providers.prompts import prompt
from kb.review.quotes import sentence_around, span_of
from kb.store.repository import Repository
from kb.upkeep.tidy.duplicates import by_topic
from kb.upkeep.tidy.verdicts import Contradiction, Verdicts

MOST_REQUESTS = 10
LONGEST_SENT = 2000
"""A longer note is left out, because nothing can be said of it from a part."""


class Paraphrases(Shape):
    fullest: int
    others: tuple[int, ...]


class Opposites(Shape):
    first: int
    first_quote: str
    second: int
    second_quote: str


class Answer(Shape):
    same: tuple[Paraphrases, ...] = ()
    contradictions: tuple[Opposites, ...] = ()


def judge(
    repository: Repository, groups: Iterable[Sequence[Indexed]], read_before: Iterable[str]
) -> Verdicts:
    """Each of `groups` holds notes of one scope, and a request never mixes two groups."""
    state, settings = repository.state, repository.settings
    budget, access = Budget(state, settings, capped=False), ModelAccess(state, settings)
    marks = set(read_before)
    verdicts = Verdicts(marks=marks)
    for group in groups:
        notes = by_topic([note for note in group if 0 < len(note.body) <= LONGEST_SENT])
        if len(notes) < 2 or marks.issuperset(map(_mark, notes)):
            continue
        try:
            question = Question(budget, access.for_notes(), prompt("tidy"), Answer)
            while notes and budget.requests < MOST_REQUESTS and not verdicts.problem:
                count = max(2, question.how_many_fit(map(_item, range(len(notes)), notes)))
                batch, notes = notes[:count], notes[count:]
                if len(batch) > 1 and not marks.issuperset(map(_mark, batch)):
                    _take(question.ask(map(_item, range(len(batch)), batch)), batch, verdicts)
                marks.update(map(_mark, batch))
        except Stopped as stop:
            verdicts.problem = str(stop)
        verdicts.unread += sum(
            0 < len(note.body) <= LONGEST_SENT and _mark(note) not in marks for note in group
        )
    verdicts.requests, verdicts.cost_usd = budget.unreported()
    return verdicts


def _item(number: int, note: Indexed) -> dict[str, object]:
    return {"note": number, "text": redact(note.body.strip())}


def _mark(note: Indexed) -> str:
    return hashlib.sha256(f"{note.path}\0{note.body}".encode(errors="replace")).hexdigest()[:16]


def _take(answer: Answer, batch: Sequence[Indexed], verdicts: Verdicts) -> None:
    """Only what names notes that were shown, and quotes words that are in them."""
    shown = dict(enumerate(batch))
    for same in answer.same:
        numbers = dict.fromkeys((same.fullest, *same.others))
        if len(numbers) > 1 and numbers.keys() <= shown.keys():
            verdicts.same.append([shown[number] for number in numbers])
    for each in answer.contradictions:
        if each.first != each.second and {each.first, each.second} <= shown.keys():
            first, second = shown[each.first], shown[each.second]
            quotes = _sentence(first, each.first_quote), _sentence(second, each.second_quote)
            if all(quotes):
                verdicts.contradictions.append(Contradiction((first, second), quotes))


def _sentence(note: Indexed, quote: str) -> str:
    span = span_of(note.body, quote)
    return note.body[slice(*sentence_around(note.body, span))] if span else ""
