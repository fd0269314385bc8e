"""A project's pointer to its team's repository. Anyone may have written it, so kb only ever tells of it."""

import re
from contextlib import suppress
from pathlib import Path

from kb.base.place import Place
from kb.hook import small_files
from kb.store.local.settings_file import attached_teams

FILE = ".kb-team"
# Nothing that a shell or a terminal would act on, since the person is shown a command to copy.
_ADDRESS = r"(?:(?:https?|ssh|git|file)://[\w@:./~+-]+|\w[\w.@-]*:[\w/~][\w./~+-]*|/[\w./~+-]+)"


def address_in(checkout: Path) -> str | None:
    """The first line that is no comment. Empty if that is no plain address, and None where there is no file."""
    file = checkout / FILE
    if not file.is_file():
        return None
    try:
        with file.open("rb") as opened:
            start = opened.read(4096)
    except OSError:
        return ""
    text = start.decode("utf-16" if start[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8", errors="replace")
    lines = (line.strip("\ufeff \t\xa0") for line in text.splitlines())
    address = next((line for line in lines if line and not line.startswith("#")), "")
    return address if is_plain(address) else ""


def is_plain(address: str) -> bool:
    return len(address) <= 300 and re.fullmatch(_ADDRESS, address, re.ASCII) is not None


def unattached(state_dir: Path, place: Place) -> str:
    """The address that the project points to, while the person has attached it to no team."""
    address = address_in(place.checkout) if place.checkout else None
    return address if address and attached_teams(state_dir).keys().isdisjoint(place.names) else ""


def news(state_dir: Path, place: Place) -> str:
    """Once for each project and address. `kb status` goes on saying it."""
    if not (address := unattached(state_dir, place)):
        return ""
    told = state_dir / "teams-told" / small_files.name_for(f"{place.project} {address}")
    if told.exists():
        return ""
    with suppress(OSError):
        small_files.store(told, {})
    return f"kb: this project names a team's lessons. If you trust them, run `kb team attach {address}`."
