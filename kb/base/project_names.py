"""The three forms of a project's name: its remote, its root commit, or its folder."""

import re

from kb.base.layout import GLOBAL

EVERYWHERE = "everywhere"
_URL = r"[a-zA-Z][\w+.-]*://(?:[^/]*@)?(?P<host>[^/:@]+)(?::\d*)?/(?P<path>[^?#]+)"
_SCP = r"(?:[^/:@]+@)?(?P<host>[^/:@\s]{2,}):(?!//)(?P<path>\S+)"
_PROJECT_FOLDER = r"(?:[\w-]+\.)+[a-z]{2,}/.+|git/[0-9a-f]{12}(?:/.+)?|local/[^/]+-[0-9a-f]{8}(?:/.+)?"


def from_remote(url: str) -> str | None:
    """`git@github.com:Acme/App.git` gives `github.com/acme/app`. A path on this machine gives None."""
    found = ":" in url and (re.match(_URL, url.strip()) or re.fullmatch(_SCP, url.strip()))
    if not found:
        return None
    return f"{found['host']}/{found['path'].strip('/').removesuffix('.git')}".lower()


def from_root_commit(commit: str) -> str:
    return f"git/{commit[:12]}"


def from_folder(folder: str) -> str:
    from zlib import crc32

    folder = folder.replace("\\", "/").rstrip("/")
    name = re.sub(r"[^\w.]+", "-", folder.rpartition("/")[2].lower()).strip("-.") or "root"
    return f"local/{name}-{crc32(folder.encode(errors='replace')):08x}"


def normalise(name: str) -> str:
    """A name as a person may type it, in the form that kb compares."""
    name = from_remote(name) or name.strip().strip("/").removesuffix(".git").lower()
    return GLOBAL if name == EVERYWHERE else name


def is_made_up(name: str) -> bool:
    """Whether kb named the project by a hash, for want of a remote."""
    return re.fullmatch(r"git/[0-9a-f]{12}|local/[^/]+-[0-9a-f]{8}", name) is not None


def short_name(name: str) -> str:
    """`harbor`, as far as the name alone tells. `Projects.short_name` also knows folders and namesakes."""
    if name == GLOBAL:
        return EVERYWHERE
    if not is_made_up(name):
        return name.rpartition("/")[2]
    return name.removeprefix("local/").rpartition("-")[0] or name


def is_project_folder(folder: str) -> bool:
    """Whether a path below memories/ or semantics/ starts with a name in one of the three forms."""
    return re.fullmatch(_PROJECT_FOLDER, folder.lower()) is not None
