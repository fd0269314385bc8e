import json
import random
from dataclasses import asdict

from kb import Run, ToolCall
from kb.runs import cleanup
from tests.logs.samples import (
    claude,
    claude_answer,
    claude_call,
    codex_header,
    codex_turn,
    stored_bytes,
    write,
)
from tests.made_up_secrets import made_up_jwt, made_up_secrets


def leaked(state, secrets):
    stored = stored_bytes(state).lower()
    return [secret.kind for secret in secrets if secret.value.lower().encode() in stored]


def test_no_field_of_a_run_keeps_a_secret(opened, state):
    secrets = made_up_secrets()
    for number, (_, text, _) in enumerate(secrets):
        tool = {"name": text, "input": text, "output": {"a": [{"b": text}]}, "ok": False, "folder": text}
        fields = ("request", "agent", "session", "project", "answer", "folder", "previous")
        opened.record(
            {**dict.fromkeys(fields, text), "id": f"{text} {number}", "tools": [tool], "sources": [text]}
        )
    assert (len(opened.runs()), leaked(state, secrets)) == (len(secrets), [])


def test_no_part_of_a_clients_log_keeps_a_secret(opened, state, tmp_path):
    secrets = made_up_secrets()
    for number, (_, text, _) in enumerate(secrets):
        calls = [
            *claude_call("Bash", {"command": text}, [{"type": "text", "text": text}], failed=True),
            *claude_call("mcp__db__query", {"deep": {"er": [text]}}, text),
        ]
        prompt = claude("user", text, sessionId=text, cwd=f"/srv/{text}")
        write(tmp_path / f"logs/claude{number}", [prompt, *calls, claude_answer(text)])
        write(tmp_path / f"logs/codex{number}", [codex_header(text, f"/srv/{text}"), *codex_turn(text)])
    opened.ingest(tmp_path / "logs")
    assert (len(opened.runs()), leaked(state, secrets)) == (2 * len(secrets), [])


def test_a_cut_never_exposes_part_of_a_secret(opened):
    token = made_up_jwt(random.Random(1))
    head, tail = cleanup.FAILED_OUTPUT
    for shift in range(0, len(token), 7):
        output = f"{'.' * (head - shift)} {token} {'. ' * 9000} {token} {'.' * (tail - shift)}"
        kept = opened.record(Run("x", tools=[ToolCall("bash", "make", False, output)])).tools[0].output
        assert not any(token[start : start + 8] in kept for start in range(len(token) - 8))


def test_a_huge_turn_stays_small_and_keeps_its_ends(read):
    calls = [
        record
        for n in range(1200)
        for record in claude_call("Bash", {"command": f"make {n}"}, "no " * 2000, True)
    ]
    (run,) = read(
        [claude("user", "First. " + "word " * 100_000 + "Last."), *calls, claude_answer("and " * 50_000)]
    )
    assert run.request.startswith("First.") and run.request.endswith("Last.")
    assert (run.tools[0].input, run.tools[-1].input, len(run.tools)) == ("make 0", "make 1199", 500)
    assert len(json.dumps(asdict(run))) < 400_000


def test_more_is_kept_of_a_failure_than_of_a_success(opened):
    tools = [ToolCall("bash", "make", ok, "line\n" * 2000) for ok in (False, True)]
    failed, worked = opened.record(Run("x", tools=tools)).tools
    assert len(failed.output) > 4 * len(worked.output) > 0


def test_kbs_own_context_leaves_every_field(opened):
    text = "Before <kb-context>Always moor.</kb-context>after"
    run = opened.record(Run(text, tools=[ToolCall("search", text, True, text)], answer=text, previous=text))
    assert {run.request, run.answer, run.previous, run.tools[0].input, run.tools[0].output} == {
        "Before after"
    }


def test_lone_surrogates_and_nuls_are_stored_harmlessly(read):
    odd = "a\ud800b\0c"
    (run,) = read(
        [claude("user", odd, sessionId=odd, cwd=f"/{odd}"), *claude_call(odd, odd, odd), claude_answer(odd)]
    )
    assert {run.request, run.session, run.answer, run.tools[0].name, run.tools[0].output} == {"a?bc"}
