"""A made-up secret, by whatever way it comes in, reaches no prompt, no Git object and no file of the state."""

import json
from collections import defaultdict
from contextlib import suppress

import pytest

from kb import KbError
from tests.helpers import HARBOR, all_git_objects, all_local_state, commit_note, write, write_runs
from tests.logs.samples import age, lines
from tests.logs.test_properties import LOGS
from tests.made_up_secrets import made_up_secrets
from tests.reliability import lessons
from tests.reliability.form import SEED, some
from tests.review.models.knowledge import CORRECTION, lesson
from tests.review.models.server import proposes, serving

SECRETS = made_up_secrets(SEED)
MODEL = {"model": "openai:gpt-4o-mini", "cost_limit": 0.05}


@pytest.fixture
def server(home, monkeypatch):
    yield from serving(monkeypatch)


def leaks(repo, server=None):
    """Whatever the case, since a project's name and a file's are put in lower case."""
    places = {
        "Git": all_git_objects(repo),
        "the state": all_local_state(repo),
        "a prompt": "\n".join(each.text for each in server.requests).encode() if server else b"",
    }
    return [
        (place, secret.kind)
        for place, content in ((place, content.lower()) for place, content in places.items())
        for secret in SECRETS
        if secret.value.lower().encode() in content
    ]


def test_the_search_for_leaks_finds_one(repo, git):
    git("hash-object", "-w", "--stdin", stdin=SECRETS[0].text)
    write(repo / ".git/kb/stray", SECRETS[1].text)
    assert leaks(repo) == [("Git", SECRETS[0].kind), ("the state", SECRETS[1].kind)]


def test_in_every_field_of_a_run_that_is_reviewed_and_learned_from(knowledge, repo, home, server, count):
    planted = some(SECRETS, 4)
    for number, (_, text, _) in enumerate(planted):
        failed = {"name": "bash", "input": f"make deploy {text}", "output": {"a": [text]}, "ok": False}
        tools = [failed, {"name": text, "input": {"a": text}, "output": text, "folder": text}]
        fields = dict.fromkeys(("agent", "session", "project", "answer", "folder", "previous"), text)
        request = f"{lessons.lesson(number)}\n\nRemember that we log in with {text}"
        run = {**fields, "id": f"{text} {number}", "request": request, "tools": tools, "sources": [text]}
        log = write_runs(home / f"{number}.jsonl", run)
        proposed = knowledge.review(log).candidates
        assert proposed and knowledge.review(log, **MODEL).requests
        for id in proposed:
            knowledge.accept(id)
    assert "[redacted]" in server.requests[-1].text
    assert leaks(repo, server) == []
    count("kinds of secret in every field of a run", len(planted))


@pytest.mark.parametrize("name", LOGS)
def test_in_every_text_of_a_clients_log(knowledge, repo, home, name, count):
    def texts(value, path=()):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            inner = (*path, key) if isinstance(key, str) else path
            if isinstance(item, str):
                yield inner, value, key
            elif isinstance(item, dict | list):
                yield from texts(item, inner)

    records, fields = json.loads(json.dumps(LOGS[name])), defaultdict(list)
    for path, container, key in texts(records):
        fields[path].append((container, key, container[key]))
    for number, path in enumerate(some(fields, 2, name)):
        for container, key, text in fields[path]:
            container[key] = f"{text} {SECRETS[number % len(SECRETS)].text}"
        log = age(write(home / f"logs/{number}.jsonl", lines(records)), 9000)
        with suppress(KbError):  # With a secret in a field such as `type`, it is no log.
            knowledge.ingest(log)
        for container, key, text in fields[path]:
            container[key] = text
        assert leaks(repo) == [], path
        knowledge.clear_runs()  # Or the next log's runs would pass for those already stored.
        count("fields of clients' logs with a secret")


@pytest.mark.parametrize(
    "key", ["text", "why", "description", "keywords", "name", "path", "term", "quote", "run"]
)
def test_in_a_models_answer(knowledge, repo, server, key, count):
    for number, (_, text, _) in enumerate(some(SECRETS, 1, key)):
        run = knowledge.record({"id": f"r{number}", "request": CORRECTION}).id
        server.script(proposes(lesson(**{"run": run, key: [text] if key == "keywords" else text})))
        assert knowledge.review(**MODEL).requests
        assert leaks(repo, server) == []
        if knowledge.candidates():
            knowledge.clear_runs()  # Or the next answer would only repeat this one.
        count("answers of a model with a secret")


def test_in_learn_edit_and_commit(kb, repo, server, propose, count):
    planted, note = some(SECRETS, 3), "memories/deploys.md"
    candidate = propose("Invoices are numbered by the ledger service.")
    commit_note(repo, note, "We deploy on Tuesdays.\n")
    for key, value in reversed(MODEL.items()):
        kb("config", key, value)
    for number, (kind, text, value) in enumerate(planted):
        body, header = f"Log in with {text}\n", f"---\ndescription: {json.dumps(text)}\n---\nLog in.\n"
        refused = [kb("learn", "-", "--yes", stdin=f"Remember to log in with {text}", code=1)]
        for name in (candidate.id, note, "skills/login"):
            refused += [
                kb("edit", name, "--file", "-", "--yes", stdin=each, code=1) for each in (body, header)
            ]
        write(repo / note, body)
        refused.append(kb("commit", "--yes", code=1))
        assert all("secret" in each.output and value not in each.output for each in refused), kind
        kb("search", "log in")
        kb("recall", "--", text)
        write(repo / note, f"We deploy on day {number}.\n")
        kb("commit", "--yes", f"--message=Rotate {text}", code=1)
        kb("commit", "--yes")
        kb("learn", lessons.lesson(number), f"--project={text}", "--yes", code=None)
        assert leaks(repo, server) == []
    count("kinds of secret in learn, edit and commit", len(planted))


def test_a_remotes_address_with_a_password_names_its_project(kb, repo):
    secret = next(each for each in SECRETS if each.kind == "github")
    learned = kb("learn", lessons.lesson(0), f"--project=https://dev:{secret.value}@{HARBOR}.git", "--yes")
    assert HARBOR in learned.output and leaks(repo) == []
