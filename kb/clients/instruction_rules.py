"""The rules in an instruction file's text, as a review reads them and as a conflict later shows them."""

import re
from zlib import crc32

from kb.base.secrets import find_secrets
from kb.base.secrets.finding import REDACTED

_MOST_CHARACTERS = 200_000


def rules_in(text: str) -> list[tuple[int, str]]:
    """Each with the number of its first line."""
    return _unwrapped(_sendable(text))


def digest(rule: str) -> str:
    """Enough to know the rule again, but not to read it: its file may be private."""
    return f"{crc32(' '.join(rule.split()).encode(errors='replace')):08x}"


def _sendable(text: str) -> str:
    """Without secrets, comments and front matter. Each line keeps its number."""
    for found in reversed(find_secrets(text)):
        text = (
            text[: found.start]
            + REDACTED
            + "\n" * text.count("\n", found.start, found.end)
            + text[found.end :]
        )
    unsaid = r"\A---[ \t]*\n.*?\n---[ \t]*$|<!--.*?(?:-->|\Z)"
    return re.sub(
        unsaid, lambda found: "\n" * found[0].count("\n"), text[:_MOST_CHARACTERS], flags=re.S | re.M
    )


def _unwrapped(text: str) -> list[tuple[int, str]]:
    """A line that starts in lower case goes on from the one before."""
    lines: list[tuple[int, list[str]]] = []
    is_open = False
    for number, written in enumerate(text.split("\n"), 1):
        line = written.strip()
        says_something = any(map(str.isalnum, line)) and not line.startswith(("```", "~~~"))
        if says_something and is_open and line.lstrip("`(")[:1].islower():
            lines[-1][1].append(line)
        elif says_something:
            lines.append((number, [line]))
        is_open = says_something and not line.startswith("#")
    return [(number, " ".join(parts)) for number, parts in lines]
