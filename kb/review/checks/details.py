"""The addresses, commands, paths and numbers of a lesson, and whether a session has them."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import Literal, NamedTuple

from kb.text.sentences import sentences
from kb.text.words import composed

_ADDRESS = re.compile(
    r"(?<![a-z0-9+.-])[a-z][a-z0-9+.-]{1,15}://[!#-&*-;=?-Z^_a-z~]+"
    r"|(?<![\w.+-])[\w.+-]{1,64}@[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){0,6}\.[a-z]{2,20}\b"
    r"|(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)",
    re.ASCII | re.IGNORECASE,
)
_NUMBER = re.compile(r"(?<![A-Za-z0-9.])[0-9]+(?:[.:][0-9]+)*")
_PLACEHOLDER = r"<[\w -]{1,40}>|\{[\w -]{1,40}\}|\.\.\.$|\b[xX]\.[yY]\.[zZ]\b"
_WORD = re.compile(r"""(?>(?:<[\w -]{1,40}>|[^\s"'`,;()\[\]\u2e80-\uffef])+)""")
_PATH_OR_FLAG = re.compile(r"^(?:~|\.{1,2})?/\w|\w/$|/.*/|^--?[a-z]|\w\w\.[a-z][a-z0-9]{1,4}(?:$|/)|^\.\w\w")


class Detail(NamedTuple):
    kind: Literal["address", "code", "number"]
    """`code` is a command, path or flag."""
    text: str


def details_in(text: str) -> list[Detail]:
    """Each once. Code is what stands in backticks, and any word that is shaped like a path or a flag."""
    found = [Detail("address", address.rstrip(".,:;!?*_")) for address in _ADDRESS.findall(text)]
    for number, block in enumerate(re.split(r"(?m)^[ \t]*```.*", text)):
        if number % 2:
            found += _commands_in(block.replace("\\\n", " "))
        else:
            found += (detail for sentence in sentences(block) for detail in _details_of_prose(sentence))
    return list(dict.fromkeys(found))


class SessionText:
    """Texts in which details are looked up, whatever their case."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = texts
        self._words_of = cache(_words)

    def has(self, detail: Detail) -> bool:
        wanted = composed(detail.text).lower()
        if detail.kind == "number":
            return wanted in self._numbers
        if detail.kind == "address":
            return self._has_address(wanted)
        return self._has_code(wanted)

    @cached_property
    def _text(self) -> str:
        return composed("\n".join(self._texts)).lower().replace("\\\n", " ")

    @cached_property
    def _numbers(self) -> set[str]:
        """3.11.7 also holds 3.11, and v20 holds 20."""
        found = (re.split(r"(?=[.:])", number) for number in re.findall(r"[0-9]+(?:[.:][0-9]+)*", self._text))
        return {"".join(parts[:count]) for parts in found for count in range(1, min(len(parts), 4) + 1)}

    def _has_address(self, address: str) -> bool:
        """People leave out the scheme. example.co is not in example.com."""
        bare = address.rpartition("://")[2].rstrip("/")
        return re.search(rf"(?<![a-z0-9.-]){re.escape(bare)}(?![a-z0-9-]|\.[a-z0-9])", self._text) is not None

    def _has_code(self, code: str) -> bool:
        """Whether one line has the words of `code` in order. It may have other arguments between them."""
        wanted = [word for word in _words(code) if not re.fullmatch(_PLACEHOLDER, word)]
        pieces = (piece.strip("./") for word in wanted for piece in re.split(_PLACEHOLDER, word))
        clue = max(pieces, key=len, default="")
        if clue not in self._text:
            return False
        for line in self._text.splitlines():
            if clue in line:
                remaining = iter(self._words_of(line))
                if all(any(_names(word, other) for other in remaining) for word in wanted):
                    return True
        return not wanted


def _details_of_prose(sentence: str) -> Iterator[Detail]:
    for number, part in enumerate(sentence.split("`")):
        if number % 2:
            yield from _commands_in(part)
            continue
        for word in _words(_ADDRESS.sub(" ", part)):
            if _PATH_OR_FLAG.search(word[:200]):
                yield Detail("code", word)
            else:
                yield from (Detail("number", digits) for digits in _NUMBER.findall(word))


def _commands_in(code: str) -> Iterator[Detail]:
    for line in code.splitlines():
        uncommented = re.split(r"(?:^|\s)# ", line.strip().removeprefix("$ "))[0]
        for command in map(str.strip, re.split(r"&&|\|\|?|; ", uncommented)):
            if command and not _ADDRESS.fullmatch(command):
                yield Detail("code", command)


def _words(text: str) -> list[str]:
    return [word.strip("*").rstrip(".:!?") or word for word in _WORD.findall(text)]


def _names(word: str, other: str) -> bool:
    """Whether `word` is `other` or a whole part of it, as `web/` is of /home/dana/web/package.json."""
    if word == other:
        return True
    pieces = re.split(_PLACEHOLDER, word)
    if len(pieces) > 1:
        return other.startswith(pieces[0]) and other.endswith(pieces[-1])
    name = word.removeprefix("./").rstrip("/")
    if not name or name not in other:
        return False
    # A path from the root means something else when it is cut short.
    ending = r"/?$" if name.startswith(("/", "~")) else r"(?![a-z0-9_-]|\.[a-z0-9])"
    return re.search(rf"(?<![a-z0-9_.-]){re.escape(name)}{ending}", other) is not None
