"""One reader for each kind of log, chosen by what the log holds."""

from kb.base.json_shapes import Record
from kb.clients.readers.reader import Reader, reader_of
from kb.clients.registry import NAMES
from kb.logs.messages import MessagesReader
from kb.logs.native import NativeReader

_ALL: list[type[Reader]] = [*map(reader_of, NAMES), NativeReader, MessagesReader]
READERS = {reader.format: reader for reader in _ALL}


def reader_for(record: Record) -> type[Reader] | None:
    return next((reader for reader in _ALL if reader.recognises(record)), None)
