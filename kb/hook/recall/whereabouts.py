"""Where in its project an agent is at work, which decides whether it needs a note that has `paths`."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from kb.base import globs

_PROMPT_EDGE, _MOST_PATHS, _LONGEST_PATH = 4000, 200, 1000


class Whereabouts:
    """Nothing is worked out until a note with `paths` asks."""

    def __init__(
        self,
        checkout: Path | None,
        folder: str = "",
        prompt: str = "",
        touched: Callable[[], Iterable[str]] = tuple,
    ) -> None:
        """`folder` is where the agent started. `touched` gives the files and command lines of its latest calls."""
        if len(prompt) > 2 * _PROMPT_EDGE:
            prompt = f"{prompt[:_PROMPT_EDGE]} {prompt[-_PROMPT_EDGE:]}"
        self._checkout, self._folder, self._prompt, self._touched = checkout, folder, prompt, touched

    @classmethod
    def here(cls, checkout: Path | None, prompt: str) -> "Whereabouts":
        """In this process's folder or, if that is no part of the project, at the project's root."""
        return cls(checkout, os.curdir, prompt)

    def is_within(self, paths: Sequence[str]) -> bool:
        """Whether it has started or worked where these hold, or the prompt names such a place."""
        return any(_holds_at(paths, path) for path in (*self._named, *self._worked_on))

    def is_elsewhere(self, paths: Sequence[str]) -> bool:
        """Whether its folder or its prompt puts it in one part of the project, and these hold in another."""
        return self._is_in_one_part and not any(map(globs.is_floating, paths)) and not self.is_within(paths)

    @cached_property
    def _root(self) -> str:
        return os.path.realpath(self._checkout or self._folder)

    @cached_property
    def _start(self) -> str:
        with suppress(OSError):  # The working directory may have been deleted.
            folder = os.path.realpath(self._folder or self._root)
            if Path(folder).is_relative_to(self._root):
                return folder
        return self._root

    @cached_property
    def _named(self) -> list[str]:
        return self._from_root([self._start, *self._paths_in(self._prompt)])

    @cached_property
    def _is_in_one_part(self) -> bool:
        """Neither "the tests" nor "and/or" says where the work is."""
        spelled_out = self._from_root(path for path in self._paths_in(self._prompt) if "/" in path)
        tops = {path.partition("/")[0] for path in spelled_out} - {""}
        return self._start != self._root or any(os.path.isdir(f"{self._root}/{top}") for top in tops)

    @cached_property
    def _worked_on(self) -> list[str]:
        latest_first = reversed(list(self._touched()))
        return self._from_root(path for text in latest_first for path in self._paths_in(text))

    @cached_property
    def _names_at_start(self) -> set[str]:
        with suppress(OSError):
            return set(os.listdir(self._start))
        return set()

    def _paths_in(self, text: str) -> Iterator[str]:
        """The words that have the shape of a path, or that name something in the agent's folder."""
        if " " in text and os.path.exists(os.path.join(self._start, text)):
            yield text
            return
        for word in re.split(r"""[\s`'"<>,;|=]+""", text):
            word = word.lstrip("@(").partition("#")[0]
            if "://" not in word:
                word = word.partition(":")[0].rstrip(".!?)")
                if "/" in word or "." in word or word in self._names_at_start:
                    yield word

    def _from_root(self, written: Iterable[str]) -> list[str]:
        """Those inside the project, each folder with a closing `/`."""
        found = []
        for path in islice(dict.fromkeys(written), _MOST_PATHS):
            if len(path) > _LONGEST_PATH or not path.isprintable():
                continue
            file = os.path.join(self._start, os.path.expanduser(path))
            # People name a file from the project's root, wherever the agent has started.
            top = path.partition("/")[0]
            if top not in ("", ".", "..", *self._names_at_start) and os.path.lexists(f"{self._root}/{top}"):
                file = os.path.join(self._root, path)
            real = Path(os.path.realpath(file))
            if real.is_relative_to(self._root):
                inside = "/".join(real.relative_to(self._root).parts)
                found.append(f"{inside}/" if path.endswith("/") or os.path.isdir(real) else inside)
        return found


def _holds_at(paths: Sequence[str], path: str) -> bool:
    if globs.covers(paths, path):
        return True
    excluded = [glob[1:] for glob in paths if glob.startswith("!")]
    return (
        path.endswith("/")
        and any(globs.leads_into(glob, path) for glob in paths)
        and not globs.covers(excluded, path)
    )
