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
    """Bring in skills, instruction files such as AGENTS.md, rules, or a Claude Code memory folder.

    Folders are searched. Notes take the project that their file is in; `--project global` makes them hold
    everywhere. The sources are only read. Importing them again updates their notes, and keeps your edits.

    \b
    kb import AGENTS.md .cursor/rules ~/.claude/skills
    """
    imported = knowledge().import_files(*paths)
    for cause in (*imported.skipped, *imported.problems):
        say(f"Left out {cause}")
    for cause in imported.kept:
        say(f"Kept {cause}")
    if as_json:
        out_json(asdict(imported))
    else:
        changes = {"imported": imported.added, "updated": imported.updated, "removed": imported.removed}
        done = [f"{what} {counted(len(notes), 'note')}" for what, notes in changes.items() if notes]
        summary = f"{', '.join(done).capitalize()} in {imported.commit[:7]}" if done else "Nothing new"
        if imported.unchanged:
            summary += f"; {imported.unchanged:,} already there"
        out(f"{summary}.")
    raise SystemExit(1 if imported.problems else 0)
