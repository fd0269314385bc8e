"""Gives every client's tool calls one form."""

import posixpath
import re
import shlex
from functools import lru_cache
from typing import Any

from kb.base.calls import call_from
from kb.base.json_shapes import as_text, mapping, string
from kb.base.patches import changes_in
from kb.base.tool_names import EDITORS, FOLDER_KEYS, PATH_KEYS, SHELLS
from kb.runs.added_text import added_by
from kb.runs.run import ToolCall
from kb.runs.tools import VIEWERS

_WRAPPERS = ("bash", "sh", "zsh", "dash", "fish", "pwsh", "powershell", "cmd")
_WRAPPER_FLAGS = ("-c", "-lc", "-ic", "-lic", "-command", "/c")
_SEARCHES = (["grep"], ["rg"], ["egrep"], ["fgrep"], ["pgrep"], ["ag"])


def tool_call(name: str, arguments: Any, root: str = "", cwd: str = "") -> ToolCall:
    """`root` is the run's folder, and `cwd` is where the agent stood."""
    kind, named = name.lower(), mapping(arguments)
    if kind in SHELLS:
        command = command_line(named.get("command") or named.get("cmd") or arguments)
        if command.startswith(("apply_patch ", "apply_patch\n")):
            return ToolCall("apply_patch", patched_paths(command), added=added_by(changes_in(command)))
        for key in FOLDER_KEYS:
            if key in named:
                cwd = string(named[key]) or cwd
        return ToolCall(name, command, folder=relative_folder(cwd, root))
    if kind in EDITORS or kind in VIEWERS:
        call = call_from(name, arguments, cwd)
        added = added_by(call.changes) if call else {}
        for key in PATH_KEYS:
            if path := string(named.get(key)):
                return ToolCall("view" if named.get("command") == "view" else name, path, added=added)
        patch = string(named.get("patchText") or named.get("input") or named.get("patch") or arguments)
        if paths := patched_paths(patch):
            return ToolCall(name, paths, added=added)
    return ToolCall(name, as_text(arguments))


def command_line(command: Any) -> str:
    """The command as a person would type it, without a `bash -lc` around it."""
    if type(command) is str:
        return _unwrapped(command)
    if type(command) is not list:
        return as_text(command)
    words = [as_text(word) for word in command]
    if 3 <= len(words) <= 5 and _is_wrapper(words[0]) and words[-2].lower() in _WRAPPER_FLAGS:
        return words[-1]
    return shlex.join(words)


def _is_wrapper(program: str) -> bool:
    return program.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe") in _WRAPPERS


def _unwrapped(command: str) -> str:
    if "c " not in command[:30]:
        return command
    words = command.split(" ", 2)
    if len(words) < 3 or words[1] not in _WRAPPER_FLAGS or not _is_wrapper(words[0]) or len(command) > 10_000:
        return command
    try:
        inner = shlex.split(words[2])
    except ValueError:
        return command
    return inner[0] if len(inner) == 1 else command


def patched_paths(patch: str) -> str:
    paths = re.findall(r"^\*\*\* (?:Add|Update|Delete) File: (.+)", patch, re.MULTILINE)
    return "\n".join(dict.fromkeys(path.strip() for path in paths))


def relative_folder(folder: str, root: str) -> str:
    """Relative where it is inside `root`, and empty where it is `root`."""
    return "" if not folder or folder == root or len(folder) > 4096 else _relative(folder, root)


@lru_cache(maxsize=64)
def _relative(folder: str, root: str) -> str:
    if folder.startswith("file://"):
        from urllib.parse import unquote

        folder = re.sub(r"^/(?=[A-Za-z]:)", "", unquote(folder.removeprefix("file://")))
    folder, root = (posixpath.normpath(path.replace("\\", "/")) for path in (folder, root))
    return "" if folder in (root, ".") else folder.removeprefix(root.rstrip("/") + "/")


def succeeded(command: str, exit_code: Any, output: str) -> bool:
    """A search that finds nothing exits with 1 and says nothing, and has not failed."""
    if exit_code != 1 or output.strip():
        return exit_code in (0, None)
    unquoted = re.sub(r"'[^']*'|\"[^\"]*\"", "", command[:2000])
    last = re.split(r"[|;&\n]\s", unquoted.strip())[-1].split()
    return last[:1] in _SEARCHES or last[:2] == ["git", "grep"]
