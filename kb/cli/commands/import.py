from dataclasses import asdict

import click

from kb.base.display import counted
from kb.cli.options import json_option, knowledge, yes_option
from kb.cli.terminal import out, out_json, say


@click.command()
@click.argument("paths", nargs=-1, required=True)
@yes_option
@json_option
def command(paths: tuple[str, ...], as_json: bool) -> None:
    """Bring in Agent Skills, AGENTS.md, CLAUDE.md and GEMINI.md, Cursor rules, or a Claude Code memory folder.

    Folders are searched. Notes take the project that their file is in; `--project global` makes them hold
    everywhere. The sources are only read, and importing them twice adds nothing.

    \b
    kb import AGENTS.md .cursor/rules ~/.claude/skills
    """
    imported = knowledge().import_files(*paths)
    for problem in imported.problems:
        say(f"Left out {problem}")
    if as_json:
        out_json(asdict(imported))
    else:
        summary = "Nothing new"
        if imported.added:
            summary = f"Imported {counted(len(imported.added), 'note')} in {imported.commit[:7]}"
        if imported.unchanged:
            summary += f"; {imported.unchanged:,} already there"
        out(f"{summary}.")
    raise SystemExit(1 if imported.problems else 0)
