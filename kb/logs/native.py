"""kb's own format: one run a record."""

from kb.base.json_shapes import Record
from kb.clients.readers.reader import Found, Reader
from kb.runs import schema
from kb.runs.cleanup import clean
from kb.runs.store import content_id


class NativeReader(Reader):
    format = "kb"

    @staticmethod
    def recognises(record: Record) -> bool:
        return type(record.get("request")) is str

    def feed(self, record: Record, position: int) -> None:
        self.start_afresh()
        run = clean(schema.validated(record))
        numbered = not (run.id or run.finished_at)
        run.id = run.id or content_id(run)
        if run.request or run.tools:
            self.found.append(Found(run, position, numbered))
