"""Damaged text gives each parser that kb wrote a result or a message, and never a traceback."""

import json
import re
import shlex
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest

from kb.base import project_names
from kb.base.calls import Call
from kb.base.errors import KbError
from kb.base.guard import Guard
from kb.base.guard_matching import first_match
from kb.base.model_exchange import Reply
from kb.base.model_failure import Stopped
from kb.base.patches import changes_in
from kb.base.secrets import find_secrets, redact
from kb.base.shell import commands_in
from kb.candidates.evidence import Evidence
from kb.candidates.record import Candidate, read_record, write_record
from kb.clients.installers.json_text import JsonText
from kb.clients.readers.own_words import own_words
from kb.clients.registry import client_named
from kb.hook.payloads import read_event
from kb.notes import front_matter
from kb.notes.links import links_in
from kb.notes.note import read_note
from kb.review.models.lesson_answers import Lessons
from kb.review.providers.json_answers import read_answer
from kb.sharing.importing.pieces import pieces_of, read_source
from kb.sharing.importing.sections import sections_of
from kb.store.format import require_known_format
from tests.helpers import commit_note, write
from tests.reliability.form import chance, scaled

TRIALS = scaled(150, 10_000)
PIECES = [
    *"\n\n\r\t :,-#&*!|>?%@`'\"\\/[]{}()<=$;.0aé数🚢\0\x1b\x85\u2028\ufeff\u202e",
    "\r\n", "---\n", "\n...\n", "\n  ", "\n- ", ": ", " #", "```", "//", "/*", "null", "../", "\\u", "\\ud800", "%00",
    "9" * 5000, "[" * 2000, "1e999", "9999-99-99",
]  # fmt: skip
NOTE = """---
name: release
description: "Use when: releasing"
scope: github.com/acme/harbor
keywords: [tag, 'ship it']
expires: 2030-01-01
# Why it matters
depends_on:
  - {path: package.json, contains: pnpm}
  - resource: warehouse.orders
    revision: 7
metadata:
  origin: learned
  depends_on: '[{"path": "a.toml"}]'
links: |
  deploys
---
# Release

See [[deploys]] and [the notes](../b.md#top).

## Steps
1. Run `make tag`.
"""
RECORD = Candidate(
    "0a1b2c3d",
    "memory",
    "update",
    "memories/a.md",
    NOTE,
    "Why.",
    (Evidence("r1", "Tag it."),),
    removes={"memories/b.md": "0" * 40},
)
GUARDS = [Guard("git push"), Guard(path="web/gen/**"), Guard(path="*.ts", contains="as any")]
PATCH = """*** Begin Patch
*** Update File: web/a.js
*** Move to: web/a.ts
@@ function
-a
+a as any
*** Delete File: web/gen/b
*** End Patch"""
SETTINGS = '{\n  // Mine\n  "theme": "dark", /* a */ "hooks": {"Stop": [1, {"a": "b"},]},\n  "n": 1.5\n}\n'
ANSWER = {
    "proposals": [
        {"kind": "memory", "text": "Tag it.", "why": "So.", "evidence": [{"run": "r1", "quote": "Tag"}]}
    ]
}


def damaged(text, rng):
    for _ in range(rng.choice([1, 1, 2, 3, 8])):
        at, other = rng.randint(0, len(text)), rng.randint(0, len(text))
        added = rng.choice([rng.choice(PIECES)] * 3 + ["", text[other : other + rng.randint(1, 30)]])
        text = text[:at] + added + text[at + rng.choice([0, 0, 1, 1, 5, 30]) :]
    return text


def a_note(text):
    for path in ("memories/a.md", "skills/release/SKILL.md"):
        note = read_note(path, text.encode())
        assert all(problem.line >= 1 for problem in note.problems)
        assert all(isinstance(link, str) for link in links_in(path, note.body))


def a_splice(text):
    try:
        before = front_matter.parse(text)
    except front_matter.Malformed:
        return
    for key in ("scope", "new"):
        after = front_matter.parse(front_matter.splice(text, {key: "a: b"}))
        values = {name: entry.value for name, entry in after.entries.items()}
        assert values == {name: entry.value for name, entry in before.entries.items()} | {key: "a: b"}
        assert after.body == before.body


def a_record(text):
    with suppress(KbError):
        json.dumps(read_record("pending", "0a1b2c3d.md", text.encode(), Path()).as_json())


def the_texts_in_a_record(text):
    record = replace(RECORD, content=text, why=text, evidence=(Evidence(text, text),), repository=Path())
    assert read_record("pending", f"{record.id}.md", write_record(record), Path()) == record


def an_imported_file(text):
    for name in ("AGENTS.md", "rule.mdc", "release/SKILL.md"):
        with suppress(KbError):
            file = write(Path(name).absolute(), text)
            assert all(piece.name or piece.left_out for piece in pieces_of(file, read_source(file)))


