"""What each session has been given, so that nothing is said twice. It holds no note's text."""

import time
from contextlib import suppress
from pathlib import Path

from kb.hook import small_files

_FOLDER = "sessions"
_KEPT_FOR = 30 * 24 * 3600


class Session:
    def __init__(self, state_dir: Path, client: str, id: str) -> None:
        self._file = file_of(state_dir, client, id) if id else None
        self._saved = small_files.load(self._file) if self._file else {}
        self.is_new = not self._saved
        self.given: set[int] = set(self._saved.get("given", ()))
        """Recall's marks, which change when a note is edited."""
        self.opening_due: bool = self._saved.get("opening_due", False)
        """What belongs to the start has yet to be given."""
        self.owed: set[str] = set(self._saved.get("owed", ()))
        """The paths of notes that the next prompt brings, whatever it is about, unless the agent has them."""
        self.began_at: float = self._saved.get("began_at", time.time())
        """When its client last loaded its own instruction files."""
        self.log_read_to: int = self._saved.get("log_read_to", 0)

    def save(self) -> None:
        fields = {
            "given": sorted(self.given),
            "opening_due": self.opening_due,
            "owed": sorted(self.owed),
            "began_at": self.began_at,
            "log_read_to": self.log_read_to,
        }
        if self._file and fields != self._saved:
            # On a full disk, the agent still gets its notes.
            with suppress(OSError):
                small_files.store(self._file, fields)
                self._saved = fields


def file_of(state_dir: Path, client: str, name: str) -> Path:
    return state_dir / _FOLDER / f"{client}-{small_files.name_for(name)}"


def is_first_time(state_dir: Path, client: str, session: str, subject: str) -> bool:
    """True for just one caller in a session, even of several at once. False where that cannot be recorded."""
    if not session:
        return False
    file = state_dir / _FOLDER / f"once-{small_files.name_for(f'{client} {session} {subject}')}"
    try:
        file.parent.mkdir(mode=0o700, exist_ok=True)
        file.touch(0o600, exist_ok=False)
    except OSError:
        return False
    return True


def any_seen(state_dir: Path) -> bool:
    return (state_dir / _FOLDER).is_dir()


def forget_path(state_dir: Path, path: str) -> None:
    for file in state_dir.glob(f"{_FOLDER}/*"):
        saved = small_files.load(file)
        owed = saved.get("owed", [])
        if (kept := [each for each in owed if not each.endswith(f"/{path}")]) != owed:
            small_files.store(file, saved | {"owed": kept})


def prune(state_dir: Path) -> None:
    for file in state_dir.glob(f"{_FOLDER}/*"):
        with suppress(FileNotFoundError):
            if file.stat().st_mtime < time.time() - _KEPT_FOR:
                file.unlink()
