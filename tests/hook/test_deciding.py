"""Deciding a candidate inside the agent: the question at a turn's end, and the answer typed as a prompt."""

import json

import pytest

from kb import Guard
from kb.upkeep import worker
from tests.helpers import HARBOR, all_local_state, write
from tests.hook.client import claude_log, fire, worker_held_back

pytestmark = pytest.mark.usefixtures("only_system_tools")

BERTHS = "Berths are numbered from the seaward end."
TIDES = "Tide tables come from the harbour master."
EVENTS = {
    "claude": ("UserPromptSubmit", "Stop"),
    "codex": ("UserPromptSubmit", "Stop"),
    "gemini": ("BeforeAgent", "AfterAgent"),
    "opencode": ("chat.message", "session.idle"),
}


class Agent:
    """One session of a client."""

    def __init__(self, kb, project, client="codex", session="s1", **fields):
        self._kb, self._client = kb, client
        self._fields = {"session_id": session, "cwd": str(project), **fields}

    def send(self, event, **fields):
        payload = json.dumps({"hook_event_name": event, **self._fields, **fields})
        return json.loads(self._kb("hook", self._client, stdin=payload).stdout or "{}")

    def types(self, prompt):
        return self.send(EVENTS[self._client][0], prompt=prompt)

    def answers(self, prompt):
        reply = self.types(prompt)
        assert reply["decision"] == ("deny" if self._client == "gemini" else "block")
        return reply["reason"]

    def ends_turn(self):
        reply = self.send(EVENTS[self._client][1])
        assert reply.keys() <= {"systemMessage"}
        return reply.get("systemMessage", "")


@pytest.fixture
def agent(kb, repo, project):
    kb("connect", "claude", "--yes")
    with worker_held_back(repo):
        yield lambda *client, **fields: Agent(kb, project, *client, **fields)


def status(knowledge, candidate):
    return knowledge.candidate(candidate.id).status


@pytest.mark.parametrize("client", ["claude", "codex", "gemini"])
def test_yes_commits_what_was_shown_as_the_persons_and_the_next_prompt_has_it(
    agent, client, propose, knowledge, monkeypatch
):
    session, candidate = agent(client), propose(BERTHS)
    monkeypatch.setenv(
        {"claude": "CLAUDECODE", "codex": "CODEX_THREAD_ID", "gemini": "GEMINI_CLI"}[client], "1"
    )
    assert "systemMessage" not in session.types("Hello.")
    question = session.ends_turn()
    for part in (
        BERTHS,
        "Applies in harbor",
        "your own notes",
        "kb yes",
        "kb everywhere",
        "kb no",
        "kb later",
    ):
        assert part in question
    assert "Accepted" in session.answers(" Kb  yes.\n")
    assert status(knowledge, candidate) == "accepted"
    assert knowledge.log()[0].agent_shell == ""
    assert BERTHS in session.types("Thanks.")["hookSpecificOutput"]["additionalContext"]


def test_one_is_shown_at_a_time_this_sessions_first_and_none_of_another_project(agent, propose, knowledge):
    session = agent()
    propose("Invoices are numbered by the ledger service.", project="github.com/acme/billing")
    other = propose(BERTHS)
    own = "From now on, always write commit messages in the imperative mood."
    knowledge.record({"request": own, "project": HARBOR, "session": "s1"})
    knowledge.review()
    assert "imperative mood" in session.ends_turn()
    assert session.ends_turn() == ""
    assert "Rejected" in session.answers("kb no")
    assert knowledge.candidates("rejected")[0].reason == "user_declined"
    assert BERTHS in session.ends_turn()
    assert "Left" in session.answers("kb later")
    assert (session.ends_turn(), agent(session="s2").ends_turn()) == ("", "")
    assert status(knowledge, other) == "awaiting_review"


def test_everywhere_makes_a_global_note(agent, propose, knowledge):
    session, candidate = agent(), propose(BERTHS)
    session.ends_turn()
    session.answers("kb everywhere")
    decided = knowledge.candidate(candidate.id)
    assert (decided.status, decided.note.scope) == ("accepted", "global")


