"""A reviewer proposes a guard with its lesson, kb tries it on the stored runs, and the person decides."""

import json
from dataclasses import replace

import pytest

from kb import Conflict, Guard, labels
from kb.review.automatic.auto_accept import accept_automatically
from tests.helpers import all_git_objects, all_local_state, commit_note, reviewed

PNPM = "Use pnpm, never npm."
NPM = Guard("npm install")
OTHER = "github.com/acme/lighthouse"
TOKEN = "ghp_" + "k3Zq9XbV7mTw2LpR8sYd4NcF6hJa1GuE5oBi"


def shell(command, output="", ok=True):
    return {"name": "bash", "input": command, "ok": ok, "output": output}


def edit(path, new, old=""):
    return {"name": "Edit", "input": {"file_path": path, "old_string": old, "new_string": new}}


def did(knowledge, *tools, **fields):
    return knowledge.record({"request": "Go on", "tools": list(tools), **fields})


def fixed(knowledge, session):
    refused = shell("npm install", "npm error code EUNSUPPORTEDPROTOCOL", ok=False)
    did(knowledge, refused, shell("pnpm install"), session=session)
    return [knowledge.candidate(id) for id in knowledge.review().candidates]


def repeated(knowledge, path, run):
    fields = {"action": "repeat", "path": path, "guards": (NPM,), "tools": [shell("npm install")]}
    return reviewed(knowledge, "", said="npm again?", run=run, **fields).candidates


@pytest.fixture
def guarded(propose):
    return propose(PNPM, tools=[shell("npm install zod"), shell("ls")], guards=(NPM,))


def test_the_trial_counts_the_projects_calls_as_runs_come_and_go(knowledge, guarded):
    did(knowledge, shell("pnpm install"), shell("echo 'npm install'"), shell("cd web && sudo npm install"))
    did(knowledge, shell("npm install"), project=OTHER)
    trial = knowledge.trial(guarded.id)
    assert trial.summary == "would have stopped 2 of 5 past calls"
    assert [call.text for call in trial.examples] == ["cd web && sudo npm install", "npm install zod"]

    knowledge.accept(guarded.id)
    knowledge.clear_runs()
    did(knowledge, shell("npm install x"))
    assert knowledge.trial(guarded.path).summary == "would have stopped 1 of 1 past call"


def test_a_guard_that_matches_nothing_or_cannot_be_read_is_left_out(propose, knowledge):
    did(knowledge, shell("yarn add zod"), project=OTHER)
    asked = (Guard("yarn add"), Guard("npm 'install"), Guard(), NPM)
    assert propose(PNPM, tools=[shell("npm install")], guards=asked).note.guards == (NPM,)
    assert knowledge.trial(propose("Deploy on Tuesdays.", guards=(Guard("make deploy"),))) is None


@pytest.mark.parametrize(
    ("guard", "matched"),
    [
        ("{path: '**/*.ts', contains: as any}", 2),
        ("{path: web/generated/**}", 3),
        ("{path: '*.{ts,tsx}'}", 5),
        ("{command: git commit, contains: Co-Authored-By}", 1),
    ],
)
def test_edits_patches_and_shell_lines_are_tried(knowledge, repo, guard, matched):
    patch = "*** Begin Patch\n*** Add File: b.ts\n+y as any\n*** Add File: c.md\n+z\n*** End Patch"
    did(
        knowledge,
        edit("/srv/harbor/a.ts", "x as any"),
        edit("/srv/harbor/a.ts", "x as any\nmore", old="x as any"),
        edit("/srv/harbor/a.md", "x as any"),
        {"name": "apply_patch", "input": patch},
        edit("/srv/harbor/web/generated/api.ts", "x"),
        shell("cd web/generated && echo x > api.ts"),
        shell("rm -rf web"),
        shell('git commit -m "Fix\n\nCo-Authored-By: Someone"'),
        folder="/srv/harbor",
    )
    commit_note(repo, "memories/rule.md", f"---\nguards: [{guard}]\n---\nDo not.\n")
    assert knowledge.trial("memories/rule.md").matched == matched


