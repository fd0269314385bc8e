"""Quotes among the words that surround them in their run."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kb import Evidence, KnowledgeBase, Run, labels

_AROUND = 140


class Passage(NamedTuple):
    speaker: str
    text: str
    from_tool: bool = False


class Cited(NamedTuple):
    """One passage of a run, with each quote that was taken from it."""

    sources: list[str]
    run: Run | None
    """The first that holds the quotes, while it is stored."""
    passage: Passage
    spans: list[tuple[int, int]]

    @property
    def pieces(self) -> Iterator[tuple[str, bool]]:
        """The text to show, and whether each part is quoted."""
        text, shown = self.passage.text, 0
        for start, end in sorted(self.spans):
            yield _shortened(text[shown:start], head=_AROUND if shown else 0, tail=_AROUND), False
            if end > shown:
                yield text[max(start, shown) : end], True
                shown = end
        yield _shortened(text[shown:], head=_AROUND, tail=0), False


def cited(knowledge: KnowledgeBase, evidence: Sequence[Evidence], most: int | None = None) -> list[Cited]:
    found: dict[tuple[str, Passage], Cited] = {}
    for quote in labels.quotes_in(labels.as_it_happened(evidence, knowledge.run))[:most]:
        run = knowledge.run(quote.sources[0])
        holding = (each for each in (_passages(run) if run else ()) if quote.text in each.text)
        passage = next(holding, Passage("", quote.text))
        card = found.setdefault((quote.sources[0], passage), Cited([], run, passage, []))
        card.sources.extend([source for source in quote.sources if source not in card.sources])
        start = passage.text.index(quote.text)
        card.spans.append((start, start + len(quote.text)))
    return list(found.values())


def _passages(run: Run) -> Iterator[Passage]:
    yield Passage("You said" if run.speaker == "person" else "An agent said", run.request)
    for call in run.tools:
        outcome = "was stopped" if call.stopped else "worked" if call.ok else "failed"
        yield Passage(f"{call.name} {outcome}", f"{call.input}\n{call.output}".rstrip(), from_tool=True)
    yield Passage("The agent answered", run.answer)


def _shortened(text: str, head: int, tail: int) -> str:
    return text if len(text) <= head + tail else f"{text[:head]}…{text[len(text) - tail :]}"
