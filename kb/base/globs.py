"""Globs as in .gitignore, and `{ts,tsx}` too. Hooks use this on every call, so a plain glob compiles nothing.

A path is from the project's root, with `/`. A glob that matches a folder matches everything in it.
"""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import takewhile

MOST_CHOICES = 256
"""That the braces of one glob may stand for."""


def matches(glob: str, path: str) -> bool:
    """A folder's path ends in `/`."""
    names = [name for name in path.split("/") if name not in ("", ".")]
    return any(_matches(parts, names, path.endswith("/")) for parts in _parsed(glob))


def covers(globs: Iterable[str], path: str) -> bool:
    """The last glob that matches decides, and one that starts with `!` excludes."""
    covered = None
    for glob in globs:
        excludes = glob.startswith("!")
        if covered is None:
            covered = excludes  # A list that opens with an exception means everything else.
        if covered == excludes and matches(glob.removeprefix("!"), path):
            covered = not excludes
    return bool(covered)


def includes(outer: Sequence[str], inner: Sequence[str]) -> bool:
    """Whether a note with the paths `outer` plainly holds wherever one with `inner` does. No paths is everywhere."""
    if not outer or tuple(outer) == tuple(inner):
        return True
    if not inner or any(glob.startswith("!") for glob in (*outer, inner[0])):
        return False
    wanted = (choice for glob in inner if not glob.startswith("!") for choice in choices(glob))
    return all(covers(outer, f"{choice}/") for choice in wanted)


def leads_into(glob: str, folder: str) -> bool:
    """Whether the glob spells out `folder` on its way, as `web/src/*.ts` does `web`. `*.ts` names no folder."""
    names = [name for name in folder.split("/") if name not in ("", ".")]
    return bool(names) and any(_leads_into(parts, names) for parts in _parsed(glob))


def folder_of(glob: str) -> str:
    """The deepest folder that holds all that the glob matches. Empty for the project's root."""
    folders = glob.strip().rpartition("/")[0].split("/")
    plain = takewhile(lambda name: not any(sign in name for sign in "*?{"), folders)
    return "/".join(name for name in plain if name not in ("", "."))


def is_floating(glob: str) -> bool:
    """Whether it matches in any folder, as `*.ts` does."""
    return any(parts[0] == "**" for parts in _parsed(glob))


def choices(glob: str) -> list[str]:
    """The globs that its braces stand for. It stops at one more than MOST_CHOICES."""
    found: list[str] = []
    waiting = [glob]
    while waiting and len(found) <= MOST_CHOICES:
        if braces := _first_braces(each := waiting.pop()):
            before, inside, after = braces
            waiting += [before + choice.strip() + after for choice in reversed(inside)]
        else:
            found.append(each)
    return found


def split(text: str) -> list[str]:
    """At each comma that stands outside braces."""
    pieces, depth, start = [], 0, 0
    for at, character in enumerate(text):
        if character == "{":
            depth += 1
        elif character == "}" and depth:
            depth -= 1
        elif character == "," and not depth:
            pieces.append(text[start:at])
            start = at + 1
    return [*pieces, text[start:]]


def _first_braces(glob: str) -> tuple[str, list[str], str] | None:
    """What stands before, in and after the first braces to close around a comma."""
    if "," not in glob:
        return None
    opened: list[int] = []
    commas: set[int] = set()
    for at, character in enumerate(glob):
        if character == "{":
            opened.append(at)
        elif character == "," and opened:
            commas.add(opened[-1])
        elif character == "}" and opened and (start := opened.pop()) in commas:
            return glob[:start], split(glob[start + 1 : at]), glob[at + 1 :]
    return None


@lru_cache(maxsize=1024)
def _parsed(glob: str) -> list[list[str]]:
    """The parts between the slashes, for each choice."""
    parsed = []
    for choice in choices(glob.strip()):
        parts = [part for part in choice.split("/") if part not in ("", ".")]
        if parts and "/" not in choice.rstrip("/"):
            parts.insert(0, "**")
        if choice.endswith("/") and parts[-1:] != ["**"]:
            parts.append("**")
        if choice:
            parsed.append(parts or ["**"])
    return parsed


def _matches(parts: list[str], names: list[str], is_folder: bool) -> bool:
    # How many of the names the parts so far can have used up. No choice is ever tried twice.
    reached = {0}
    for part in parts:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and _fits(part, names[at])}
        if not reached:
            return False
    # A closing `**` is what a folder holds, so a file of the folder's name is no match.
    return is_folder or parts[-1] != "**" or min(reached) < len(names)


def _leads_into(parts: list[str], names: list[str]) -> bool:
    for at, name in enumerate(names):
        if at == len(parts) or parts[at] == "**":
            return at > 0
        if not _fits(parts[at], name):
            return False
    return True


def _fits(part: str, name: str) -> bool:
    if part == name:  # Also for a folder that is really called `[id]`.
        return True
    if "\\" in part or "[" in part or "?" in part or part.count("*") > 1:
        return fnmatchcase(name, _for_fnmatch(part))
    head, star, tail = part.partition("*")
    return bool(star) and name.startswith(head) and name[len(head) :].endswith(tail)


def _for_fnmatch(part: str) -> str:
    """It knows neither `[^a]` nor a backslash as an escape."""
    first, *escaped = part.split("\\")
    literal = (f"[{each[0]}]{each[1:]}" if each[:1] in ("*", "?", "[") else each for each in escaped)
    return (first + "".join(literal)).replace("[^", "[!")
