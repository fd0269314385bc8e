"""Where a command of Codex starts. Its hooks are not told, but its log has the call before they run."""

import re

from kb.base.json_shapes import Record, mapping, parsed, string
from kb.clients import log_bytes

_LATEST_BYTES = 512 * 1024
_LITERAL = r"""\bworkdir["']?\s*:\s*(["'`])([^"'`\\$\n]*)\1\s*[,}]"""


def workdir_of(log: str, call_id: str) -> str | None:
    """Empty for the session's own folder, and None where only the running script knows."""
    script = None
    for line in reversed(log_bytes.between(log, 0, log_bytes.size_of(log), _LATEST_BYTES).splitlines()):
        item = _call_in(line)
        if item.get("type") == "function_call" and item.get("call_id") == call_id:
            return string(mapping(parsed(item.get("arguments"))).get("workdir"))
        if script is None and item.get("type") == "custom_tool_call" and item.get("name") == "exec":
            script = string(item.get("input"))
    return _shared_workdir(script or "")


def _call_in(line: bytes) -> Record:
    if b'"call_id"' not in line:
        return {}
    return mapping(mapping(parsed(line.decode(errors="replace"))).get("payload"))


def _shared_workdir(script: str) -> str | None:
    """The log does not say which of a script's commands is about to run, so they must all agree."""
    if "workdir" not in script:
        return ""
    folders: list[str] = [folder for _, folder in re.findall(_LITERAL, script)]
    is_on_each = len(folders) == script.count("workdir") == script.count("exec_command")
    return folders[0] if is_on_each and len(set(folders)) == 1 else None