def sections(text):
    text = text.replace("\r", "")
    assert all(section.text in text for section in sections_of(text))


def a_clients_settings(text):
    try:
        document = JsonText(text, comments=True, trailing_commas=True)
    except (ValueError, RecursionError):
        return
    if isinstance(before := document.value, dict):
        document.put(["added"], {"a": [1]})
        assert document.value == before | {"added": {"a": [1]}}
        document.remove(["added"])
        assert document.value == before


def a_shell_command(text):
    assert all(isinstance(word, str) for command in commands_in(text) for word in command.words)


def a_guarded_line(text):
    """A command that stands whole before the damage is still found, and one that is quoted never is."""
    first_match(GUARDS, Call("/srv/app", text), "/srv/app", ["web/**"])
    assert first_match(GUARDS, Call("/srv/app", f"git push\n{text}"), "/srv/app") == GUARDS[0]
    assert not first_match(GUARDS, Call("/srv/app", f"echo {shlex.quote(text)}"), "/srv/app")


def a_patch(text):
    changes = tuple(changes_in(text))
    assert all(change.path and change.path in text for change in changes)
    assert all(line in text for change in changes for line in change.added.split("\n"))
    first_match(GUARDS, Call("/srv/app", changes=changes), "/srv/app")


def a_notes_guards(text):
    note = read_note("memories/a.md", f"---\nguards:{text}\n---\nUse pnpm.".encode())
    first_match(note.guards, Call("/srv/app", "npm i > web/a.ts"), "/srv/app")
    assert all(any(guard) and guard.description for guard in note.guards)


def a_hooks_payload(text):
    with suppress(KbError):
        event = read_event(client_named("claude"), text.encode())
        assert event is None or event.kind == "prompt"


def a_models_answer(text):
    with suppress(Stopped):
        assert isinstance(read_answer(Reply(text), Lessons, "a model").proposals, list)


def a_message(text):
    assert set(own_words(text)) <= {*text, "\n", " "}


def a_remote(text):
    name = project_names.normalise(text)
    assert name == name.lower()


def the_format_marker(text):
    with suppress(KbError):
        require_known_format("kb.toml", text.encode())


def redaction(text):
    assert not find_secrets(redact(text))


SAMPLES = {
    a_note: NOTE,
    a_splice: NOTE,
    a_record: write_record(RECORD).decode(),
    the_texts_in_a_record: "No: use 'pnpm' #1\n---\nnot npm.",
    an_imported_file: NOTE,
    sections: NOTE,
    a_clients_settings: SETTINGS,
    a_shell_command: """cd web && X=1 npm test -- "a b" 2>&1 | tail -n 5; (bash -lc 'make $(pwd)')""",
    a_guarded_line: f"""(cd web; sed -i -e s/a/b/ gen/a) && mv -t ~/b a >log; pushd ..; cp a b; popd
        git rm -r -- "$A"/b; apply_patch <<'EOF'\n{PATCH}\nEOF""",
    a_patch: PATCH,
    a_notes_guards: "\n  - command: npm 'i'\n  - {path: **/*.{ts,js}, contains: #a}\n  - path: web/**",
    a_hooks_payload: json.dumps(
        {"hook_event_name": "UserPromptSubmit", "prompt": "Go", "transcript_path": "~/a.jsonl"}
    ),
    a_models_answer: f"```json\n{json.dumps(ANSWER)}\n```",
    a_message: "<system-reminder>Be brief.</system-reminder>Use pnpm.\n<kb-context>A note.</kb-context>",
    a_remote: "ssh://git@example.com:22/Acme/Harbor.git",
    the_format_marker: "# kb\nformat = 1\n",
    redaction: 'curl -u dev:Otter-41f7 "https://a:Maple_93b7@example.com" -d \'{"password": "Quartz-77a1"}\'',
}


@pytest.mark.parametrize("read", SAMPLES, ids=lambda read: read.__name__)
def test_a_parser(read, count):
    rng = chance(read.__name__)
    for text in (SAMPLES[read], *(damaged(SAMPLES[read], rng) for _ in range(TRIALS))):
        try:
            read(text)
        except Exception as failure:
            failure.add_note(f"On: {text!r}")
            raise
    count("damaged texts given to a parser", TRIALS)


def test_any_query_still_finds_its_note(knowledge, repo, count):
    commit_note(repo, "memories/a.md", "Walrus invoices are numbered by year.\n")
    rng = chance("query")
    for _ in range(TRIALS // 10):
        query = "walrus " + damaged('"fiscal year" OR NEAR(a b) c* -d:e', rng)
        # A quoted phrase must be in the note, so only the query without quotes is sure to find it.
        assert [found.path for found in knowledge.search(query)] in ([], ["memories/a.md"]), query
        unquoted = re.sub('["“”]', " ", query)
        assert [found.path for found in knowledge.search(unquoted)] == ["memories/a.md"], query
        count("damaged texts given to a parser")
