from dataclasses import asdict

import click

from kb import Exported
from kb.base.display import counted
from kb.cli.options import json_option, knowledge, yes_option
from kb.cli.terminal import approver_asking, coloured_diff, out, out_json, say


@click.command()
@click.argument("file", type=click.Path(dir_okay=False), required=False)
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if an export would change a file.")
@yes_option
@json_option
def command(file: str | None, check: bool, as_json: bool) -> None:
    """Write this project's notes where its agents load them without kb, or all into FILE.

    It shows the diff and asks. Outside kb's marked block a file stays byte for byte, and so do teammates'
    lessons inside it. Profile, global, private and withheld notes are left out.

    \b
    kb export
    kb export --check
    """
    opened = knowledge()
    opened.approve = approver_asking("Write this?")
    exported = opened.export(file, check=check)
    if as_json:
        out_json(asdict(exported))
    elif check and exported.changed:
        click.echo(coloured_diff(exported.diff))
        say(f"Out of date: {', '.join(exported.files)}. Run `kb export`, and commit the result.")
    else:
        _report(exported)
    raise SystemExit(1 if check and exported.changed else 0)


def _report(exported: Exported) -> None:
    notes = counted(len(exported.notes), "note")
    if exported.changed:
        out(f"Exported {notes}. Changed in {exported.file.parent}: {', '.join(exported.files)}.")
    elif exported.notes or exported.kept:
        out(f"The export in {exported.file.parent} is up to date, with {notes} of yours.")
    elif not (exported.private or exported.present or exported.left_out):
        project = knowledge().short_name(knowledge().place.project)
        say(f"Nothing was written, because {project} has no notes of its own.")
    if exported.kept:
        say(f"Kept {counted(exported.kept, 'lesson')} that others exported.")
    if exported.present:
        say(f"Left out {counted(len(exported.present), 'note')} that the project's own files have.")
    for path, cause in exported.left_out.items():
        say(f"Left out {path}: {cause}.")
    if exported.private:
        say(
            f"Left out {counted(len(exported.private), 'private note')}. Set `private: false` in one to export it:"
        )
        for path in exported.private:
            say(f"  {path}")
