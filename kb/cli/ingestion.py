"""Reads the logs that a command names, with a progress bar, and says how it went."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import click

from kb import IngestReport
from kb.base.display import counted
from kb.cli.options import knowledge
from kb.cli.terminal import say

_WORTH_A_BAR = 20 * 1024 * 1024
_PROBLEMS_SHOWN = 5


def read_logs(paths: Sequence[str]) -> IngestReport:
    with _progress_bar() as progress:
        report = knowledge().ingest(
            *(sys.stdin.buffer if path == "-" else path for path in paths), progress=progress
        )
    problems = [f"{file}: {problem}" for file, found in report.problems.items() for problem in found]
    for problem in problems[:_PROBLEMS_SHOWN]:
        say(problem)
    if len(problems) > _PROBLEMS_SHOWN:
        say(f"… and {counted(len(problems) - _PROBLEMS_SHOWN, 'more problem')}.")
    if report.ignored and paths:
        say(f"Left out {counted(report.ignored, 'run')} of projects in `ignore_projects`.")
    return report


def summary_of(report: IngestReport) -> str:
    logs = report.files + report.unchanged_files
    parts = [
        f"Read {counted(logs, 'log')}: {counted(report.added, 'new run')}"
        if logs
        else "Found no session logs"
    ]
    if report.updated:
        parts.append(f"{report.updated:,} updated")
    if report.skipped_lines:
        parts.append(f"{counted(report.skipped_lines, 'damaged line')} skipped")
    if report.unknown_files:
        parts.append(f"{counted(report.unknown_files, 'other file')} passed over")
    return ", ".join(parts) + "."


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None]]:
    with ExitStack() as stack:
        bars: list[Any] = []

        def progress(done: int, total: int) -> None:
            if not bars and total > _WORTH_A_BAR and sys.stderr.isatty():
                bars.append(
                    stack.enter_context(
                        click.progressbar(length=total, label="Reading logs", file=sys.stderr)
                    )
                )
            for bar in bars:
                bar.update(done - bar.pos)

        yield progress
