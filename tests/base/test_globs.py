"""Globs mean what they mean in .gitignore, however a person types them in a note."""

import subprocess

import pytest

from kb.base import globs
from kb.notes.note import read_note

FILES = [
    "web", "a.ts", "a.tsx", "src/web/a.ts", "src/a.ts", "src/x/y/a.ts", "api/b1.py", "api/bb.py", "api/.env",
    "docs/web/x/a.md", "lib/*.c", "lib/a.c", "webs/a.ts",
]  # fmt: skip
GLOBS = [
    "web", "web/", "/web", "*.ts", "/*.ts", "src/*.ts", "src/**", "**/web/**", "src/**/a.ts", "src/*", "**", "*",
    "b?.py", "b[0-9].py", "b[!0-9].py", "b[^0-9].py", "api/*", "*/web", "lib/\\*.c", "*a*.ts*", "x/", "src/x/",
]  # fmt: skip


@pytest.mark.parametrize("lines", [*([glob] for glob in GLOBS), ["*.ts", "!src/*.ts"]], ids=" ".join)
def test_globs_match_the_files_that_git_ignores(tmp_path, lines):
    subprocess.run(["git", "init", "-q", "--template=", tmp_path], check=True)
    (tmp_path / ".gitignore").write_text("\n".join(lines))
    asked = subprocess.run(
        ["git", "check-ignore", *(f"./{file}" for file in FILES)],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert [f"./{file}" for file in FILES if globs.covers(lines, file)] == asked.stdout.split()


def test_braces_and_bracketed_folders_match_as_people_expect():
    assert [file for file in FILES if globs.matches("{src,webs}/*.{ts,{tsx,js}}", file)] == [
        "src/a.ts",
        "webs/a.ts",
    ]
    assert globs.matches("./app/[id]/*.tsx", "app/[id]/page.tsx")


def test_a_glob_that_would_make_a_pattern_backtrack_gets_its_answer():
    assert not globs.matches("*a" * 100 + "b", "a" * 250)
    assert not globs.matches("**/a/" * 60 + "b", "a/" * 200 + "c")
    assert not globs.matches("{a,b}" * 60, "c")


@pytest.mark.parametrize(
    "typed",
    [
        '["**/*.{ts,tsx}", "!web/gen/**"]',
        "[**/*.{ts,tsx}, !web/gen/**]",
        "**/*.{ts,tsx}, !web/gen/**  # not the generated ones",
        '"**/*.{ts,tsx},!web/gen/**"',
        "\n  - **/*.{ts,tsx}\n  - !web/gen/**",
        "\n  - '**/*.{ts,tsx}'\n  - !web\\gen\\**",
    ],
)
def test_paths_are_read_however_they_are_typed(typed):
    note = read_note("memories/a.md", f"---\npaths: {typed}\npinned: yes\n---\nUse tabs.\n".encode())
    assert (note.paths, note.pinned, note.problems) == (("**/*.{ts,tsx}", "!web/gen/**"), True, [])


@pytest.mark.parametrize("typed", ["../other/**", "~/web", "'*.{ts'", "a" + "{a,b}" * 9])
def test_a_limit_that_cannot_be_used_is_an_error_and_never_means_everywhere(typed):
    [error] = read_note("memories/a.md", f"---\npaths: {typed}\n---\nUse tabs.\n".encode()).errors
    assert error.message.startswith("`paths` cannot be used")
