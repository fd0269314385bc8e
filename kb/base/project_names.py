"""The three forms of a project's name: its remote, its root commit, or its folder."""

import re
from zlib import crc32

from kb.base.layout import GLOBAL

EVERYWHERE = "everywhere"
FORGES = ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org")
_URL = r"[a-zA-Z][\w+.-]*://(?:[^/]*@)?(?P<host>[^/:@]+)(?::\d*)?/(?P<path>[^?#]+)"
_SCP = r"(?:[^/:@]+@)?(?P<host>[^/:@\s]{2,}):(?!//)(?P<path>\S+)"
_PROJECT_FOLDER = r"(?:[\w-]+\.)+[a-z]{2,}/.+|git/[0-9a-f]{12}(?:/.+)?|local/[^/]+-[0-9a-f]{8}(?:/.+)?"


def from_remote(url: str) -> str | None:
    """`git@github.com:Acme/App.git` gives `github.com/acme/app`. A path on this machine gives None."""
    name = as_written(url)
    return respelled(name, over_ssh=is_ssh(url)) if name else None


def as_written(url: str) -> str | None:
    """The host and path of an address, whichever of a forge's spellings it has."""
    found = ":" in url and (re.match(_URL, url.strip()) or re.fullmatch(_SCP, url.strip()))
    if not found:
        return None
    return f"{found['host']}/{found['path'].strip('/').removesuffix('.git')}".lower()


def is_ssh(url: str) -> bool:
    scheme, found, _ = url.partition("://")
    return not found or "ssh" in scheme.lower()


def respelled(name: str, over_ssh: bool = True) -> str:
    """The one name of a repository that its forge offers at several addresses."""
    host, _, path = name.partition("/")
    parts = path.split("/")
    if host in ("ssh.dev.azure.com", "vs-ssh.visualstudio.com") and len(parts) == 4:
        return "dev.azure.com/{1}/{2}/_git/{3}".format(*parts)
    if "_git" in parts[:-1] and (host == "dev.azure.com" or host.endswith(".visualstudio.com")):
        owners = [] if host == "dev.azure.com" else [host.partition(".")[0]]
        owners += [part for part in parts[: parts.index("_git")] if part != "defaultcollection"]
        # A repository that is named as its project may leave the project out.
        return "/".join(["dev.azure.com", *[*owners, parts[-1]][:2], "_git", parts[-1]])
    for forge in FORGES:
        is_alias = host.startswith((f"{forge}-", f"{forge}_")) and host.count(".") == forge.count(".")
        if host in (forge, f"www.{forge}", f"ssh.{forge}", f"altssh.{forge}") or (over_ssh and is_alias):
            return f"{forge}/{path}"
    # Bitbucket Server. On GitLab, `scm` would be a group.
    if not over_ssh and len(parts) in (3, 4) and parts[-3] == "scm" and "gitlab" not in host:
        return "/".join([host, *parts[-2:]])
    return name


def from_root_commit(commit: str) -> str:
    return f"git/{commit[:12]}"


def from_folder(folder: str) -> str:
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


def is_path(typed: str) -> bool:
    """Whether a person named a project by its folder."""
    return typed.startswith(("/", "~", "./", "../")) or typed in (".", "..")
