import shlex
import tempfile

import click

from kb import KnowledgeBase
from kb.base.display import counted
from kb.base.layout import shipped
from kb.cli.terminal import out
from kb.cli.views import list_candidates, show_candidate

_FIRST_RUN = "demo-1"
_PROMPT = "Run the tests before we merge"


@click.command()
def command() -> None:
    """Review an invented session log in a temporary repository, and accept one lesson.

    Your own logs, settings and knowledge are not touched.
    """
    folder = tempfile.mkdtemp(prefix="kb-demo-")
    with KnowledgeBase.init(folder, approve=lambda _: True) as knowledge:
        result = knowledge.review(shipped("templates/demo/session.jsonl"))
        candidates = knowledge.candidates()
        read = counted(result.reviewed_runs, "turn")
        out(f"1. kb review read {read} of an invented session, and proposes:\n", bold=True)
        list_candidates(candidates, knowledge)

        chosen = next(candidate for candidate in candidates if candidate.evidence[0].run == _FIRST_RUN)
        out(f"\n2. kb show {chosen.id}\n", bold=True)
        show_candidate(chosen, knowledge.change(chosen).diff, knowledge)

        change = knowledge.change(chosen)
        accepted = knowledge.accept(chosen.id)
        out(f"\n3. kb accept {chosen.id}\n", bold=True)
        out(f"{accepted.commit[:7]} {change.summary}\nAuthor: {change.author}")

    with KnowledgeBase(folder, project=chosen.project) as in_project:
        out(f'\n4. Tomorrow, any agent in that project gets this for "{_PROMPT}":\n', bold=True)
        out(in_project.recall(_PROMPT).text)

    place = shlex.quote(folder)
    out("\nLook around:\n", bold=True)
    out(
        f"  git -C {place} log -p main\n  git -C {place} diff main...candidates -- pending\n  kb -C {place} inbox"
    )
    out("\nThen start on your own logs: kb init && kb review")
