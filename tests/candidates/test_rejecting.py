import json

import pytest

from tests.helpers import all_git_objects, all_local_state, commit_note, reviewed, write, write_runs

PRIVATE = "Remember that we never schedule reviews with Zorvexian on Mondays."
WORD = b"orvexian"


def waiting(kb):
    return json.loads(kb("candidates", "--json").stdout)


@pytest.mark.parametrize(
    "reason",
    ["incorrect", "not_durable", "not_reusable", "wrong_scope", "duplicate", "sensitive", "user_declined"],
)
def test_a_rejected_lesson_is_not_proposed_again_from_any_run(kb, knowledge, propose, reason):
    kb("reject", propose("Never deploy on Fridays.").id, "--reason", reason)
    assert [
        each["reason"] for each in json.loads(kb("candidates", "--status", "rejected", "--json").stdout)
    ] == [reason]
    project = "github.com/acme/harbor" if reason == "wrong_scope" else "github.com/acme/other"
    result = reviewed(knowledge, "never deploy on fridays!", project=project)
    assert (result.candidates, result.dropped[0].reason in ("already_rejected", "purged")) == ([], True)


def test_clearing_rejections_reports_the_count_and_lets_the_lesson_return(kb, knowledge, propose):
    kept = propose("Invoices are sent in euros.")
    knowledge.reject(propose("Never deploy on Fridays.").id, "incorrect")
    assert "1 rejected" in kb("clear", "rejected", "--yes").stdout
    assert reviewed(knowledge, "Never deploy on Fridays.").candidates
    assert knowledge.candidate(kept.id).status == "awaiting_review"


@pytest.mark.parametrize("packed", [False, True])
def test_sensitive_leaves_no_copy_and_the_log_cannot_bring_it_back(kb, git, repo, tmp_path, packed):
    other = "From now on, always write commit messages in English."
    log = write_runs(tmp_path / "log.jsonl", {"request": PRIVATE, "answer": "Noted, about Zorvexian."}, other)
    kb("review", log)
    private, kept = sorted(waiting(kb), key=lambda each: "Zorvexian" not in each["content"])
    kb("edit", private["id"], "--file", "-", stdin="No reviews with Zorvexian on Mondays or Tuesdays.\n")
    kb("search", "reviews")
    if packed:
        git("gc", "-q")

    assert "Verified" in kb("reject", private["id"], "--reason", "sensitive").stdout
    kb("review", log)
    assert WORD not in all_git_objects(repo) + all_local_state(repo)
    assert waiting(kb) == [kept]
    git("fsck", "--strict")
    git("gc", "-q")


def test_stashes_and_lost_commits_survive_a_purge(knowledge, git, repo, propose):
    commit_note(repo, "memories/lost.md", "Dropped by a reset.\n")
    lost = git("rev-parse", "HEAD")
    candidate = propose(PRIVATE)
    git("gc", "-q")
    git("reset", "-q", "--hard", "HEAD~")
    git("reflog", "expire", "--expire=now", "--all")
    for text in ("first", "second"):
        write(repo / "README.md", text)
        git("stash", "-q")
    assert knowledge.reject(candidate.id, "sensitive").remaining == []
    assert git("show", "stash@{1}:README.md") == "first"
    assert git("show", f"{lost}:memories/lost.md") == "Dropped by a reset."


def test_a_copy_that_remains_is_named(kb, git, propose):
    candidate = propose(PRIVATE)
    git("branch", "backup", "candidates")
    result = kb("reject", candidate.id, "--reason", "sensitive", code=1)
    assert "the history of backup" in result.stderr
    assert "Verified" not in result.output
    git("fsck", "--strict")


def test_a_purge_also_cleans_the_quotes_of_other_candidates(knowledge, repo, propose):
    said = f"Invoices are sent in euros. {PRIVATE}"
    other = propose("Invoices are sent in euros.", said=said)
    assert knowledge.reject(propose(PRIVATE).id, "sensitive").remaining == []
    assert knowledge.candidate(other.id).content == other.content
    assert WORD not in all_git_objects(repo) + all_local_state(repo)


def test_rm_sensitive_clears_local_copies_and_says_how_to_rewrite_main(kb, git, repo, propose):
    candidate = propose(PRIVATE)
    kb("accept", candidate.id, "--yes")
    kb("search", "reviews")
    assert "kb rm --sensitive" in kb("reject", candidate.id, "--reason", "sensitive", code=1).stderr
    result = kb("rm", candidate.path, "--sensitive", "--yes")
    assert "filter-repo" in result.stdout
    assert "the history of main" in result.stderr
    assert "orvexian" not in git("log", "-p", "candidates")
    assert WORD not in all_local_state(repo)


def test_clear_runs_leaves_knowledge_and_the_sweep_does_not_undo_it(kb, home, repo, knowledge):
    line = {
        "type": "user",
        "uuid": "u1",
        "sessionId": "s",
        "cwd": "/srv/app",
        "timestamp": "2026-01-05T10:00:00Z",
    }
    answer = {"role": "assistant", "stop_reason": "end_turn", "content": [{"type": "text", "text": "Noted."}]}
    lines = [
        line | {"message": {"role": "user", "content": PRIVATE}},
        line | {"type": "assistant", "uuid": "a1", "message": answer},
    ]
    write(home / ".claude/projects/-srv-app/s.jsonl", "".join(json.dumps(each) + "\n" for each in lines))
    kb("review")
    assert len(waiting(kb)) == 1
    note = knowledge.learn("Invoices are sent in euros.")

    assert "2 runs and 2 candidates" in kb("clear", "runs", "--yes").stdout
    assert json.loads(kb("review", "--json").stdout)["status"] == "no_eligible_runs"
    assert (repo / note.path).exists()
    assert WORD not in all_git_objects(repo) + all_local_state(repo)
