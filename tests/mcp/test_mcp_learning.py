import asyncio
import json
import subprocess
import sys
from contextlib import suppress

import pytest
from mcp.shared.exceptions import MCPError
from mcp.types import ElicitResult, ErrorData

from tests.helpers import HARBOR, all_git_objects, all_local_state, write

MOST_REFUSALS, MOST_WAITING = 3, 10
LESSON = "Walrus invoices are numbered by fiscal year."
YES = ElicitResult(action="accept", content={"commit": True})
NO = ElicitResult(action="accept", content={"discard": True})
both_protocols = pytest.mark.parametrize("mode", ["legacy", "auto"])


def answering(answer, questions=None):
    async def callback(_, request):
        if questions is not None:
            questions.append(request.message)
        return answer

    return callback


async def suggest(call):
    return await call("learn", text=LESSON)


def test_without_elicitation_the_lesson_waits_as_the_agents_words(talk, knowledge, kb):
    kb("config", "auto_accept", "true")

    async def conversation(call):
        return await suggest(call), await suggest(call), await call("search", query="walrus")

    first, second, found = talk(conversation)
    kb("review", "--auto", code=None)
    (candidate,) = knowledge.candidates()
    assert candidate.id in first
    assert "already" in second
    assert found == "No note matches."
    assert "atlas (MCP) wrote this; these are not your words" in candidate.why
    assert [run.speaker for run in knowledge.runs()] == ["agent"]
    assert knowledge.stats().runs == 0


@both_protocols
def test_the_person_sees_the_exact_diff_and_their_yes_commits_it(talk, knowledge, git, mode):
    questions = []
    assert "accepted" in talk(
        suggest, own_process=True, mode=mode, elicitation_callback=answering(YES, questions)
    )
    (candidate,) = knowledge.candidates("all")
    (question,) = questions
    assert question.endswith(knowledge.change(candidate).diff)
    assert question.startswith(LESSON)
    assert "agent's words" in question
    assert git("show", f"main:{candidate.path}") == candidate.content.rstrip()
    assert git("log", "-1", "--format=%an").startswith("atlas (MCP) ")


@both_protocols
def test_discarding_writes_nothing_and_ends_the_asking(talk, repo, mode):
    questions = []

    async def conversation(call):
        assert "declined" in await suggest(call)
        await call("learn", text=LESSON, fails=True)
        for number in range(1, MOST_REFUSALS + 1):
            await call("learn", text=f"Walrus room {number} has a printer.", fails=number == MOST_REFUSALS)

    talk(conversation, mode=mode, elicitation_callback=answering(NO, questions))
    assert len(questions) == MOST_REFUSALS
    assert b"alrus" not in all_git_objects(repo) + all_local_state(repo)


@both_protocols
def test_any_other_answer_leaves_a_candidate(talk, knowledge, mode):
    answers = {
        "Codex may decline unseen.": ElicitResult(action="decline"),
        "Staging resets every night.": ElicitResult(action="cancel"),
        "Reports go to the finance folder.": ElicitResult(action="accept", content={}),
        "Screenshots belong in the wiki.": ElicitResult(action="accept", content={"commit": False}),
        LESSON: ErrorData(code=-32603, message="The dialog could not be shown."),
    }

    async def callback(_, request):
        return next(answer for text, answer in answers.items() if text in request.message)

    async def conversation(call):
        for text in answers:
            with suppress(MCPError):
                await call("learn", text=text)

    talk(conversation, own_process=True, mode=mode, elicitation_callback=callback)
    assert {each.note.body for each in knowledge.candidates()} == set(answers)
    assert not knowledge.search()


@both_protocols
@pytest.mark.parametrize(("answer", "status"), [(YES, "accepted"), (NO, "rejected")])
def test_a_late_answer_decides_the_candidate_that_was_left(
    talk, knowledge, monkeypatch, mode, answer, status
):
    async def callback(*_):
        async with asyncio.timeout(60):
            while not knowledge.candidates():
                await asyncio.sleep(0.05)
        return answer

    monkeypatch.setattr("kb.mcp.server.PATIENCE", 0)
    talk(suggest, mode=mode, elicitation_callback=callback)
    assert [each.status for each in knowledge.candidates("all")] == [status]


def test_an_edit_made_while_the_question_is_open_survives(talk, knowledge, repo):
    note = repo / f"memories/{HARBOR}/request-timeout-60-seconds.md"

    async def callback(*_):
        write(note, "The request timeout is 45 seconds.\n")
        return YES

    async def conversation(call):
        return await call("learn", text="The request timeout is 60 seconds.")

    assert "could not be committed" in talk(conversation, elicitation_callback=callback)
    assert "45" in note.read_text()
    assert [each.status for each in knowledge.candidates()] == ["obsolete"]


def test_an_answer_to_a_question_that_was_never_asked_accepts_nothing(talk, knowledge):
    async def conversation(call):
        await suggest(call)
        (waiting,) = knowledge.candidates()
        with pytest.raises(MCPError):
            await call.client.session.call_tool(
                "learn", {"text": LESSON}, input_responses={waiting.id: YES}, request_state=waiting.id
            )

    talk(conversation)
    assert not knowledge.search()


def test_a_runaway_agent_cannot_flood_the_queue(talk, knowledge):
    async def conversation(call):
        lessons = ({"text": f"Room {number} has a printer."} for number in range(MOST_WAITING + 3))
        await asyncio.gather(*(call.client.call_tool("learn", lesson) for lesson in lessons))

    talk(conversation)
    assert "kb inbox" in talk(lambda call: call("learn", text=LESSON, fails=True))
    assert len(knowledge.candidates()) == len(knowledge.runs()) == MOST_WAITING


def test_text_that_cannot_be_a_note_is_refused_with_the_cause(talk, knowledge):
    causes = {
        " ": "empty",
        "word " * 2000: "8,000",
        "Use ghp_" + "a1B2c3" * 6: "secret",
        "Do\u202e it": "U+202E",
    }

    async def conversation(call):
        for text, cause in causes.items():
            assert cause in await call("learn", text=text, fails=True)

    talk(conversation)
    assert not knowledge.candidates("all")


@pytest.mark.parametrize("leave", [subprocess.Popen.terminate, subprocess.Popen.communicate])
def test_a_client_that_leaves_with_the_question_open_loses_no_lesson(knowledge, project, leave):
    client = {"name": "atlas", "version": "1"}
    start = {"protocolVersion": "2025-06-18", "capabilities": {"elicitation": {}}, "clientInfo": client}
    call = {"name": "learn", "arguments": {"text": LESSON}}
    command = [sys.executable, "-m", "kb", "mcp"]
    with subprocess.Popen(
        command, cwd=project, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        for id, (method, params) in enumerate({"initialize": start, "tools/call": call}.items()):
            request = {"jsonrpc": "2.0", "id": id, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            reply = json.loads(server.stdout.readline())
        assert reply["method"] == "elicitation/create"
        leave(server)
        assert server.wait(60) == 0
    assert [each.note.body for each in knowledge.candidates()] == [LESSON]
