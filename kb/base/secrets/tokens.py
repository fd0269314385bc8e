"""Finds keys and tokens by their shape, wherever they stand."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby

from kb.base.secrets.finding import Finding, pattern
from kb.base.secrets.providers import AWS_KEY_ID, JWT, MARKED, PREFIXED
from kb.base.secrets.values import is_placeholder, is_random, is_wordy

_TOKEN_CHARACTERS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-.~"
_SHAPE = bytes(ord("a") if byte in _TOKEN_CHARACTERS else ord(" ") for byte in range(256))
_SHORTEST = b"a" * 16
_PIECES = bytes.maketrans(b"_-.~", b"    ")
# A token also starts right after an escape such as \n or %3D.
_ESCAPE = r"\\[nrt]|\\u[0-9a-f]{4}|%[0-9A-F]{2}"
_AWS_SECRET = r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{40}(?![A-Za-z0-9+/=])"


def scan(text: str, narrow: bytes) -> list[Finding]:
    found: list[Finding] = []
    shape = narrow.translate(_SHAPE)
    start = shape.find(_SHORTEST)
    while start >= 0:
        end = shape.find(b" ", start)
        end = len(text) if end < 0 else end
        if _is_unlike_a_name(narrow[start:end]):
            end = _scan_run(text, start, end, found)
        start = shape.find(_SHORTEST, end)
    return found


def holds_random_run(text: str) -> bool:
    return any(is_random(run) and len(set(run)) > 10 for run in pattern(r"[\w+/-]{20,}").findall(text))


def _is_unlike_a_name(run: bytes) -> bool:
    """A quick test that passes over most names in code and paths, which are short words joined."""
    for piece in run.translate(_PIECES).split():
        if len(piece) > 15 or (len(piece) > 3 and not piece.isdigit() and not _is_plain_word(piece)):
            return True
    return False


def _is_plain_word(piece: bytes) -> bool:
    return piece.isalpha() and (piece[1:].islower() or piece.isupper())


def _scan_run(text: str, start: int, end: int, found: list[Finding]) -> int:
    """Adds the tokens that start in one run of token characters, and returns how far it read."""
    prefixes, shapes = _prefixes()
    if start and (escape := pattern(_ESCAPE).match(text, start - 1)):
        start = escape.end()
    run, at = text[start:end], start
    while at < end and (prefix := prefixes.search(run, at - start)):
        kind, rest = shapes[prefix[0]]
        body = pattern(rest).match(text, start + prefix.end())
        at = body.end() if body else start + prefix.end()
        token = text[start + prefix.start() : at]
        if not body or is_placeholder(body[0]) or is_wordy(token) or (kind == JWT and "." not in token):
            continue
        found.append(Finding(at - len(token), at, kind))
        if kind == AWS_KEY_ID:
            found += _aws_secret(text, at)
    if len(run) > 32:
        near = text[max(0, start - 14) : end]
        for kind, mark, whole in MARKED:
            for match in pattern(whole).finditer(_unescaped(near)) if mark in near else ():
                if not is_placeholder(match[0]):
                    found.append(
                        Finding(end - len(near) + match.start(), end - len(near) + match.end(), kind)
                    )
    return max(at, end)


def _unescaped(text: str) -> str:
    return pattern(_ESCAPE).sub(lambda escape: " " * len(escape[0]), text)


def _aws_secret(text: str, after: int) -> Iterator[Finding]:
    """The secret half of an AWS key has no prefix, but it usually follows the half that has."""
    for match in pattern(_AWS_SECRET).finditer(text, after, after + 160):
        if is_random(match[0]) and not match[0].islower() and not is_placeholder(match[0]):
            yield Finding(*match.span(), "AWS secret key")


@cache
def _prefixes() -> tuple[re.Pattern[str], dict[str, tuple[str, str]]]:
    shapes = {prefix: (kind, rest) for kind, prefixes, rest in PREFIXED for prefix in prefixes.split()}
    # Grouped by first letter, and the longer first, so that sk-ant- is tried before sk-.
    groups = groupby(sorted(shapes, reverse=True), key=lambda prefix: prefix[0])
    choices = (f"{first}(?:{'|'.join(re.escape(prefix[1:]) for prefix in group)})" for first, group in groups)
    return pattern(f"(?<![A-Za-z0-9])(?:{'|'.join(choices)})"), shapes
