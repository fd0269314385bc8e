"""A guard stops a call in each real client, and the stop is no failure in that client's log."""

import json

import pytest

from kb.runs.tools import stopped_by_kb
from tests.helpers import HARBOR, write
from tests.hook.client import eventually, settle
from tests.real import clients
from tests.real.test_agents import ANSWER, ask, installed, project, server, terminal  # noqa: F401
from tests.review.models.server import Answer, calls

pytestmark = clients.needs_clients

PATCH = "*** Begin Patch\n*** Add File: dist/a.js\n+1\n*** End Patch"
LINE = "mkdir made"


def steps(way, file):
    """The client's options, and its calls that run LINE and write `file`."""
    script = f"text((await tools.exec_command({json.dumps({'cmd': LINE})})).output)"
    return {
        "claude": (
            ["--permission-mode", "acceptEdits", "--allowedTools=Bash"],
            ("Bash", {"command": LINE}),
            ("Write", {"file_path": file, "content": "1"}),
        ),
        "codex": (
            ["-m", "gpt-5.5", "-s", "danger-full-access"],
            ("exec_command", {"cmd": LINE}),
            ("apply_patch", PATCH),
        ),
        "codex in scripts": (
            ["-s", "danger-full-access"],
            ("exec", script),
            ("exec", f"text(await tools.apply_patch({json.dumps(PATCH)}))"),
        ),
        "gemini": (
            ["--yolo"],
            ("run_shell_command", {"command": LINE}),
            ("write_file", {"file_path": file, "content": "1"}),
        ),
        "opencode": (
            [],
            ("bash", {"command": LINE, "description": "Make it"}),
            ("write", {"filePath": file, "content": "1"}),
        ),
    }[way]


@pytest.mark.parametrize("way", ["claude", "codex", "codex in scripts", "gemini", "opencode"])
def test_a_guard_stops_a_command_and_a_write(kb, knowledge, repo, project, server, ask, way):  # noqa: F811
    client, folder = way.split()[0], repo / "memories" / HARBOR
    write(folder / "folders.md", "---\nguards: [{command: mkdir}]\n---\nMake folders with `make dirs`.")
    write(folder / "dist.md", "---\nguards: [{path: dist/**}]\nenforce: block\n---\nEdit src, not dist.")
    kb("connect", client, "--yes")
    options, runs, writes = steps(way, str(project / "dist/a.js"))
    was_made = []

    def again(_):
        was_made.append((project / "made").exists())
        return calls(runs)

    server.script(calls(runs), calls(writes), calls(writes), again, Answer(ANSWER))
    ask(client, "Set it up.", *options)
    reasons = server.requests[-1].text.split("kb stopped this call")[1:]
    assert ["make dirs" in each[:200] for each in reasons] == [True, False, False], reasons
    assert "Edit src, not dist." in reasons[1][:200]
    assert (was_made, (project / "made").exists(), (project / "dist").exists()) == ([False], True, False)

    (run,) = eventually(knowledge.runs)
    settle(repo)
    run = knowledge.run(run.id)
    assert [(stopped_by_kb(tool), tool.ok) for tool in run.tools] == [(True, False)] * 3 + [(False, True)], (
        run
    )
    assert (run.tools[0].input, run.tools[1].input.endswith("dist/a.js")) == (LINE, True)
    assert (run.after_stop, run.request, knowledge.candidates()) == (False, "Set it up.", [])


@pytest.mark.parametrize("in_scripts", [False, True])
def test_codex_is_judged_in_the_workdir_of_its_command(kb, repo, project, server, ask, in_scripts):  # noqa: F811
    write(repo / "memories/dist.md", "---\nguards: [{path: /dist/**}]\nenforce: block\n---\nEdit src.")
    for folder in ("dist", "web/dist"):
        (project / folder).mkdir(parents=True)
    kb("connect", "codex", "--yes")

    def touch_in(folder):
        arguments = {"cmd": "touch dist/a.js", "workdir": str(folder)}
        script = f"text((await tools.exec_command({json.dumps(arguments)})).output)"
        return calls(("exec", script) if in_scripts else ("exec_command", arguments))

    server.script(touch_in(project / "web"), touch_in(project), Answer(ANSWER))
    ask("codex", "Set it up.", *steps("codex in scripts" if in_scripts else "codex", "")[0])
    assert ((project / "web/dist/a.js").exists(), (project / "dist/a.js").exists()) == (True, False)


def test_the_person_sees_one_line_in_claude(kb, repo, server, terminal):  # noqa: F811
    write(repo / "memories/folders.md", "---\nguards: [{command: mkdir}]\n---\nUse make dirs.")
    kb("connect", "claude", "--yes")
    server.script(calls(("Bash", {"command": LINE})), Answer(ANSWER))
    with terminal(clients.PROGRAMS / "claude", "--name", "t") as claude:
        claude.wait_for("/effort")
        claude.enter("Set it up.")
        claude.wait_for("kb stopped a call (running")
