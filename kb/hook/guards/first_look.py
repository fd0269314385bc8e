"""Lets a call through at once where no guard matches it. Anything else goes on to `kb hook`.

It runs before every call, in a Python without `site`, so each import here counts.
"""

import json
import os
import sys

from kb.base.calls import call_from
from kb.base.guard import Guard
from kb.base.guard_matching import first_match
from kb.hook.guards.file_names import prepared_name

# In bytes. A larger call is left to the whole hook, which has a deadline.
_LARGEST = 256 * 1024


def main() -> None:
    """The script's arguments are those of `kb hook`."""
    payload = sys.stdin.buffer.read()
    try:
        is_clear = len(payload) <= _LARGEST and _is_clear(json.loads(payload), os.path.dirname(sys.argv[0]))
    except Exception:  # Such as a folder that is not prepared yet. The whole hook mends or reports it.
        is_clear = False
    if not is_clear:
        import subprocess

        from kb.base.launcher import python_command

        subprocess.run(python_command("kb", *sys.argv[1:]), input=payload, check=False)
    os._exit(0)


def _is_clear(payload: dict[str, str], directory: str) -> bool:
    if (call := call_from(payload["tool_name"], payload["tool_input"], payload["cwd"])) is None:
        return True
    if os.path.exists(os.path.join(directory, "unchecked")):  # See `kb.index.guard_files`.
        return False
    folder = os.path.abspath(call.folder)
    with open(os.path.join(directory, prepared_name(folder)), "rb") as file:
        prepared = json.loads(file.read())
    return prepared["folder"] == folder and not any(
        first_match(map(Guard._make, guards), call, prepared["root"], paths, everywhere)
        for guards, paths, everywhere in prepared["notes"]
    )
