"""Before 3.11.5, Python matches a possessive group such as `(?:ab)++` wrongly, and can hang on one."""

import ast
import re
from pathlib import Path

import pytest

import kb

ESCAPE_OR_CLASS = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]", re.DOTALL)
POSSESSIVE_GROUP = re.compile(r"\)(?:[*+?]|\{[\d,()]+\})\+")


def text_of(node):
    """What an f-string puts in may be a group, so it counts as one."""
    if isinstance(node, ast.JoinedStr):
        return "".join(part.value if isinstance(part, ast.Constant) else "()" for part in node.values)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def lines_with_a_possessive_group(source):
    return {
        node.lineno
        for node in ast.walk(ast.parse(source))
        if POSSESSIVE_GROUP.search(ESCAPE_OR_CLASS.sub("x", text_of(node)))
    }


def test_no_pattern_has_a_possessive_group():
    root = Path(kb.__file__).parent
    found = [
        f"{file.relative_to(root)}:{line}"
        for file in sorted(root.rglob("*.py"))
        for line in sorted(lines_with_a_possessive_group(file.read_bytes()))
    ]
    assert not found, "write (?>(?:…)+) in place of (?:…)++"


@pytest.mark.parametrize(
    ("source", "found"),
    [
        (r'r"(?:a|b)++"', True),
        (r'r"(a\\)*+"', True),
        (r'r"(?:ab){2,}+"', True),
        (r'("(?:a" "b)" "?+")', True),
        (r'rf"{WORD}*+"', True),
        (r'rf"(?:ab){{1,{MOST}}}+"', True),
        (r'r"(?>(?:a|b)+)"', False),
        (r'r"\)++[)*+]\w{2}+"', False),
    ],
)
def test_the_search_tells_a_possessive_group_from_what_is_safe(source, found):
    assert bool(lines_with_a_possessive_group(source)) == found
