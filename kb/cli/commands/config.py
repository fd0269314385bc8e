import json
from dataclasses import asdict

import click

from kb import SETTING_DESCRIPTIONS, known_setting
from kb.cli.options import json_option, knowledge
from kb.cli.tables import out_table
from kb.cli.terminal import out, out_json, say


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("key", required=False)
@click.argument("value", required=False)
@click.option("--unset", is_flag=True, help="Restore the default.")
@json_option
def command(key: str | None, value: str | None, unset: bool, as_json: bool) -> None:
    """Show all settings, show one, or change one. They stay on this machine, in .git/kb/.

    \b
    kb config
    kb config cooldown 300
    kb config model own
    kb config model --unset
    """
    if unset and (key is None or value is not None):
        raise click.UsageError("--unset takes a KEY and no VALUE.")
    if key is not None and (unset or value is not None):
        knowledge().configure(key, value or None)
        if value and known_setting(key) == "model":
            say(f"The model is now {knowledge().settings.model}.")
            for line in knowledge().model_terms():
                say(line)
        return
    values = {
        name: held for name, held in asdict(knowledge().settings).items() if name in SETTING_DESCRIPTIONS
    }
    if as_json:
        out_json(values[known_setting(key)] if key else values)
    elif key:
        out(_written(values[known_setting(key)]))
    else:
        out_table(
            [(name, _written(held) or "-", SETTING_DESCRIPTIONS[name]) for name, held in values.items()]
        )


def _written(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(value)
    if isinstance(value, float):
        return f"{value:.10g}"
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value)
