"""Reads guards as they were typed, where YAML refuses `path: *.ts` or would lose `contains: #noqa`."""

import re

from kb.base import globs


def is_misread(written: str) -> bool:
    """Whether YAML takes a part of it for a comment or a tag."""
    return re.search(r"[ \t][#!]\S", written) is not None


def items_in(written: str) -> list[object]:
    """A mapping for each guard. What is no mapping stays text."""
    lines = [_without_comment(line.strip()) for line in written.split("\n")]
    if lines[0].startswith("[") and lines[-1].endswith("]"):
        lines = [f"- {item.strip()}" for item in globs.split(" ".join(lines)[1:-1]) if item.strip()]
    groups: list[list[str]] = []
    for line in filter(None, lines):
        if line.startswith("- ") or not groups:
            groups.append([])
        groups[-1].append(line.removeprefix("- ").strip())
    return [_item(group) for group in groups]


def _item(lines: list[str]) -> object:
    whole = " ".join(lines)
    if whole.startswith("{") and whole.endswith("}"):
        lines = re.split(r",(?= ?\w{1,20}:)", whole[1:-1])
    pairs = [line.partition(":") for line in lines]
    item = {key.strip(): _unquoted(value.strip()) for key, _, value in pairs}
    is_clear = len(item) == len(pairs) and all(colon and key.strip().isalpha() for key, colon, _ in pairs)
    return item if is_clear and None not in item.values() else whole


def _unquoted(value: str) -> str | None:
    """None where a quote is not closed."""
    if not value.startswith(("'", '"')):
        return value
    return value[1:-1] if len(value) > 1 and value[-1] == value[0] else None


def _without_comment(line: str) -> str:
    after_quotes = max(line.rfind('"'), line.rfind("'")) + 1
    comment = re.search(r"(?:^|[ \t])#(?:[ \t]|$)", line[after_quotes:])
    if line.startswith("#"):
        return ""
    return line[: after_quotes + comment.start()].rstrip() if comment else line
