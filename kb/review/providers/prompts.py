"""The instructions that models get, from templates/prompts/."""

from string import Template

from kb.base.layout import shipped


def prompt(name: str, **values: object) -> str:
    """A file of templates/prompts/, filled in. A missing value is an error."""
    return Template(shipped(f"templates/prompts/{name}.md").read_text("utf-8")).substitute(values).strip()
