"""Models through the command line and the API: review, learn and init."""

import json
import os

import click
import pytest
from click.testing import CliRunner

from kb.cli.model_choice import offer_models
from kb.review.providers.offers import SUGGESTED
from tests.helpers import HARBOR, all_local_state, commit_note, write, write_runs
from tests.review.models.knowledge import CORRECTION, LESSON, lesson
from tests.review.models.server import Answer, proposes, says

MODEL = ("--model", "anthropic:claude-haiku-4-5", "--cost-limit", "0.05")
KEYS = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY")


@pytest.fixture
def log(repo, home):
    return write_runs(home / "runs.jsonl", {"id": "r1", "request": CORRECTION})


@pytest.fixture
def with_model(knowledge):
    knowledge.configure("model", "anthropic:claude-haiku-4-5")
    knowledge.configure("cost_limit", 0.05)
    return knowledge


def test_nothing_is_sent_unless_a_model_was_chosen(kb, log, server):
    kb("review", log)
    kb("learn", "--yes", "We deploy on Tuesdays.")
    assert server.requests == []


def test_a_models_candidate_can_be_accepted(kb, log, server, repo):
    server.script(proposes(lesson()))
    result = json.loads(kb("review", log, *MODEL, "--json").stdout)
    assert (result["status"], result["requests"], result["cost_usd"]) == ("completed", 1, 0.0012)
    kb("accept", result["candidates"][0], "--yes")
    assert LESSON in next(repo.glob("memories/**/*.md")).read_text()
    assert json.loads(kb("review", log, *MODEL, "--json").stdout)["status"] == "already_reviewed"
    assert server.environment()["ANTHROPIC_API_KEY"].encode() not in all_local_state(repo)


def test_a_failed_review_prints_its_status_and_exits_with_1(kb, log, server):
    server.script(Answer(status=401))
    result = kb("review", log, *MODEL, "--json", code=1)
    assert json.loads(result.stdout)["status"] == "provider_failed"
    assert "ANTHROPIC_API_KEY" in result.stderr


def test_a_dry_run_prints_the_brief_and_the_worst_cost(kb, log, server):
    output = kb("review", log, *MODEL, "--dry-run").output
    assert CORRECTION in output
    assert "would cost at most US$0.0" in output
    assert server.requests == []


def test_a_rejection_is_sent_with_its_reason_and_a_purged_one_is_not(with_model, propose, server):
    with_model.reject(propose("Invoices are numbered per calendar year.").id, "not_durable")
    with_model.reject(propose("The harbour master lives on Quay Street.").id, "sensitive")
    with_model.record({"request": CORRECTION})
    with_model.review()
    assert (
        '{"rejected":"Invoices are numbered per calendar year.","reason":"not_durable"}'
        in server.requests[0].text
    )
    assert "Quay Street" not in server.requests[0].text


def test_learn_lets_the_model_choose_the_kind_but_keeps_the_persons_words(kb, with_model, server, repo):
    server.script(says({"kind": "semantic", "term": "dwell time", "text": "Something else entirely."}))
    kb("learn", "--yes", "For us dwell time stops when the lines are cast off.")
    note = next(repo.glob("semantics/**/dwell-time.md")).read_text()
    assert note.endswith("For us dwell time stops when the lines are cast off.\n")
    assert [request.tools for request in server.requests] == [[]]


def test_learn_lets_the_model_choose_the_note_to_update(kb, with_model, server, repo):
    commit_note(repo, "memories/releases.md", "Releases need a changelog entry.\n")
    merged = "Releases need a changelog entry.\nReleases need a signed tag too.\n"
    server.script(says({"kind": "memory", "path": "memories/releases.md", "text": merged}))
    kb("learn", "Releases need a signed tag too.", code=1)
    assert (repo / "memories/releases.md").read_text() != merged
    kb("learn", "--yes", "Releases need a signed tag too.")
    assert (repo / "memories/releases.md").read_text() == merged
    assert "changelog entry" in server.requests[0].text


@pytest.mark.parametrize(
    "answer",
    [
        Answer(status=500),
        Answer("A memory, I think."),
        says({"kind": "memory", "path": "memories/invented.md", "text": "We deploy on Tuesdays."}),
    ],
    ids=["failure", "prose", "invented note"],
)
def test_learn_goes_on_without_a_model_that_fails_and_says_so(kb, with_model, server, repo, answer):
    server.script(answer)
    result = kb("--project", HARBOR, "learn", "--yes", "We deploy on Tuesdays.")
    assert "model" in result.stderr or "HTTP 500" in result.stderr
    assert "We deploy on Tuesdays." in next(repo.glob("memories/**/*.md")).read_text()


@pytest.fixture
def offer(knowledge, home, monkeypatch, server):
    """Asks the question of `kb init` on a machine with just these keys and programs."""

    def ask(typed, keys=(), programs=()):
        for program in programs:
            write(home / "bin" / program, "").chmod(0o755)
        with monkeypatch.context() as machine:
            machine.setenv("PATH", str(home / "bin"))
            for key in set(KEYS) - set(keys):
                machine.delenv(key)
            result = CliRunner().invoke(click.command()(lambda: offer_models(knowledge)), input=typed)
        assert (result.exit_code, server.requests) == (0, [])
        settings = knowledge.repository.settings
        return result.output, (settings.model, settings.cost_limit)

    return ask


def test_init_asks_nothing_where_it_finds_no_model(offer):
    assert offer("") == ("", (None, None))


def test_init_says_where_text_would_go_and_defaults_to_the_built_in_reviewer(offer, server):
    output, saved = offer("\n", KEYS, ["ollama"])
    assert output.count("text goes to") == 4
    assert server.url.removeprefix("http://") in output
    assert "anthropic, billed to ANTHROPIC_API_KEY" in output
    assert os.environ["OPENAI_API_KEY"] not in output
    assert saved == (None, None)


@pytest.mark.parametrize(("key", "provider"), list(zip(KEYS, SUGGESTED, strict=True)))
def test_what_init_suggests_can_review_a_long_run(offer, knowledge, key, provider):
    assert offer("2\n\n\n", [key])[1] == (f"{provider}:{SUGGESTED[provider]}", 0.05)
    knowledge.record({"request": "Look at this. " * 5000})
    assert knowledge.review().status == "completed"


def test_init_asks_again_for_a_limit_that_is_no_amount(offer):
    assert offer("2\ngpt-4o-mini\nlots\nnan\n-1\n$0.10\n", KEYS[:1])[1] == ("openai:gpt-4o-mini", 0.1)


def test_init_saves_no_model_of_unknown_price(offer):
    output, saved = offer("2\nmistyped\n", KEYS[:1])
    assert "no price" in output
    assert saved == (None, None)


def test_init_asks_for_no_limit_where_none_is_needed(offer, home):
    write(home / ".ollama/models/manifests/registry/library/qwen3/8b", "{}")
    assert offer("2\n\n", programs=["ollama"])[1] == ("ollama:qwen3:8b", None)
