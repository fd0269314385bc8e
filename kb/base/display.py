"""Keeps text from people, logs and models harmless where it is shown."""

import re

_CONTROL = "\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f"
# Joiners (U+200C, U+200D) and single variation selectors are left out: scripts and emoji need them.
_INVISIBLE = (
    "\u00ad\u034f\u061c\u115f\u1160\u180e\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\u3164\ufeff\uffa0"
    "\ufff9-\ufffb\ud800-\udfff\U000e0000-\U000e007f\U000e0100-\U000e01ef"
)
_HIDDEN = f"[{_CONTROL}{_INVISIBLE}]|\r(?!\n)|(?<![^\x00-\x7f])[\u200c\u200d](?![^\x00-\x7f])"
_HIDDEN += "|(?<=[\ufe00-\ufe0f])[\ufe00-\ufe0f]|(?<=[\u200c\u200d])[\u200c\u200d]"


def first_hidden(text: str) -> re.Match[str] | None:
    """The first control, invisible or direction-changing character."""
    return None if _is_plain(text) else re.search(_HIDDEN, text)


def printable(text: str) -> str:
    """Spell out each character that could drive a terminal or hide from a reader."""
    return text if _is_plain(text) else re.sub(_HIDDEN, lambda found: ascii(found[0])[1:-1], text)


def _is_plain(text: str) -> bool:
    """Spares most text the pattern, which is slow both to compile and to run."""
    return text.isascii() and text.replace("\n", "").isprintable()


def one_line(text: str, limit: int | None = None) -> str:
    """Printable, on one line, and cut at a word where it is longer than `limit`."""
    line = printable(" ".join(text.split()))
    if limit is None or len(line) <= limit:
        return line
    cut = line[: limit - 1]
    if " " in cut[limit // 2 :]:
        cut = cut.rpartition(" ")[0]
    return cut.rstrip(" ,;:") + "…"


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def encodable(text: str, encoding: str | None) -> str:
    """Spell out each character that a stream with this encoding could not write."""
    return text.encode(encoding or "utf-8", "backslashreplace").decode(encoding or "utf-8")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
