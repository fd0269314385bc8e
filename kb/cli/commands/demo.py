import shlex
import tempfile
import textwrap
from pathlib import Path

import click

from kb import KbError, KnowledgeBase
from kb.base.display import counted
from kb.base.layout import shipped
from kb.cli.demo_stage import Stage
from kb.cli.terminal import out
from kb.cli.views import list_candidates

_PROJECT = "example.com/town/library"
_FAILED_RUN, _CORRECTING_RUN = "demo-7", "demo-8"


@click.command()
def command() -> None:
    """Watch a correction become a lesson that stops another agent's call, in a temporary repository.

    It needs no model, network or agent. Your own logs, settings and knowledge are not touched.
    """
    folder = tempfile.mkdtemp(prefix="kb-demo-")
    out("Scripted: the sessions, and the events that an agent's client would send.", dim=True)
    out("Real: the review (by the built-in reviewer), the commit, and every reply of `kb hook`.", dim=True)
    with (
        KnowledgeBase.init(folder) as knowledge,
        tempfile.TemporaryDirectory(prefix="kb-stage-", ignore_cleanup_errors=True) as home,
        Stage(Path(home), folder, _PROJECT) as stage,
    ):
        knowledge.configure("auto_review", False)
        result = knowledge.review(shipped("templates/demo/session.jsonl"))
        runs = [run for run in knowledge.runs() if run.id in (_FAILED_RUN, _CORRECTING_RUN)]

        _step("1. On Monday you correct an agent")
        for run in runs:
            out(f"   you:    {run.request}")
            for call in run.tools:
                out(f"   agent:  $ {call.input}" if call.ok else f"   agent:  $ {call.input}  (fails)")

        _step("2. When the turn ends, kb asks you, inside the agent")
        _show(stage.send("turn ends"), "systemMessage", folder)

        _step("3. You type `kb yes`. It reaches no model, and makes one commit")
        _show(stage.send("answer"), "reason", folder)
        (entry,) = knowledge.log()
        out(f"   {entry.commit[:7]} by {entry.author}", dim=True)

        _step("4. On Tuesday another agent starts in that project, and is given")
        _show(stage.send("start"), "additionalContext", folder)

        _step("5. It tries `npm install` all the same. The call never runs, and the agent reads")
        _show(stage.send("wrong call"), "permissionDecisionReason", folder)
        if not stage.send("right call"):
            out("\n   `pnpm install` goes through.")

        _step(f"From all {counted(result.reviewed_runs, 'turn')}, these still wait for you:\n")
        list_candidates(knowledge.candidates(), knowledge)

    place = shlex.quote(folder)
    _step("Look around:\n")
    out(f"  kb -C {place} inbox\n  kb -C {place} stats\n  git -C {place} log -p main")
    out("\nThen start on your own logs: kb init && kb review")


def _step(title: str) -> None:
    out(f"\n{title}", bold=True)


def _show(reply: dict[str, str], key: str, folder: str) -> None:
    if key not in reply:
        raise KbError(f"The hook did not reply as it should. `kb -C {shlex.quote(folder)} status` tells why.")
    out(textwrap.indent(reply[key].rstrip(), "   "))