@pytest.mark.parametrize(("answer", "is_stopped"), [("kb yes", True), ("kb yes no guard", False)])
def test_a_guard_is_shown_with_its_trial_and_holds_at_once(agent, propose, project, answer, is_stopped):
    session, call = agent("claude"), {"tool_name": "Bash", "tool_input": {"command": "npm install"}}
    session.send("SessionStart", source="startup")
    tools = [{"name": "bash", "input": line} for line in ("npm install zod", "ls")]
    propose("Use pnpm, never npm.", tools=tools, guards=(Guard("npm install"),))
    assert "would have stopped 1 of 2 past calls:\n  npm install zod\n" in session.ends_turn()
    assert "Accepted" in session.answers(answer)
    assert "Use pnpm" in session.types("Go on.")["hookSpecificOutput"]["additionalContext"]
    assert bool(fire("claude", "PreToolUse", project, **call)) == is_stopped


def test_an_accepted_lesson_arrives_although_the_opening_is_full(agent, propose, repo):
    for number in range(150):
        text = f"Crane {number} is serviced in week {number} by the crew of quay {number}, who need a day's notice."
        write(repo / f"memories/{HARBOR}/crane-{number}.md", f"---\npinned: true\n---\n{text}\n")
    session = agent()
    session.send("SessionStart", source="startup")
    propose(BERTHS)
    session.ends_turn()
    session.answers("kb yes")
    context = session.types("Thanks.")["hookSpecificOutput"]["additionalContext"]
    assert (BERTHS in context, "Crane" in context) == (True, False)


def test_an_answer_where_nothing_is_on_the_screen_changes_nothing(agent, propose, knowledge, monkeypatch):
    candidate, asked = propose(BERTHS), agent()
    assert "nothing changed" in asked.answers("kb yes")
    assert asked.ends_turn()
    for other in (agent(session="fork"), agent(agent_id="subagent"), agent("gemini"), agent(session="")):
        assert "nothing changed" in other.answers("kb yes")
    assert agent(agent_id="subagent").ends_turn() == ""
    asked.send("SessionStart", source="resume")
    assert "nothing changed" in asked.answers("kb yes")
    assert BERTHS in asked.ends_turn()
    assert "decision" not in asked.types("kb yes, and then run the tests")
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
    assert agent("claude").ends_turn() == ""
    assert status(knowledge, candidate) == "awaiting_review"


@pytest.mark.parametrize("answer", ["kb yes", "kb no"])
def test_an_answer_decides_no_other_version(agent, propose, knowledge, repo, answer):
    session, candidate = agent(), propose(BERTHS)
    session.ends_turn()
    knowledge.edit_candidate(candidate.id, candidate.content.replace("seaward", "landward"))
    assert "edited after you saw it" in session.answers(answer)
    assert status(knowledge, candidate) == "awaiting_review"
    assert agent(session="s2").ends_turn() == ""
    worker.work(knowledge.repository.home)
    assert "landward" in session.ends_turn()


def test_one_that_was_decided_elsewhere_makes_way_for_the_next(agent, propose, knowledge):
    session, waiting = agent(), {text: propose(text) for text in (BERTHS, TIDES)}
    first = session.ends_turn()
    knowledge.accept(waiting.pop(BERTHS if BERTHS in first else TIDES).id)
    assert next(iter(waiting)) in session.ends_turn()


def test_an_update_shows_what_it_changes(agent, propose, knowledge):
    path = knowledge.accept(propose(BERTHS).id).path
    propose("Berths are numbered from the seaward end, starting at 10.", action="update", path=path)
    assert f"- {BERTHS}\n+ Berths are numbered from the seaward end, starting at 10.\n" in agent().ends_turn()


def test_a_long_one_gets_one_line_and_cannot_be_answered(agent, propose, knowledge):
    session = agent()
    candidate = propose("\n".join(f"Berth {number} takes ships of class {number}." for number in range(12)))
    (line,) = session.ends_turn().splitlines()
    assert "`kb inbox`" in line
    assert "nothing changed" in session.answers("kb yes")
    assert (session.ends_turn(), status(knowledge, candidate)) == ("", "awaiting_review")
    propose(TIDES)
    assert TIDES in session.ends_turn()


