"""The `kb` command. A subcommand's module is imported only when it runs."""

import sqlite3
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from kb import KbError
from kb.base.answers import ANSWERS
from kb.cli.invocation import Invocation
from kb.cli.options import shared_options
from kb.cli.terminal import say

SECTIONS = {
    "Set up": {
        "init": "Create the knowledge repository, or adopt one.",
        "demo": "Try kb on an invented log, in a temporary repository.",
        "connect": "Let agents, or a project's Git, feed and use kb.",
        "disconnect": "Undo `kb connect`.",
        "config": "Show or change settings.",
        "status": "Say what waits and what to do next.",
        "check": "Report each problem in the notes, with file and line.",
    },
    "Learn": {
        "ingest": "Read session logs into runs.",
        "runs": "List the stored runs.",
        "review": "Propose the lessons in unreviewed runs.",
        "reviews": "Show what each review kept and dropped, and why.",
        "learn": "Keep a lesson in your own words.",
    },
    "Decide": {
        "candidates": "List proposed lessons.",
        "inbox": "Decide candidates one key at a time.",
        "web": "Decide candidates and browse notes in a browser.",
        "show": "Show a candidate with its evidence, or a note.",
        "diff": "Print a candidate, or changes to notes, as a patch.",
        "edit": "Edit a candidate or a note, or start a new note.",
        "accept": "Commit a candidate to main.",
        "reject": "Turn a candidate down, so that it is not proposed again.",
        "undo": "Put an accepted or rejected candidate back in the queue.",
        "clear": "Forget rejections, or all runs and candidates.",
    },
    "Use": {
        "search": "Find notes.",
        "recall": "Print what an agent would be given.",
        "mcp": "Serve the notes to an agent over MCP.",
        "hook": "Answer an agent's or Git's hook.",
    },
    "Maintain": {
        "log": "List what was learned.",
        "why": "Say where a note came from.",
        "commit": "Validate and commit edits made by hand.",
        "pin": "Have a note given at every start.",
        "scope": "Change where a note or a candidate applies.",
        "rm": "Remove a note.",
        "revert": "Undo an acceptance, or all that a run taught.",
        "tidy": "Propose merging duplicates and removing stale notes.",
        "stats": "Show whether the lessons help.",
    },
    "Share": {
        "share": "Offer a note of yours to the team.",
        "submit": "Open a pull request for a candidate.",
        "sync": "Pull and push main.",
        "team": "Attach a project to a team's repository.",
        "import": "Bring in skills, AGENTS.md files and rules.",
        "export": "Write a project's notes for agents without kb.",
    },
}
COMMANDS = [name for section in SECTIONS.values() for name in section]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in ANSWERS and not ctx.resilient_parsing:
            raise KbError(
                f"`kb {cmd_name}` is not a shell command, and nothing was decided. The person types it as a prompt, "
                "in the session where kb showed them a lesson; an agent must leave that to them. "
                "In a terminal, decide with `kb inbox`."
            )
        if cmd_name not in COMMANDS:
            from difflib import get_close_matches

            hint = "".join(f" Did you mean '{near}'?" for near in get_close_matches(cmd_name, COMMANDS, n=1))
            return None if ctx.resilient_parsing else ctx.fail(f"No such command {cmd_name!r}.{hint}")
        command: click.Command = import_module(f"kb.cli.commands.{cmd_name}").command
        command.name = cmd_name
        if not any(parameter.name == "repository" for parameter in command.params):
            shared_options(command)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(10), summary) for name, summary in commands.items()])

    def invoke(self, ctx: click.Context) -> Any:
        """Expected errors are caught here, once."""
        warnings.showwarning = lambda message, *_, **__: say(str(message))
        try:
            return super().invoke(ctx)
        except KbError as error:
            say(str(error))
        except BrokenPipeError:
            raise
        except OSError as error:
            say(
                f"{error.filename or 'A file'} could not be used: {error.strerror or error}. Mend that, and try again."
            )
        except sqlite3.DatabaseError as error:
            say(
                f"kb's local state in .git/kb could not be used: {error}. Check the disk's free space, and try again."
            )
        sys.exit(1)


@shared_options
@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="kb-learn", prog_name="kb")
@click.pass_context
def cli(context: click.Context) -> None:
    """Turn corrections to your AI agents into reviewed lessons, kept as Markdown in Git.

    Start with `kb demo`, or with `kb init` and `kb review`.
    """
    context.call_on_close(context.ensure_object(Invocation).close)
