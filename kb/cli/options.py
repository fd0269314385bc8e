"""Options that many commands share, and the knowledge base that they select."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from kb.api import KnowledgeBase

Decorated = TypeVar("Decorated", bound=Callable[..., Any])


class Invocation:
    repository: str | None = None
    project: str | None = None
    yes: bool = False
    opened: KnowledgeBase | None = None

    def close(self) -> None:
        if self.opened is not None:
            self.opened.close()


def invocation() -> Invocation:
    return click.get_current_context().ensure_object(Invocation)


def knowledge() -> KnowledgeBase:
    """The selected repository, with the person at the terminal as its approver."""
    from kb.api import KnowledgeBase
    from kb.cli.terminal import approve

    chosen = invocation()
    if chosen.opened is None:
        chosen.opened = KnowledgeBase(chosen.repository, approve=approve, project=chosen.project)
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
