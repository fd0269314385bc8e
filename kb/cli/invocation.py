"""What the options of this run of `kb` chose."""

from __future__ import annotations

import click

import kb


class Invocation:
    repository: str | None = None
    project: str | None = None
    yes: bool = False
    opened: kb.KnowledgeBase | None = None

    def close(self) -> None:
        if self.opened is not None:
            self.opened.close()


def invocation() -> Invocation:
    return click.get_current_context().ensure_object(Invocation)
