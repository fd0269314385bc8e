"""The templates. Every value that they print is escaped, and its hidden characters are spelled out."""

import shlex
from collections.abc import Callable
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from kb import dollars, labels
from kb.base.clock import local
from kb.base.display import counted, one_line, printable
from kb.base.layout import shipped
from kb.base.printed_commands import aimed_at


def templates(address: Callable[..., str], repository: Path) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(shipped("templates/pages")),
        autoescape=True,
        finalize=_visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(address=address, labels=labels)
    environment.filters.update(
        counted=counted,
        one_line=one_line,
        number="{:,}".format,
        dollars=dollars,
        moment=_moment,
        for_shell=shlex.quote,
        with_code=_with_code,
        # For kb's own words, whose commands must work as they are printed.
        advice=lambda message: _with_code(aimed_at(repository, message)),
        # Only for a text box, whose text must come back as it was.
        verbatim=escape,
    )
    return environment


def _visible(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _moment(timestamp: str, form: str = "%-d %b %Y, %H:%M") -> str:
    return local(timestamp, form)


def _with_code(text: str) -> Markup:
    """One line in which `backticks` mark code."""
    parts = printable(text).split("`")
    if len(parts) % 2 == 0:
        parts[-2:] = ["`".join(parts[-2:])]
    return Markup().join(
        Markup("<code>%s</code>") % part if at % 2 else part for at, part in enumerate(parts)
    )
