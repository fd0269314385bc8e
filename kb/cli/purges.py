"""Tells what a purge will take, before it does."""

from kb.cli.terminal import say


def announce_purge(lines: list[str]) -> None:
    say("A purge cannot be undone. This one removes:")
    for line in lines:
        say(f"  {line}")
