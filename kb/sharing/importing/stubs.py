"""Recognises text that holds no rule: a pointer to other files, or what a tool wrote in place of one."""

import re

from kb.sharing.importing.search import INSTRUCTIONS
from kb.sharing.importing.sections import Section
from kb.text.sentences import sentences

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_LINK = r"\[[^\]\n]*\]\([^):\n]*\.mdc?\)"
_POINTER = re.compile(rf"\s*(?:[-*+]\s+)?(?:@\S+\.\w+|{_LINK})\s*")
_INDEX_ENTRY = re.compile(rf"^[ \t]*[-*+][ \t]+{_LINK}.*", re.MULTILINE)
_CLAUDE_INIT = (
    "This file provides guidance to Claude Code (claude.ai/code) when working with code in this repository."
)
_LONGEST_STUB = 400


def without_index(text: str) -> str:
    """MEMORY.md sums up each file beside it in a line. The other lines keep their numbers."""
    return _INDEX_ENTRY.sub("", text)


def why_a_stub(text: str, own_name: str) -> str:
    """Of a whole file. Empty where it is none."""
    said = "\n".join(line for line in _COMMENT.sub("", text).split("\n") if not line.startswith("#")).strip()
    headings = [line for line in text.split("\n") if line.startswith("#")]
    if not said or len(said) > _LONGEST_STUB or len(headings) > 1:
        return ""
    named = {name for name in INSTRUCTIONS if name in said.lower()} - {own_name.lower()}
    if named and len(sentences(said.replace(_CLAUDE_INIT, ""))) == 1:
        return "it only points to another instruction file"
    opening = text.lstrip().partition("\n")[0].lower()
    if opening.startswith("<!--") and "generated" in opening and re.search(r"\.mdc?\b", said):
        return "it is a generated stub"
    return ""


def why_no_rule(section: Section) -> str:
    """Empty where the section may hold one."""
    if not section.below_heading.strip(" \t\n-*_"):
        title = section.titles[-1] if section.titles else ""
        is_label = title.isascii() and len(title.split()) < 2
        return "it is a heading with nothing under it" if is_label else ""
    said = _COMMENT.sub("", section.below_heading)
    if " ".join(said.split()) == _CLAUDE_INIT:
        return "it is the opening that Claude Code generates"
    if not said.strip():
        return "it holds only a comment"
    if all(_POINTER.fullmatch(line) for line in said.split("\n") if line.strip()):
        return "it only points to other files"
    return ""
