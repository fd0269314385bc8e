"""One reader for each kind of log, chosen by what the log holds."""

from kb.base.json_shapes import Record
from kb.clients.claude.log import ClaudeReader
from kb.clients.codex.log import CodexReader
from kb.clients.gemini.log import GeminiReader
from kb.clients.opencode.log import OpenCodeReader
from kb.clients.readers.reader import Reader
from kb.logs.messages import MessagesReader
from kb.logs.native import NativeReader

READERS: dict[str, type[Reader]] = {
    reader.format: reader
    for reader in (CodexReader, GeminiReader, ClaudeReader, OpenCodeReader, NativeReader, MessagesReader)
}


def reader_for(record: Record) -> type[Reader] | None:
    return next((reader for reader in READERS.values() if reader.recognises(record)), None)
