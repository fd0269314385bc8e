"""The notes that a reviewer found a newer lesson to contradict, for as long as both stand."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from kb.candidates.grounds import CONTRADICTED_BY
from kb.candidates.queue import Queue
from kb.candidates.record import Candidate
from kb.index.index import Indexed
from kb.notes.paths import name_in


class Contradictions:
    def __init__(self, queue: Queue, accepted: Iterable[Candidate]) -> None:
        self._own = queue.repository.root
        self._against: dict[str, list[Candidate]] = defaultdict(list)
        pending = (record for branch in queue.branches for record in branch.records("pending"))
        for record in (*pending, *accepted):
            for path in _contradicted_by(record):
                self._against[path].append(record)

    def of(self, note: Indexed, since: str) -> list[str]:
        """Ids of waiting candidates, and names of notes. Rewording the note since has settled the matter."""
        return [
            record.id if record.is_undecided else name_in(self._own, root, record.path)
            for record in self._against.get(note.path, ())
            if record.created >= since
            and (root := record.repository)
            and (record.is_undecided or (root / record.path).exists())
        ]


def _contradicted_by(record: Candidate) -> Iterator[str]:
    yield from record.conflicts
    if record.is_undecided and CONTRADICTED_BY in record.other_keys:
        yield record.path  # `kb tidy` proposes to take it back.
