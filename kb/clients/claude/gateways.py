"""The address that each Claude Code session talked to. Its log does not say, but its hooks are told.

The hook loads this, so it needs only the standard library.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

from kb.base.addresses import bare_address
from kb.runs.ids import run_id

_FOLDER = "gateways"
_KEPT_SECONDS = 90 * 86400


def note_gateway(state_dir: Path, session: str) -> None:
    """Called in a hook of Claude Code, whose environment is the session's."""
    address = bare_address(os.environ.get("ANTHROPIC_BASE_URL", ""))
    if not session or gateway_of(state_dir, session) == address:
        return
    file = _file(state_dir, session)
    aside = file.with_suffix(f".{os.getpid()}")
    # A full disk must not keep the agent from its notes.
    with suppress(OSError):
        file.parent.mkdir(mode=0o700, exist_ok=True)
        aside.write_text(address, "utf-8", "replace")
        aside.replace(file)


def gateway_of(state_dir: Path, session: str) -> str | None:
    """Empty for the provider's own address, and None where no hook saw the session."""
    try:
        return _file(state_dir, session).read_text("utf-8", "replace")
    except OSError:
        return None


def forget_old_gateways(state_dir: Path) -> None:
    """The runs of those sessions hold the address by now."""
    for file in (state_dir / _FOLDER).glob("*"):
        with suppress(OSError):
            if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                file.unlink()


def _file(state_dir: Path, session: str) -> Path:
    return state_dir / _FOLDER / run_id(session)
