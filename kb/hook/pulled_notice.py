"""The one line that tells the person what the background has pulled since they were last told."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from kb.base import display
from kb.hook import small_files

FOLDER = "pulled"
"""A file for each pull, so that the worker can add one while a hook takes the others."""
_NAMED = 2


def take(state_dir: Path) -> str:
    """Of several sessions that ask at once, one gets it."""
    if not (state_dir / FOLDER).is_dir():
        return ""
    pulls = []
    for file in sorted((state_dir / FOLDER).glob("*.json")):
        pull = small_files.load(file)
        with suppress(OSError):
            file.unlink()
            pulls += [pull] if pull else []
    if not pulls:
        return ""
    remotes = dict.fromkeys(pull["remote"] for pull in pulls)
    notes = list({path: title for pull in pulls for path, title in pull["notes"].items()}.values())
    guards = list(dict.fromkeys(guard for pull in pulls for guard in pull["guards"]))
    line = f"kb pulled {display.counted(len(notes), 'change')} from {' and '.join(remotes)}: {_some(notes)}."
    if guards:
        line += f" New {'guard' if len(guards) == 1 else 'guards'}: {'; '.join(guards)}."
    return display.one_line(line, 1500)


def _some(titles: Sequence[str]) -> str:
    more = [f"and {len(titles) - _NAMED:,} more (`kb log`)"] if len(titles) > _NAMED else []
    return "; ".join([*titles[:_NAMED], *more])
