"""The commands in a client's settings that start kb, and how they are renewed without losing additions."""

import json
import re
import shlex
from collections.abc import Mapping

_WORD = r"""(?:[^\s'"]|'[^']*'|"[^"]*")+"""
_LAUNCH = re.compile(rf"(?<!\S){_WORD}(?: -\w+){{0,8}} (?:-m kb|-S {_WORD}) hook \w+ -C {_WORD}")
_TEST = re.compile(rf"(?<!\S)test -e {_WORD} && ")
CANNOT_START = "kb could not start, so this session has no notes. If kb has moved, run `kb connect` again."
# Should kb be moved or uninstalled, the agent still goes on.
QUIETLY = " || true"


def or_replying(reply: Mapping[str, str]) -> str:
    """As QUIETLY, with a reply for the client."""
    return f" || echo {shlex.quote(json.dumps(reply))}"


def while_there_are_guards(script: str, command: str) -> str:
    """Without the script, `cat` takes the payload: a client may take a closed pipe for a failure."""
    return f"test -e {shlex.quote(script)} && {command} || cat >/dev/null 2>&1{QUIETLY}"


def renewed_line(old: str, new: str) -> str:
    """The hook's command `new`, with what the person wrote before and after kb's part of `old`."""
    found, fresh = _LAUNCH.search(old), _LAUNCH.search(new)
    if not (found and fresh):
        return new
    before, after = old[: found.start()], old[found.end() :]
    if test := _TEST.search(new):
        before = _TEST.sub(lambda _: test[0], before) if "before_call.py" in before else before
    elif after.endswith(QUIETLY):
        after = after.removesuffix(QUIETLY) + new[fresh.end() :]
    return before + fresh[0] + after


def renewed_words(old: list[str], new: list[str]) -> list[str]:
    """The server's command `new`, with any wrapper before kb's part of `old`, and any option after it."""
    module = next((at for at in range(len(old)) if old[at : at + 4] == ["-m", "kb", "mcp", "-C"]), None)
    if module is None:
        return new
    program = max((at for at in range(module) if not str(old[at]).startswith("-")), default=0)
    return [*old[:program], *new, *old[module + 5 :]]
