"""The project that a command acts in: the one that was named, or else the working directory's."""

from __future__ import annotations

from pathlib import Path

from kb.base import secrets
from kb.base.errors import Invalid
from kb.base.layout import GLOBAL
from kb.base.place import Place
from kb.store.projects.registry import Projects


def place_of(projects: Projects, name: str | None) -> Place:
    try:
        here = projects.at(Path.cwd())
    except FileNotFoundError:
        here = projects.named(GLOBAL)
    if name is None:
        return here
    named = projects.meant(name)
    # A remote's address may hold a password, which is no part of the name.
    if any(name[start:end].lower() in named.project for start, end, _ in secrets.find_secrets(name)):
        raise Invalid("The project's name looks like a secret. Nothing was written. Give another name.")
    projects.require_no_slip(named)
    return here if named.project == here.project else named