def test_added_text_is_redacted_and_bounded(knowledge, repo):
    long = [edit(f"{number}.ts", f"line {number}\n" * 5000) for number in range(30)]
    run = did(knowledge, edit("a.ts", f"call('{TOKEN}')"), edit(".env", "WORD=plainlooking"), *long)
    assert "call(" in run.tools[0].added["a.ts"]
    assert sum(len(text) for tool in run.tools for text in tool.added.values()) < 21_000
    assert TOKEN.encode() not in (stored := all_local_state(repo)) and b"plainlooking" not in stored


def test_a_run_that_gains_its_added_text_stays_reviewed_and_is_tried_again(knowledge, repo):
    commit_note(repo, "memories/rule.md", "---\nguards: [{contains: as any}]\n---\nDo not.\n")
    did(knowledge, {"name": "Edit", "input": "a.ts"}, id="one")
    knowledge.review()
    assert knowledge.trial("memories/rule.md").matched == 0
    did(knowledge, edit("a.ts", "x as any"), id="one")
    assert [call.text for call in knowledge.trial("memories/rule.md").examples] == ["Edit a.ts: x as any"]
    assert knowledge.review().reviewed_runs == 0


def test_a_purge_takes_the_text_out_of_what_calls_added(knowledge, propose, repo):
    private = "The merger with Bluefin closes in March."
    did(knowledge, edit("plan.md", private))
    knowledge.reject(propose(private).id, "sensitive")
    assert b"Bluefin" not in all_local_state(repo)


def test_the_commands_show_the_trial_and_accept_without_the_guard(kb, knowledge, guarded):
    for command in (("candidates",), ("show", guarded.id)):
        assert "would have stopped 1 of 2 past calls" in kb(*command).stdout
    assert (
        json.loads(kb("show", guarded.id, "--json").stdout)["trial"]["examples"][0]["text"]
        == "npm install zod"
    )
    kb("accept", guarded.id, "--no-guard", stdin="n\n", code=None)
    assert knowledge.candidate(guarded.id).note.guards == (NPM,)
    kb("accept", guarded.id, "--no-guard", "--yes")
    note = knowledge.note(guarded.path)
    assert (note.body.strip(), note.guards, knowledge.trial(guarded.id)) == (PNPM, (), None)


def test_a_note_written_by_hand_gets_the_same_trial(kb, knowledge, repo):
    did(knowledge, shell("git push -f origin main"), shell("git push origin topic"))
    commit_note(
        repo, "memories/main.md", "---\nguards:\n  - command: git push main\n---\nOpen a pull request.\n"
    )
    shown = kb("show", "memories/main.md")
    assert (
        "would have stopped 1 of 2 past calls" in shown.stderr and "git push -f origin main" in shown.stderr
    )
    assert shown.stdout == (repo / "memories/main.md").read_text()


def test_a_repeat_brings_a_guard_once_and_a_refusal_holds(knowledge, guarded):
    knowledge.accept(guarded.id, guard=False)
    (id,) = repeated(knowledge, guarded.path, "second")
    update = knowledge.candidate(id)
    assert (update.action, update.note.body, update.note.guards) == ("update", guarded.note.body, (NPM,))
    assert repeated(knowledge, guarded.path, "third") == []
    with pytest.raises(Conflict, match="only adds a guard"):
        knowledge.accept(id, guard=False)
    knowledge.reject(id, "user_declined")
    assert repeated(knowledge, guarded.path, "fourth") == []


def test_an_undo_offers_a_declined_guard_again(knowledge, guarded):
    knowledge.accept(guarded.id, guard=False)
    assert knowledge.undo(guarded.id).content == guarded.content


def test_declining_a_new_guard_keeps_the_notes_own(knowledge, guarded, propose):
    knowledge.accept(guarded.id)
    more = {"tools": [shell("npx tsc")], "guards": (Guard("npx"),)}
    update = propose(f"{PNPM}\nNor npx.", action="update", path=guarded.path, **more)
    assert knowledge.trial(update).guards == (Guard("npx"),)
    assert knowledge.accept(update.id, guard=False).note.guards == (NPM,)