def test_claude_takes_its_own_command_once_through_the_installed_hooks(
    agent, propose, knowledge, project, home
):
    candidate = propose(BERTHS)
    assert "disable-model-invocation: true" in (home / ".claude/skills/kb/SKILL.md").read_text()
    assert fire("claude", "StopFailure", project) == {}
    assert "/kb yes" in fire("claude", "Stop", project)["systemMessage"]
    session = agent("claude")
    assert session.types("/kb yes") == {}
    assert session.send("UserPromptExpansion", command_name="deploy", command_args="yes") == {}
    assert (
        "/kb later" in session.send("UserPromptExpansion", command_name="kb", command_args="sure")["reason"]
    )
    reply = fire("claude", "UserPromptExpansion", project, command_name="kb", command_args="yes")
    assert (reply["decision"], status(knowledge, candidate)) == ("block", "accepted")


def test_a_kb_command_of_the_persons_own_is_left_alone(kb, agent, propose, home):
    own = write(home / ".claude/skills/kb/SKILL.md", "---\nname: kb\n---\nSearch the wiki.\n")
    kb("connect", "claude", "--yes")
    propose(BERTHS)
    assert "Type kb yes" in agent("claude").ends_turn()
    assert agent("claude").send("UserPromptExpansion", command_name="kb", command_args="yes") == {}
    kb("disconnect", "claude", "--yes")
    assert "wiki" in own.read_text()


def test_a_client_that_another_agent_started_is_recorded_as_its_shell(agent, propose, knowledge, monkeypatch):
    propose(BERTHS)
    monkeypatch.setenv("CLAUDECODE", "1")
    agent().ends_turn()
    agent().answers("kb yes")
    assert knowledge.log()[0].agent_shell == "claude-code"


def test_hooks_that_were_installed_by_hand_ask_too(kb, repo, project, propose):
    with worker_held_back(repo):
        session = Agent(kb, project)
        session.send("SessionStart", source="startup")
        propose(BERTHS)
        assert BERTHS in session.ends_turn()


def test_in_a_shell_an_answer_is_refused_with_the_reason(kb, repo):
    assert "types it as a prompt" in kb("yes", "no", "guard", code=1).output


def test_a_client_that_cannot_be_asked_counts_this_projects_candidates_once(agent, propose):
    session = agent("opencode")
    propose("Invoices are numbered by the ledger service.", project="github.com/acme/billing")
    assert "systemMessage" not in session.types("Hi")
    propose(BERTHS)
    assert session.types("Hi") == {"systemMessage": "kb: 1 candidate awaits your review. Run `kb inbox`."}
    assert (session.types("kb yes"), session.ends_turn()) == ({}, "")


def test_an_answer_that_a_client_logged_is_no_request(knowledge, project):
    knowledge.ingest(claude_log(project, "kb yes"))
    assert not any(run.request for run in knowledge.runs())


def test_a_purge_leaves_no_question_behind(agent, propose, knowledge, repo):
    candidate = propose("The Okapi merger closes in March.")
    assert "Okapi" in agent().ends_turn()
    assert knowledge.reject(candidate.id, "sensitive").remaining == []
    assert b"Okapi" not in all_local_state(repo)


def test_a_purge_leaves_nothing_of_a_lesson_that_was_accepted_and_enforced_in_the_agent(
    agent, propose, knowledge, repo, project
):
    tools = [{"name": "bash", "input": "okapi push"}]
    candidate = propose("Never run okapi push before March.", tools=tools, guards=(Guard("okapi push"),))
    session = agent("claude")
    session.ends_turn()
    assert "Accepted" in session.answers("kb yes")
    assert fire("claude", "PreToolUse", project, tool_name="Bash", tool_input={"command": "okapi push"})
    knowledge.remove(candidate.path, sensitive=True)
    assert b"okapi" not in all_local_state(repo).lower()


def test_a_question_shows_no_call_of_another_project_and_a_trial_none_of_an_ignored_one(
    agent, propose, knowledge
):
    for name in ("okapi", "quagga"):
        tools = [{"name": "bash", "input": f"npm install {name}"}]
        knowledge.record({"request": "Go on", "project": f"github.com/acme/{name}", "tools": tools})
    knowledge.configure("ignore_projects", "github.com/acme/quagga")
    tools = [{"name": "bash", "input": "npm install zod"}]
    lesson = "In every project, use pnpm, never npm."
    candidate = propose(lesson, tools=tools, guards=(Guard("npm install"),), everywhere=True)
    question = agent().ends_turn()
    assert "npm install zod" in question and "okapi" not in question and "quagga" not in question
    shown = {call.text for call in knowledge.trial(candidate.id).examples}
    assert shown == {"npm install zod", "npm install okapi"}
