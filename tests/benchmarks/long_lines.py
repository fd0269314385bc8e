"""Gives one long line to each part of kb that reads text, and reports any that takes more than linear time.

    python -m tests.benchmarks.long_lines

This finds what `patterns` cannot: a loop around a pattern, or a library's parser. The exit code is 1 when four
times the line costs over nine times the CPU time.
"""

import sys
import time
from contextlib import suppress

from kb.base.display import one_line
from kb.base.errors import KbError
from kb.base.secrets import redact
from kb.base.shell import commands_in
from kb.clients.installers.json_text import JsonText
from kb.clients.readers.own_words import own_words
from kb.notes.links import links_in
from kb.notes.note import read_note
from kb.review.builtin.lessons import as_lesson
from kb.review.builtin.statements import statements_in
from kb.runs.run import Run
from kb.sharing.importing.sections import sections_of
from kb.text.comparison import fingerprint
from kb.text.words import query_terms, searchable
from kb.web.markdown import rendered

SHORT, LONG, MOST_GROWTH = 8_000, 32_000, 9
REPEATED = [
    *"a 1-.\t\n\"'`*_#[(<{>,:/\\é数", "aA", "a ", "a.", "a/", "a-", "a: ", "[a](", "[[a", "![", "<a>", "<a ", "`a``",
    "**a ", "- ", "a://", "a://b:c", "a@", "password=", "password=Zx81!kq0 ", "token: ", "-----BEGIN ", "-p ",
    "\x1b[", "$(", "a && ", "/*", "<system-reminder>", "always ", "never use a, ", "remember that ", "don't ",
]  # fmt: skip
READERS = {
    "redaction": redact,
    "a note's body": lambda line: read_note("memories/a.md", line.encode()),
    "front matter": lambda line: read_note("memories/a.md", f"---\nkeywords: {line}\n---\nBody".encode()),
    "links": lambda line: links_in("memories/a.md", line),
    "sections": sections_of,
    "the page's Markdown": rendered,
    "indexing": searchable,
    "a query": query_terms,
    "comparison": fingerprint,
    "a subject": lambda line: one_line(line, 72),
    "a message in a log": own_words,
    "a shell command": commands_in,
    "a request": lambda line: list(statements_in(Run(line))),
    "kb learn": lambda line: as_lesson(line, Run(line)),
    "a client's settings": lambda line: JsonText(line, comments=True, trailing_commas=True),
}


def seconds(read, repeated, length):
    line = repeated * (length // len(repeated)) + "!"
    started = time.process_time()
    with suppress(KbError, ValueError, RecursionError):
        read(line)
    return time.process_time() - started


def main():
    slow = 0
    for name, read in READERS.items():
        worst = 0.0
        for repeated in REPEATED:
            cost = seconds(read, repeated, LONG)
            if cost > 0.02:
                # Other lengths each time, so that no cache answers.
                short, cost = (
                    min(seconds(read, repeated, n + 40 * k) for k in (1, 2)) for n in (SHORT, LONG)
                )
                if cost > max(0.02, MOST_GROWTH * short):
                    slow += 1
                    print(f"  {name}: {short:.3f} s, then {cost:.3f} s, on {repeated!r} * n", flush=True)
            worst = max(worst, cost)
        print(f"{name}: at most {worst:.3f} s on {LONG:,} characters", flush=True)
    print(f"{len(READERS)} readers, {len(REPEATED)} lines each, {slow} slower than linear")
    return bool(slow)


if __name__ == "__main__":
    sys.exit(main())