def test_rewording_a_guarded_note_asks_about_its_guard(knowledge, guarded, propose):
    knowledge.accept(guarded.id)
    update = propose("Use npm, never pnpm.", action="update", path=guarded.path)
    assert any("guard still fits" in mark for mark in update.marks)


def test_a_fix_gets_a_guard_and_gets_it_again_when_it_recurs(knowledge):
    (first,) = fixed(knowledge, "monday")
    assert (first.note.guards, first.note.enforce) == ((NPM,), "remind")
    knowledge.accept(first.id, guard=False)
    (again,) = fixed(knowledge, "tuesday")
    assert (again.only_guards, again.path, again.note.guards) == (True, first.path, (NPM,))


def test_a_fix_gets_no_guard_that_would_stop_what_worked(knowledge):
    missing = shell("npm test", "npm error enoent Could not read package.json", ok=False)
    did(knowledge, missing, shell("cd web && npm test"))
    (id,) = knowledge.review().candidates
    assert knowledge.candidate(id).note.guards == ()


def test_auto_accept_takes_the_lesson_and_leaves_its_guard_waiting(knowledge):
    knowledge.configure("auto_accept", True)
    did(knowledge, shell("npm install"), request=PNPM)
    result = reviewed(knowledge, PNPM, guards=(NPM,))
    (taken,) = accept_automatically(knowledge.queue(), knowledge.settings, result)
    assert knowledge.note(taken.path).guards == ()
    (waiting,) = knowledge.candidates()
    assert (
        accept_automatically(knowledge.queue(), knowledge.settings, replace(result, candidates=[waiting.id]))
        == []
    )
    assert knowledge.accept(waiting.id).note.guards == (NPM,)


def test_paths_are_checked_and_limit_the_trial(knowledge, propose):
    calls = [shell("npm install"), shell("cd web && npm install")]
    limited = propose(PNPM, said="in web: no npm", tools=calls, guards=(NPM,), paths=("web/**", "../up"))
    assert (limited.note.paths, limited.marks, knowledge.trial(limited).matched) == (("web/**",), (), 1)
    assert propose("Indent by two.", paths=("admin/ui/**",)).marks == ("`admin/ui` is not in the session.",)
    assert propose("Sort the imports.", paths=("**",)).note.paths == ()


@pytest.mark.parametrize("keys", [{"guards": (Guard("curl", contains=TOKEN),)}, {"paths": (f"{TOKEN}/**",)}])
def test_a_secret_in_a_guard_or_a_path_is_never_stored(knowledge, repo, keys):
    result = reviewed(knowledge, PNPM, tools=[shell(f"curl {TOKEN}")], **keys)
    assert [drop.reason for drop in result.dropped] == ["secret"]
    assert TOKEN.encode() not in all_git_objects(repo) + all_local_state(repo)


def test_words_that_are_edited_out_leave_guards_and_paths_too(knowledge, propose):
    keys = {"guards": (Guard("deploy bluefin"), NPM), "paths": ("bluefin/**",)}
    before = propose(
        "Never deploy Bluefin.", tools=[shell("cd bluefin; deploy bluefin; npm install")], **keys
    )
    after = knowledge.edit_candidate(before.id, before.content.replace("deploy Bluefin", "deploy clients"))
    assert (after.note.guards, "bluefin" in after.content.lower()) == ((NPM,), False)
    assert "It no longer stops running `deploy bluefin`." in labels.consequences(before, after)


def test_an_agent_may_suggest_a_guard(knowledge):
    knowledge.suggest(PNPM, "no, pnpm", guards=[NPM], paths=["web/**"])
    did(knowledge, shell("cd web && npm install"), request="no, pnpm")
    (candidate,) = map(knowledge.candidate, knowledge.review().candidates)
    assert (candidate.note.guards, candidate.note.paths) == ((NPM,), ("web/**",))
