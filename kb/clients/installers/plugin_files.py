"""A plugin that kb writes whole, for a client with no command hooks. A checksum tells if it was edited."""

import json
import re
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from kb.clients.installers.edits import Before, Unusable

_SLOT = "@COMMAND@"
_CHECKSUM_LINE = re.compile(r"^// Checksum as kb wrote it: (\w+)\n", re.M)
_STRING = r'"(?:[^"\\]|\\.)*"'
_PLAIN_COMMAND = re.compile(rf'\[{_STRING}(?:, "-\w+")*, "kb", "hook", "\w+", "-C", {_STRING}\]')


@dataclass(frozen=True)
class PluginFile:
    file: Path
    template: str
    """Its first line marks the file as kb's, and @COMMAND@ stands for `command`."""
    command: list[str]
    earlier_templates: tuple[str, ...] = ()
    """The checksums of those that kb wrote with no checksum in them."""
    summary: str = "a plugin that calls kb's hook"

    def added(self, text: str | None, before: Before) -> str:
        if text is not None and not self._is_own(text):
            raise Unusable("kb did not make it")
        command = json.dumps(self.command)
        content = self.template.replace(_SLOT, command)
        # The person's edits stay for as long as kb has nothing new to write.
        if text and _stated_checksum(text) == _checksum(content) and command[1:-1] in text:
            return text
        first_line, _, rest = content.partition("\n")
        return f"{first_line}\n// Checksum as kb wrote it: {_checksum(content)}\n{rest}"

    def removed(self, text: str | None, before: Before) -> str | None:
        return None if text is not None and self._is_own(text) else text

    def was_edited(self, text: str) -> bool:
        text = _plain(text)
        if stated := _stated_checksum(text):
            return stated != _checksum(_CHECKSUM_LINE.sub("", text))
        return _checksum(_PLAIN_COMMAND.sub(_SLOT, text)) not in self.earlier_templates

    def _is_own(self, text: str) -> bool:
        """The person may have put lines above kb's, such as an import."""
        return self.template.splitlines()[0] in _plain(text).splitlines()


def _plain(text: str) -> str:
    """Without what an editor adds by saving."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _stated_checksum(text: str) -> str:
    found = _CHECKSUM_LINE.search(_plain(text))
    return found[1] if found else ""


def _checksum(text: str) -> str:
    return sha256(text.strip().encode()).hexdigest()[:16]
