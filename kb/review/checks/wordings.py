"""Finds candidates by an equal text, or by the person's own words where a reviewer has reworded those."""

from collections.abc import Iterable, Sequence

from kb.candidates.evidence import Evidence
from kb.candidates.record import Candidate
from kb.review.quotes import sentence_around, span_of
from kb.runs.store import RunStore
from kb.text.comparison import canonical


class Wordings:
    def __init__(self, candidates: Iterable[Candidate], runs: RunStore) -> None:
        self._runs = runs
        self.by_id: dict[str, Candidate] = {}
        self._by_text: dict[str, list[str]] = {}
        self._by_quote: dict[str, list[str]] = {}
        self._by_evidence: dict[Evidence, list[str]] = {}
        for candidate in candidates:
            self.add(candidate)

    def add(self, candidate: Candidate) -> None:
        is_new = candidate.id not in self.by_id
        self.by_id[candidate.id] = candidate
        if not (is_new and candidate.content):
            return
        body = candidate.note.body if candidate.action == "create" else ""
        texts = {canonical(text) for text in {candidate.statement, body} if text}
        for form in texts:
            self._by_text.setdefault(form, []).append(candidate.id)
        for item in candidate.evidence:
            if not candidate.is_undecided:
                self._by_evidence.setdefault(item, []).append(candidate.id)
            if canonical(item.quote) not in texts:
                for form in self._forms_of(item):
                    self._by_quote.setdefault(form, []).append(candidate.id)

    def same(self, text: str, evidence: Sequence[Evidence] = ()) -> list[Candidate]:
        """Those with this text, those that quote it, those that it quotes, and those decided on its evidence.

        Equal quotes from different runs do not count, because "no, not that one" can teach many things.
        """
        if not self._by_text:
            return []
        form = canonical(text)
        ids = [*self._by_text.get(form, ()), *self._by_quote.get(form, ())]
        for item in evidence:
            ids += self._by_evidence.get(item, ())
            if canonical(item.quote) != form:
                ids += (id for quoted in self._forms_of(item) for id in self._by_text.get(quoted, ()))
        return [self.by_id[id] for id in dict.fromkeys(ids)]

    def _forms_of(self, item: Evidence) -> set[str]:
        """Of the quote, and of the sentence that the person typed around it."""
        run = self._runs.get(item.run)
        if run is None or (span := span_of(run.request, item.quote)) is None:
            return {canonical(item.quote)}
        start, end = sentence_around(run.request, span)
        return {canonical(item.quote), canonical(run.request[start:end])}
