"""A tool call as guards see it, whichever client makes it. It is read before every call, so it loads little."""

import os
import shlex
from collections import namedtuple

from kb.base import tool_names as names
from kb.base.patches import FileChange, changes_in

Call = namedtuple("Call", "folder line changes may_start_elsewhere", defaults=("", (), False))
"""It starts in the absolute `folder`, and runs the shell `line` or makes `changes`, each a `FileChange`.

With `may_start_elsewhere`, `folder` only names the project.
"""


def call_from(tool: str, arguments: object, folder: str) -> Call | None:
    """None for a tool that neither runs a command nor changes a file. `folder` is where the agent stands."""
    if tool.lower() in names.SHELLS:
        named = arguments if isinstance(arguments, dict) else {"command": arguments}
        line = named.get("command") or named.get("cmd") or ""
        line = shlex.join(map(str, line)) if isinstance(line, list) else str(line)
        return Call(os.path.join(folder, _first_text(named, names.FOLDER_KEYS)), line)
    if tool.lower() in names.EDITORS:
        return Call(folder, changes=tuple(_changes(arguments)))
    return None


def _changes(arguments: object) -> list[FileChange]:
    named = arguments if isinstance(arguments, dict) else {"patch": arguments}
    if not (path := _first_text(named, names.PATH_KEYS)):
        return changes_in(_first_text(named, names.PATCH_KEYS))
    if named.get("command") == "view":
        return []
    if whole := _first_text(named, names.WHOLE_TEXT_KEYS):
        return [FileChange(path, whole, None)]
    several = named.get("edits")
    return [
        FileChange(path, _first_text(edit, names.NEW_TEXT_KEYS), _first_text(edit, names.OLD_TEXT_KEYS))
        for edit in (several if isinstance(several, list) and several else [named])
        if isinstance(edit, dict)
    ]


def _first_text(named: dict[str, object], keys: tuple[str, ...]) -> str:
    return next((value for key in keys if isinstance(value := named.get(key), str) and value), "")
