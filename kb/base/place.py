"""A project, as the rest of kb passes it around."""

from pathlib import Path
from typing import NamedTuple


class Place(NamedTuple):
    """A project: its name, every name that it answers to, and its checkout if that is on this machine."""

    project: str
    names: tuple[str, ...]
    checkout: Path | None
