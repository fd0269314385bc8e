import click

from kb.base.display import counted
from kb.cli.options import knowledge
from kb.cli.terminal import out, say


@click.command()
@click.argument("file", type=click.Path(dir_okay=False), required=False)
def command(file: str | None) -> None:
    """Write this project's notes into a marked block of its AGENTS.md, or of FILE, for agents without kb.

    The rest of the file stays byte for byte. Profile, global, private and withheld notes are left out.

    \b
    kb export
    """
    exported = knowledge().export(file)
    notes = counted(len(exported.notes), "note")
    if exported.changed:
        out(f"Wrote {notes} into {exported.file}.")
    elif exported.notes:
        out(f"{exported.file} is up to date, with {notes}.")
    elif not exported.private:
        project = knowledge().short_name(knowledge().place.project)
        say(f"Nothing was written, because {project} has no notes of its own.")
    if exported.private:
        say(
            f"Left out {counted(len(exported.private), 'private note')}. Set `private: false` in one to export it:"
        )
        for path in exported.private:
            say(f"  {path}")
