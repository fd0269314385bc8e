"""Finds the instruction files that a client loads by itself. The hook calls this, so it is quick and plain."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

_MOST_BYTES = 1024 * 1024
_INCLUDE_DEPTH = 5


class InstructionFile(NamedTuple):
    path: Path
    text: str
    """As much as the client reads, with Unix line ends."""
    paths: tuple[str, ...] = ()
    """Empty if it is loaded at the start. Otherwise it comes only after a call touches one of these globs."""
    included_by: Path | None = None


def read(path: Path, paths: tuple[str, ...] = ()) -> list[InstructionFile]:
    """The file, or nothing if it cannot be read."""
    try:
        if not os.path.isfile(path):  # Opening a pipe would wait for ever.
            return []
        with open(path, "rb") as file:
            text = file.read(_MOST_BYTES).decode(errors="replace").removeprefix("\ufeff")
    except OSError:
        return []
    return [InstructionFile(path, text.replace("\r\n", "\n").replace("\r", "\n"), paths)]


def read_all(folders: Iterable[Path], *names: str) -> list[InstructionFile]:
    return [file for folder in folders for name in names for file in read(folder / name)]


def read_first(*paths: Path) -> list[InstructionFile]:
    return next(filter(None, map(read, paths)), [])


def folders_down_to(folder: Path, top: Path | None = None) -> list[Path]:
    """From `top`, or from the root of the file system."""
    folders = [*reversed(folder.parents), folder]
    if top is None:
        return folders
    return folders[folders.index(top) :] if top in folders else [folder]


def read_nested(folder: Path, checkout: Path, touched: Path | None, *names: str) -> list[InstructionFile]:
    """Those below the starting folder, on the way to a file that a call touches."""
    if touched is None or not touched.parent.is_relative_to(folder) or not folder.is_relative_to(checkout):
        return []
    return [
        file
        for below in folders_down_to(touched.parent, folder)[1:]
        for name in names
        for file in read(below / name, (f"{below.relative_to(checkout).as_posix()}/**",))
    ]


def read_rules(folder: Path, suffix: str, key: str) -> list[InstructionFile]:
    """A folder of rules, each limited to the globs under `key` in its front matter."""
    names = (Path(below, name) for below, _, names in os.walk(folder) for name in names)
    files = (file for path in sorted(names) if path.name.endswith(suffix) for file in read(path))
    return [file._replace(paths=globs_under(key, file.text)) for file in files]


def globs_under(key: str, text: str) -> tuple[str, ...]:
    """Read without YAML, which refuses the usual `globs: *.ts`. Globs that match every file limit nothing."""
    header, closed, _ = text.partition("\n---")
    if not (closed and header.startswith("---") and key in header):
        return ()
    entry = re.search(rf"^{key}[ \t]*:(.*(?:\n(?:[ \t#-].*|(?=\n)))*)", header, re.MULTILINE)
    written = re.sub(r"(?m)(?<!\S)#.*|^[ \t]*- ", "", entry[1]).strip() if entry else ""
    if written.startswith("[") and written.endswith("]"):
        written = written[1:-1]
    items = re.findall(r"(?:\{[^{}\n]*\}|[^,\n])+", written)
    globs = tuple(glob for item in items if (glob := item.strip(" \t\"'")) not in ("", "null", "~", "|", ">"))
    return () if {"**", "**/*"} & set(globs) else globs


def includes_in(text: str) -> list[str]:
    """What follows each `@` outside code and comments. Only some of them name a file."""
    if "@" not in text:
        return []
    prose = re.sub(r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|`[^`\n]*`|<!--.*?(?:-->|\Z)", " ", text)
    return [name.replace("\\ ", " ") for name in re.findall(r"(?<!\S)@((?:\\ |[^\s#])+)", prose)]


def included_path(including: Path, name: str) -> Path:
    return Path(os.path.normpath(including.parent / os.path.expanduser(name.replace("\0", ""))))


def with_includes(files: Iterable[InstructionFile], *within: Path) -> list[InstructionFile]:
    """Each file once, and after it those below one of `within` that it pulls in with `@path`."""
    seen: set[str] = set()
    tops = [os.path.join(os.path.realpath(top), "") for top in within]

    def expand(file: InstructionFile, depth: int) -> Iterator[InstructionFile]:
        if (real := os.path.realpath(file.path)) in seen:
            return
        seen.add(real)
        yield file
        for name in includes_in(file.text) if depth < _INCLUDE_DEPTH else ():
            path = included_path(file.path, name)
            if os.path.realpath(path).startswith(tuple(tops)):
                for included in read(path, file.paths):
                    yield from expand(included._replace(included_by=file.path), depth + 1)

    # What loads at the start goes first, so that a file that is reached both ways counts as that.
    return [each for file in sorted(files, key=lambda file: bool(file.paths)) for each in expand(file, 0)]
