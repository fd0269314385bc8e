"""What people call the jobs of common tools, so that a question finds a note that only names the tool."""

import re
from functools import cache

from kb.base.layout import shipped


def keywords(text: str) -> list[str]:
    """Words that the text lacks, for the jobs of the tools that it names."""
    # A note on `npm test` is about tests, and says nothing of installing packages.
    text = re.sub(r"\b(?:npm|pnpm|yarn|bun|uv|poetry|pipenv) (?=(?:run|test|build|start|exec)\b)", "", text)
    names = dict.fromkeys(name.strip(".-") for name in re.findall(r"[\w.-]+", text.lower()))
    related = (job for name in names for form in (name, name.capitalize()) for job in _jobs().get(form, ()))
    return [keyword for keyword in dict.fromkeys(related) if keyword not in names]


def is_tool(name: str) -> bool:
    return name in _jobs()


@cache
def _jobs() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for line in shipped("templates/keywords.txt").read_text("utf-8").splitlines()[1:]:
        tools, jobs = line.split(": ")
        for tool in tools.split():
            found.setdefault(tool, []).extend(jobs.split())
    return found
