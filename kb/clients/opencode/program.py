"""Gets a session from the `opencode` program, which knows where its own settings put the database."""

import os
import re
import subprocess
import tempfile

from kb.base.display import one_line
from kb.base.errors import KbError
from kb.logs.records import MAX_BYTES

_TIMEOUT = 60


def export(session_id: str, program: str = "opencode") -> bytes:
    """What `opencode export` prints for a session."""
    if not re.fullmatch(r"\w[\w-]{0,99}", session_id, re.ASCII):
        raise KbError(
            f"`{one_line(session_id, 60)}` is not an OpenCode session id. See `opencode session list`."
        )
    # OpenCode cuts a long export short when it writes to a pipe. This file has no name, and on Linux no disk.
    in_memory = getattr(os, "memfd_create", None)
    with open(in_memory("export"), "w+b") if in_memory else tempfile.TemporaryFile() as output:
        try:
            done = subprocess.run(
                [program, "export", session_id],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.DEVNULL,
                timeout=_TIMEOUT,
                # From a project's folder, OpenCode would load that project's plugins.
                cwd=os.path.abspath(os.sep),
                env={**os.environ, "OPENCODE_PURE": "1"},
                check=False,
            )
        except OSError as error:
            raise KbError(f"Cannot run `{program}` ({error.strerror}). Put it on PATH.") from None
        except subprocess.TimeoutExpired:
            raise KbError(
                f"`opencode export {session_id}` took over {_TIMEOUT} s. Run it to see why."
            ) from None
        output.seek(0)
        printed = output.read(2 * MAX_BYTES)
    if done.returncode or b"{" not in printed:
        raise KbError(f"`opencode export {session_id}` gave no session. Run it to see why.")
    return printed[printed.index(b"{") :]
