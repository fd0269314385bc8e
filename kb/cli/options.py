"""Options that many commands share, and the knowledge base that they select."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import click

import kb
from kb.cli import terminal
from kb.cli.invocation import Invocation, invocation

Decorated = TypeVar("Decorated", bound=Callable[..., Any])


def knowledge() -> kb.KnowledgeBase:
    """The selected repository, with the person at the terminal as its approver."""
    chosen = invocation()
    if chosen.opened is None:
        chosen.opened = kb.KnowledgeBase(chosen.repository, approve=terminal.approve, project=chosen.project)
    return chosen.opened


def _remember(context: click.Context, option: click.Parameter, value: Any) -> None:
    if value:
        setattr(context.ensure_object(Invocation), str(option.name), value)


def _option(*names: str, **settings: Any) -> Callable[[Decorated], Decorated]:
    return click.option(*names, callback=_remember, expose_value=False, **settings)


def shared_options(command: click.Command) -> click.Command:
    """Accepted before a subcommand and after it."""
    _option("-C", "repository", metavar="DIR", help="The knowledge repository [KB_REPO, or ~/kb].")(command)
    _option("--project", metavar="P", help="A project's name or folder [the working directory's].")(command)
    if not any(parameter.name == "yes" for parameter in command.params):
        _option("--yes", "-y", is_flag=True, hidden=True)(command)
    return command


def yes_option(command: Decorated) -> Decorated:
    return _option("--yes", "-y", is_flag=True, help="Do not ask.")(command)


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
