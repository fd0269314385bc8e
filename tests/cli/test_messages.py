"""What the commands tell a person who is new to them."""

import json

import pytest

from tests.helpers import HARBOR, commit_note, make_project, write, write_runs

FRIDAYS = "Remember: never deploy on Fridays."


def test_a_review_that_only_adds_evidence_says_so(kb, repo, tmp_path):
    kb("review", write_runs(tmp_path / "monday.jsonl", {"request": FRIDAYS, "session": "a"}))
    said = kb("review", write_runs(tmp_path / "tuesday.jsonl", {"request": FRIDAYS, "session": "b"})).output
    assert "Reviewed 1 run: more evidence for 1 waiting candidate." in said
    assert "Dropped" not in said


@pytest.mark.parametrize("command", ["show", "why", "rm", "diff", "edit"])
def test_a_part_of_a_notes_name_is_met_with_the_whole(kb, repo, command):
    commit_note(repo, "memories/run-fmt-before-lint.md", "Run fmt before lint.\n")
    commit_note(repo, "memories/deploys.md", "Deploy from main.\n")
    assert "Did you mean memories/run-fmt-before-lint.md?" in kb(command, "lint", code=1).stderr


def test_why_takes_the_id_that_accept_printed(kb, propose):
    candidate = propose("Never deploy on Fridays.")
    assert f"kb show {candidate.id}" in kb("why", candidate.id, code=1).stderr
    kb("accept", candidate.id, "--yes")
    assert "> Never deploy on Fridays." in kb("why", candidate.id[:6]).stdout


@pytest.mark.parametrize(("key", "value"), [("model", "gpt-4o"), ("model", "off"), ("judge", "olama:small")])
def test_a_setting_that_names_no_model_is_refused(kb, repo, key, value):
    before = kb("config", "--json").stdout
    assert "PROVIDER:NAME" in kb("config", key, value, code=1).stderr
    assert kb("config", "--json").stdout == before
    kb("config", key, "builtin")


def test_status_reports_a_catalog_that_is_gone_beside_the_rest(kb, propose, tmp_path):
    propose("Never deploy on Fridays.")
    kb("config", "catalog", tmp_path / "gone.json")
    status = json.loads(kb("status", "--json").stdout)
    assert (status["awaiting_review"], "gone.json" in status["problems"][0]) == (1, True)


def test_status_names_the_teams_repository_only_in_its_project(kb, repo, home):
    kb("-C", home / "team", "init")
    kb("team", "attach", home / "team", "--project", HARBOR)
    assert f"Team:       {home / 'team'}" in kb("status", "--project", HARBOR).stdout
    assert "Team:" not in kb("status").stdout


def test_an_export_of_nothing_claims_no_file(kb, repo, home):
    project = make_project(home / "harbor")
    assert "no notes of its own" in kb("export", "--project", project).stderr
    assert not (project / "AGENTS.md").exists()


def test_a_name_keeps_its_negation(kb, repo, tmp_path):
    rules = tmp_path / "AGENTS.md"
    rules.write_text("## Do\n\nUse the palette.\n\n## Do NOT\n\nInline a colour.\n")
    kb("import", rules, "--yes", "--project", "global")
    assert "Inline a colour." in (repo / "memories/do-not.md").read_text()


@pytest.mark.parametrize(
    ("typed", "meant"), [("memory", "memories"), ("profiles", "profile"), ("Skill", "skills")]
)
def test_check_names_a_note_in_a_misnamed_folder(kb, repo, typed, meant):
    write(repo / typed / "deploys.md", "Deploy from main.\n")
    write(repo / "docs/about.md", "Not a note.\n")
    commit_note(repo, "memories/cents.md", "Amounts are in cents.\n")
    (problem,) = json.loads(kb("check", "--json").stdout)
    assert (problem["path"], f"to {meant}/" in problem["message"]) == (f"{typed}/deploys.md", True)


def test_a_signature_that_fails_names_the_setting_and_keeps_the_candidate(kb, git, propose):
    candidate = propose("Never deploy on Fridays.")
    git("config", "commit.gpgsign", "true")
    git("config", "gpg.program", "false")
    assert "`commit.gpgsign` is on" in kb("accept", candidate.id, "--yes", code=1).stderr
    git("config", "commit.gpgsign", "false")
    kb("accept", candidate.id, "--yes")


def test_a_remote_that_is_gone_gets_one_piece_of_advice(kb, git, tmp_path):
    git("remote", "add", "origin", tmp_path / "gone.git")
    said = kb("sync", code=1).stderr
    assert "gone.git" in said
    assert "access rights" not in said
