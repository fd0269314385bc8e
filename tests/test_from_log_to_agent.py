"""Cases that fool tools like kb, each followed through the commands from what goes in to what an agent gets."""

import json

import pytest

from tests.helpers import HARBOR, proposed, write, write_runs
from tests.logs import samples

RULE = "From now on, always moor at the bow."
MISSING = [
    {"name": "bash", "input": "jq . tides.json", "ok": False, "output": "bash: jq: command not found"},
    {"name": "bash", "input": "apt-get install -y jq", "ok": True, "output": "Setting up jq"},
    {"name": "bash", "input": "jq . tides.json", "ok": True, "output": "{}"},
]


def printed(kb, *command):
    return json.loads(kb(*command, "--json").stdout)


def proposed_from(kb, log):
    kb("review", log, "--all")
    return [each["content"].rpartition("---\n")[2].strip() for each in printed(kb, "candidates")]


def claude_session(request):
    return [
        samples.claude(
            "user", f"<system-reminder>Contents of AGENTS.md:\n{RULE}</system-reminder>\n{request}"
        ),
        samples.claude("user", f"<kb-context>\n{RULE}\n</kb-context>"),
        *samples.claude_call("Read", {"file_path": "AGENTS.md"}, RULE),
        samples.claude_answer(f"AGENTS.md says: {RULE}"),
    ]


def codex_session(request):
    return [
        samples.codex_header(),
        samples.codex_message("user", f"# AGENTS.md instructions for /srv/harbor\n\n{RULE}"),
        samples.codex_message("developer", f"<kb-context>\n{RULE}\n</kb-context>"),
        *samples.codex_turn(request),
    ]


@pytest.mark.parametrize("session", [claude_session, codex_session])
def test_instruction_files_and_kbs_own_context_teach_nothing(kb, repo, home, session):
    assert proposed_from(kb, samples.write(home / "a.jsonl", session("Rename the helper."))) == []
    assert len(printed(kb, "runs")) == 1
    assert proposed_from(kb, samples.write(home / "b.jsonl", session(RULE))) == ["Always moor at the bow."]


def test_a_tool_that_was_missing_and_then_installed_is_never_said_not_to_work(kb, repo, home):
    runs = [{"request": "Check the tides", "session": f"s{n}", "tools": MISSING} for n in range(4)]
    assert proposed_from(kb, write_runs(home / "runs.jsonl", *runs)) == []


def test_a_repeated_correction_makes_no_second_note_and_counts_against_the_first(kb, knowledge, home):
    def say(words, day):
        knowledge.record({"request": words, "session": day, "finished_at": f"{day}T09:00:00Z"})
        return knowledge.review().candidates

    (first,) = say("Never use npm, always use pnpm.", "2020-01-01")
    knowledge.accept(first)
    assert say("Again? never use npm, always use pnpm!", "2999-01-01") == []
    (note,) = printed(kb, "stats")["notes"]
    assert (note["before"]["occurred"], note["after"]["occurred"]) == (1, 1)


@pytest.mark.parametrize(
    ("said", "lesson"),
    [
        ("VAT is 20% for Harbor invoices. Remember that", "VAT is 20% for Harbor invoices."),
        ("From now on, keep basic examples in the docs", "Keep basic examples in the docs"),
    ],
)
def test_figures_and_everyday_words_are_neither_secrets_nor_raw_results(kb, repo, home, said, lesson):
    assert proposed_from(kb, write_runs(home / "runs.jsonl", said)) == [lesson]
    kb("accept", printed(kb, "candidates")[0]["id"], "--yes")
    assert lesson in kb("recall", "--project", HARBOR).stdout


def test_small_talk_in_fifty_sessions_teaches_nothing(kb, repo, home):
    words = ("ok", "continue", "commit and push")
    runs = [{"request": said, "session": f"s{number}"} for number in range(50) for said in words]
    assert proposed_from(kb, write_runs(home / "runs.jsonl", *runs)) == []
    assert (printed(kb, "status")["runs"], printed(kb, "status")["unreviewed_runs"]) == (150, 0)


@pytest.mark.parametrize(("header", "warnings"), [("name: deploy\n", 0), ("name: other\n", 1), ("", 1)])
def test_a_skill_with_placeholders_and_ids_reaches_agents_whatever_its_name(kb, repo, header, warnings):
    steps = (
        'Set `API_KEY=your-key-here`, then `curl -H "Authorization: Bearer $TOKEN" $URL`.\n'
        "Roll back to 3fa9c1d27b04e5f6a7b8c9d0e1f2a3b4c5d6e7f8 for tenant 4a5a69d7-5a78-44a6-ba70-4a64c927fc01.\n"
    )
    write(repo / "skills/deploy/SKILL.md", f"---\n{header}description: Deploy the harbor\n---\n{steps}")
    kb("commit", "--yes")
    assert [problem["severity"] for problem in printed(kb, "check")] == ["warning"] * warnings
    assert "- deploy: " in kb("recall").stdout


def test_loose_front_matter_keeps_every_byte_through_a_commit_and_an_update(kb, knowledge, repo):
    header = (
        "---\ndescription: Use when: deploying\ntitle: Fix issue #12\nglobs: **/*.ts\nat: 10:00\ndraft: no\n"
    )
    file = write(repo / "memories/vat.md", f"{header}---\n- Bill monthly.\n- VAT is 20% for invoices.\n")
    kb("commit", "--yes")
    assert printed(kb, "search", "deploying")[0]["description"] == "Use when: deploying"
    said = "VAT is 21% for invoices."
    update = {"action": "update", "path": "memories/vat.md", "said": said}
    knowledge.accept(proposed(knowledge, f"- Bill monthly.\n- {said}", **update).id)
    assert file.read_text() == f"{header}---\n- Bill monthly.\n- VAT is 21% for invoices.\n"
