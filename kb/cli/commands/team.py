import click

from kb.cli.options import json_option, knowledge, yes_option
from kb.cli.sync_choice import ask_about_background
from kb.cli.tables import out_table
from kb.cli.terminal import approver_asking, out, out_json, say


@click.command()
@click.argument("action", type=click.Choice(["attach", "detach", "point"]), required=False)
@click.argument("source", metavar="[URL_OR_FOLDER]", required=False)
@yes_option
@json_option
def command(action: str | None, source: str | None, as_json: bool) -> None:
    """Attach this project to a team's knowledge repository, detach it, or list the attached projects.

    Agents in the project then get notes from both repositories, and its lessons become the team's candidates.
    Your profile and other projects' lessons never do. `point` writes the team's address into the project's
    .kb-team, so that kb tells newcomers about it.

    \b
    kb team attach git@github.com:acme/knowledge.git
    """
    if (action == "attach") != (source is not None):
        raise click.UsageError(
            "`attach` takes the address or folder of the team's repository, and only it does."
        )
    opened = knowledge()
    if source:
        out(f"Attached {opened.short_name(opened.place.project)} to {opened.attach(source)}.")
        say("`kb submit ID` offers a candidate to the team, and `kb sync` brings in what was merged.")
        ask_about_background(opened)
    elif action == "point":
        opened.approve = approver_asking("Write this?")
        out(f"{opened.point_to_team()} names the team's repository. Commit it, and kb tells newcomers.")
    elif action:
        out(
            f"Detached {opened.short_name(opened.place.project)}. The team's clone stays in {opened.detach()}."
        )
    elif as_json:
        out_json([{"project": project, "repository": folder} for project, folder in opened.teams().items()])
    elif opened.teams():
        out_table([(opened.short_name(project), folder) for project, folder in opened.teams().items()])
    else:
        say("No project is attached. In a project, run `kb team attach URL`.")
