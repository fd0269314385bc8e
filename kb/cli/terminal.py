"""Prints and asks. Results go to stdout and the rest to stderr; no text can drive the terminal."""

from __future__ import annotations

import json
import os
import sys
from typing import TYPE_CHECKING, Any

import click

from kb import NotApproved
from kb.base import layout, printed_commands
from kb.base.display import encodable, printable
from kb.cli import pager
from kb.cli.invocation import invocation

if TYPE_CHECKING:
    from kb import Approver, Change, Edit

_LONGEST_INLINE_DIFF = 200
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def styled(text: str, **style: Any) -> str:
    text = encodable(printable(text), sys.stdout.encoding)
    return click.style(text, **style) if style and not os.environ.get("NO_COLOR") else text


def out(text: str = "", **style: Any) -> None:
    click.echo(styled(text, **style))


def advise(text: str, **style: Any) -> None:
    """A result in kb's own words, which may name a command."""
    out(aimed(text), **style)


def say(text: str = "", **style: Any) -> None:
    say_verbatim(aimed(text), **style)


def say_verbatim(text: str, **style: Any) -> None:
    """For the words of a note or a run."""
    click.echo(styled(text, **style), err=True)


def aimed(message: str) -> str:
    """Its commands open the repository that this one did."""
    chosen = invocation().repository if click.get_current_context(silent=True) else None
    return printed_commands.aimed_at(layout.chosen_root(chosen), message) if chosen else message


def out_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, default=str))


def coloured_diff(patch: str) -> str:
    lines, in_hunk = [], False
    for line in patch.replace("\r\n", "\n").removesuffix("\n").split("\n"):
        in_hunk = line.startswith("@@") or (in_hunk and not line.startswith("diff "))
        if not in_hunk:
            lines.append(styled(line, bold=True))
        elif colour := _DIFF_COLOURS.get(line[:1]):
            lines.append(styled(line, fg=colour))
        else:
            lines.append(styled(line))
    return "\n".join(lines)


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def confirm(question: str) -> bool:
    """`--yes` stands in for the answer. Without it and without a terminal, the answer is no."""
    if invocation().yes:
        return True
    if not is_interactive():
        raise NotApproved(
            "Nothing was written, because there is no terminal to ask on. Add --yes to approve."
        )
    return click.confirm(styled(question), err=True)


def approver_asking(question: str) -> Approver:
    def approve(change: Change) -> bool:
        patch = change.diff
        if patch.count("\n") <= _LONGEST_INLINE_DIFF or len(change.edits) == 1:
            click.echo(coloured_diff(patch), err=True)
            return confirmed(change)
        if is_interactive() and sys.stdout.isatty() and not invocation().yes:
            page_patch(patch)
        for edit in change.edits:
            say(f"  {_verb_of(edit):<7}{edit.path}")
        return confirmed(change)

    def confirmed(change: Change) -> bool:
        if change.team:
            say(
                f"This goes to the team at {change.team}. Everyone there can read it once it is pushed.",
                fg="yellow",
            )
        return confirm(question)

    return approve


def _verb_of(edit: Edit) -> str:
    if edit.before is None:
        return "add"
    return "remove" if edit.after is None else "edit"


approve = approver_asking("Commit this?")


def page_patch(patch: str) -> None:
    """Exact bytes for a pipe, so that `git apply` takes them; Git's pager for a terminal."""
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(patch.encode())
    elif patch:
        pager.page(coloured_diff(patch) + "\n")
