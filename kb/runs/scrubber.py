"""Removes purged texts from runs, knowing each text only by its hash, length and two end characters."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from hashlib import sha256
from typing import NamedTuple

from kb.runs.ids import key_of, run_id
from kb.runs.run import Run

REMOVED = "[removed]"
PURGED_SENTENCES = "purged_sentences"
"""In the local state: for the digest of each purged text that was a whole sentence, the keys of its projects."""
_GOES_ON = re.compile(r",? +\w")


class Fingerprint(NamedTuple):
    digest: bytes
    length: int
    first: str
    last: str


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _hash(text: str) -> bytes:
    return sha256(text.encode()).digest()


def fingerprints(texts: Iterable[str]) -> Iterator[Fingerprint]:
    for text in texts:
        text = text.encode(errors="replace").decode().strip()
        # A tool's arguments are kept as JSON, where quotes and line ends are escaped.
        for form in {_squeezed(text), _squeezed(json.dumps(text, ensure_ascii=False)[1:-1])}:
            if form not in REMOVED:
                yield Fingerprint(_hash(form), len(form), form[0], form[-1])


class Scrubber:
    def __init__(self, purged: Iterable[Fingerprint], sentences: Mapping[str, Collection[int]]) -> None:
        self._sentences = sentences
        self._purged = [(mark, self._likely_starts(mark)) for mark in purged]

    @staticmethod
    def _likely_starts(mark: Fingerprint) -> re.Pattern[str]:
        rest = f"(?=.{{{mark.length - 2}}}{re.escape(mark.last)})" if mark.length > 1 else ""
        return re.compile(re.escape(mark.first) + rest, re.DOTALL)

    def run(self, run: Run) -> Run:
        if not self._purged:
            return run
        scrub, project = self.text, key_of(run.project)
        # In another project, a typed sentence that goes on from a purged one is a lesson of its own.
        foreign = {digest for digest, projects in self._sentences.items() if project not in projects}
        return replace(
            run,
            id=run.id if scrub(run.id) == run.id else run_id("given", run.id),
            request=scrub(run.request, foreign),
            agent=scrub(run.agent),
            session=scrub(run.session),
            project=scrub(run.project),
            answer=scrub(run.answer),
            folder=scrub(run.folder),
            previous=scrub(run.previous),
            sources=[scrub(source) for source in run.sources],
            tools=[
                replace(
                    t,
                    name=scrub(t.name),
                    input=scrub(t.input),
                    output=scrub(t.output),
                    folder=scrub(t.folder),
                    added={scrub(path): scrub(text) for path, text in t.added.items()},
                )
                for t in run.tools
            ],
        )

    def text(self, text: str, only_whole: Collection[str] = ()) -> str:
        squeezed = _squeezed(text)
        spans = sorted(
            (start, start + mark.length, mark.digest.hex() in only_whole)
            for mark, pattern in self._purged
            for start in map(re.Match.start, pattern.finditer(squeezed))
            if _hash(squeezed[start : start + mark.length]) == mark.digest
        )
        if not spans:
            return text
        places = [index for index, character in enumerate(text) if not character.isspace()]
        kept, position = [], 0
        for start, end, must_end in spans:
            if must_end and _GOES_ON.match(text, places[end - 1] + 1):
                continue
            if places[start] >= position:
                kept += [text[position : places[start]], REMOVED]
            position = max(position, places[end - 1] + 1)
        return "".join(kept) + text[position:]
