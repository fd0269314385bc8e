"""The one line that tells the person what the background has pulled since they were last told."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from kb.base import display
from kb.hook import sessions, small_files

FOLDER = "pulled"
"""A file for each pull, so that the worker can add one while a hook takes the others."""
_NAMED = 2


def for_session(state_dir: Path, client: str, session: str, is_prompt: bool) -> str:
    """Each session is told once, until one of them shows that a person is there.

    Not every client says that it runs headless. But a headless one starts anew for each prompt, so a second
    prompt with no start before it is a person's.
    """
    if not (files := _files(state_dir)):
        return ""
    record = sessions.file_of(state_dir, client, f"pulled {session}")
    saved = small_files.load(record) if is_prompt else {}
    line = _line([file for file in files if file.name not in saved.get("told", ())])
    with suppress(OSError):
        small_files.store(record, {"told": [file.name for file in files], "was_prompted": is_prompt})
        if saved.get("was_prompted"):
            for file in files:
                file.unlink(missing_ok=True)
    return line


def forget_path(state_dir: Path, path: str) -> None:
    """The person is still told of the other notes that came with it."""
    for file in _files(state_dir):
        pull = small_files.load(file)
        if pull and pull["notes"].pop(path, None):
            pull["guards"].pop(path, None)
            if pull["notes"]:
                small_files.store(file, pull)
            else:
                file.unlink(missing_ok=True)


def _files(state_dir: Path) -> list[Path]:
    folder = state_dir / FOLDER
    return sorted(folder.glob("*.json")) if folder.is_dir() else []


def _line(files: Sequence[Path]) -> str:
    pulls = list(filter(None, map(small_files.load, files)))
    if not pulls:
        return ""
    remotes = dict.fromkeys(pull["remote"] for pull in pulls)
    notes = list({path: title for pull in pulls for path, title in pull["notes"].items()}.values())
    guards = list(dict.fromkeys(guard for pull in pulls for new in pull["guards"].values() for guard in new))
    line = f"kb pulled {display.counted(len(notes), 'change')} from {' and '.join(remotes)}: {_some(notes)}."
    if guards:
        line += f" New {'guard' if len(guards) == 1 else 'guards'}: {'; '.join(guards)}."
    return display.one_line(line, 1500)


def _some(titles: Sequence[str]) -> str:
    more = [f"and {len(titles) - _NAMED:,} more (`kb log`)"] if len(titles) > _NAMED else []
    return "; ".join([*titles[:_NAMED], *more])
