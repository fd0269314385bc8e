"""Recognises a purged lesson, of which kb keeps only hashes."""

import re
from collections.abc import Iterator

from kb.candidates.queue import Queue
from kb.runs.scrubber import REMOVED, fingerprints
from kb.text.comparison import canonical, fingerprint
from kb.text.lead_ins import without_lead_in
from kb.text.sentences import sentences


class Purged:
    """Reads the hashes once, so it serves one review."""

    def __init__(self, queue: Queue) -> None:
        self._lessons = {
            mark
            for branch in queue.branches
            for record in branch.records("rejected", holding=b"\nfingerprint:")
            for mark in record.fingerprint.split()
        }
        rows = queue.repository.state.db.execute("SELECT digest FROM purged_texts")
        self._spellings = {digest for (digest,) in rows}

    def was_purged(self, text: str) -> bool:
        """Whether `text`, or a sentence of it, equals a purged lesson, or is what a purge left of one."""
        if not (self._lessons or self._spellings):
            return False
        return REMOVED in text or any(map(self._is_known, {text, *sentences(text)}))

    def _is_known(self, text: str) -> bool:
        # An older record has a hash that can no longer be computed. Its spellings can.
        return fingerprint(text) in self._lessons or any(
            mark.digest in self._spellings for mark in fingerprints(_spellings(text))
        )


def _spellings(text: str) -> Iterator[str]:
    for form in (text, without_lead_in(text), without_lead_in(re.sub(r"[*_`]", "", text)), canonical(text)):
        bare = form.strip().rstrip(".。!")
        yield from (bare, f"{bare}!", bare[:1].upper() + bare[1:], bare[:1].lower() + bare[1:])
