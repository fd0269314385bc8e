"""What the inbox shows: a candidate, and the bars above and below it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from rich.text import Text

from kb import Candidate, Change, Comparison, FileDiff, Row, Trial, labels, word_diff
from kb.base.display import counted, one_line, printable
from kb.cli.inbox.viewport import Paragraph, Styled

# So that the diff starts on the first screen, long evidence goes below it.
_QUOTES_ABOVE, _CHARACTERS_ABOVE, _LINES_ABOVE = 3, 400, 5
_CALLS_SHOWN = 5
_SIGNS = {"added": ("+", "green", "{+%s+}"), "removed": ("-", "red", "[-%s-]")}
RULE_END = len(" 99% · Space for more ") + 3
_BLANK = Paragraph()

HELP = {
    "a": "Accept: commit exactly what is shown",
    "w": "Accept the lesson without its guard",
    "r": "Reject, with a reason; it is not proposed again",
    "u": "Undo the last decision; a purge cannot be undone",
    "e": "Edit it in Git's editor",
    "c": "Change its scope: everywhere, or one project",
    "f": "Filter the queue by project",
    "s →": "Skip it for now",
    "b ←": "Go back to the one before",
    "j k ↓ ↑": "Scroll by a line, or move in a menu",
    "Space PgUp": "Scroll by a page",
    "g G": "Go to the top or the end",
    "q Esc": "Quit; each decision is already saved",
}


def candidate_text(
    candidate: Candidate,
    change: Change,
    caution: str,
    comparisons: Sequence[Comparison],
    trial: Trial | None,
    short_name: Callable[[str], str],
    coloured: bool,
) -> list[Paragraph]:
    text = [
        Paragraph([(one_line(candidate.title, 300), "bold")]),
        Paragraph(_facts(candidate, short_name)),
        _BLANK,
    ]
    warnings = [f"{caution} Press c to change its scope."] if caution else []
    if candidate.team:
        warnings.append(f"It {labels.destination(candidate)}.")
    if candidate.obsolete_because:
        warnings.append(
            f"Obsolete: {candidate.obsolete_because}. Edit it to bring it up to date, or reject it."
        )
    if candidate.content:
        warnings += [f"Line {problem.line}: {problem.message}" for problem in candidate.note.problems]
    for warning in warnings:
        text += [Paragraph([(one_line(warning), "yellow")], (" ! ", "bold yellow"), ("   ", "")), _BLANK]
    if candidate.why:
        text += [Paragraph([(one_line(candidate.why), "")], (" Why  ", "bold"), (" " * 6, ""))]
    quotes = labels.quotes_in(candidate.evidence)
    above = [quote._replace(text=_start_of(quote.text)) for quote in quotes[:_QUOTES_ABOVE]]
    for quote in above:
        text += _quoted(quote)
    for doubt in labels.doubts(replace(candidate, conflicts=())):
        text += [
            Paragraph([(one_line(doubt), "yellow")], (" ! ", "bold yellow"), ("   ", ""), must_be_seen=True)
        ]
    text += _guard(trial) if trial else [_BLANK]
    for other in comparisons:
        text += _conflict(candidate, other) if other.conflicts else ()
    for edit in change.edits:
        text += _diff(word_diff(edit), coloured)
    if trial and trial.examples:
        text += _past_calls(trial)
    if below := [quote for quote in quotes if quote not in above]:
        text += [Paragraph([("More evidence", "bold")])]
        text += [*(line for quote in below for line in _quoted(quote)), _BLANK]
    return text[:-1]


def purge_text(doomed: Sequence[str]) -> list[Paragraph]:
    items = [Paragraph([(one_line(line), "")], (" - ", "red"), ("   ", "")) for line in doomed]
    return [Paragraph([("A purge removes:", "bold")]), _BLANK, *items]


def help_text() -> list[Paragraph]:
    return [
        Paragraph([(does, "")], (f" {keys:<12}", "bold cyan"), (" " * 13, "")) for keys, does in HELP.items()
    ]


def top_bar(position: int, total: int, only: str, id: str, width: int) -> Text:
    left = Text.assemble((" kb inbox ", "bold reverse"), f" {position:,} of {total:,} ")
    if only:
        left.append(f"· only {one_line(only, 30)} ", "bold yellow")
    return _ruled(left, Text(f" {one_line(id)} ", "yellow"), width)


def bottom_rule(message: Text, percent: int, width: int) -> Text:
    more = Text(f" {percent}% · Space for more " if percent < 100 else "", "bold")
    return _ruled(Text.assemble(" ", message, " ") if message else message, more, width)


def key_lines(choices: Mapping[str, str], width: int, selected: str = "") -> list[Text]:
    """As many choices on each line as fit."""
    lines = [Text()]
    for key, label in choices.items():
        choice = Text.assemble(" ", (key, "bold cyan"), f" {one_line(label)} ")
        if key == selected:
            choice.plain = f">{choice.plain[1:]}"
            choice.stylize("reverse")
        if lines[-1] and lines[-1].cell_len + choice.cell_len > width:
            lines.append(Text())
        lines[-1].append(choice)
    return lines


def _ruled(left: Text, right: Text, width: int) -> Text:
    return Text.assemble(left, ("─" * (width - left.cell_len - right.cell_len), "dim"), right)


def _facts(candidate: Candidate, short_name: Callable[[str], str]) -> Sequence[Styled]:
    scope = candidate.note.scope if candidate.content else ""
    runs = labels.run_count(candidate)
    facts = [
        (
            labels.headline(candidate),
            {"create": "green", "update": "yellow", "delete": "red"}[candidate.action],
        ),
        (scope and short_name(scope), "cyan"),
        (f"only for {', '.join(candidate.note.paths)}" if candidate.note.paths else "", "cyan"),
        ("possible" if candidate.status == "possible" else "", "yellow"),
        (
            f"learned in {short_name(candidate.project)}"
            if candidate.project not in ("", "global", scope)
            else "",
            "",
        ),
        (f"seen in {runs} runs" if runs > 1 else "", ""),
        (f"submitted as {candidate.submitted}" if candidate.submitted else "", ""),
        (labels.likeness(candidate), ""),
    ]
    return [piece for text, style in facts if text for piece in ((" · ", "dim"), (one_line(text), style))][1:]


def _conflict(candidate: Candidate, other: Comparison) -> Iterator[Paragraph]:
    verb = "contradicts" if other.what == "instruction" else "conflicts with"
    heading = [(f"It {verb} {one_line(other.name)}", "yellow")]
    yield Paragraph(heading, (" ! ", "bold yellow"), ("   ", ""), must_be_seen=True)
    for label, text in (("That", other.text or "(not there now)"), ("This", labels.gist(candidate))):
        yield Paragraph([(one_line(text, _CHARACTERS_ABOVE), "")], (f"   {label}  ", "bold"), (" " * 9, ""))
    yield _BLANK


def _guard(trial: Trial) -> Iterator[Paragraph]:
    indent = (" " * 8, "")
    for rule in trial.rules:
        yield Paragraph([(f"It {one_line(rule)}.", "")], (" Guard  ", "bold"), indent, must_be_seen=True)
    yield Paragraph([(f"It {trial.summary}.", "")], indent)


def _past_calls(trial: Trial) -> Iterator[Paragraph]:
    """They go below the diff, so that a short lesson still fits a small terminal."""
    yield Paragraph([("Calls that the guard would have stopped", "bold")])
    for call in trial.examples[:_CALLS_SHOWN]:
        yield Paragraph([(one_line(call.text), ""), (f"  {one_line(call.agent)}", "dim")], (" │ ", "blue"))
    yield _BLANK


def _start_of(quote: str) -> str:
    start = "\n".join(quote[:_CHARACTERS_ABOVE].split("\n")[:_LINES_ABOVE])
    return quote if start == quote else f"{start} …"


def _quoted(quote: labels.Quote) -> Iterator[Paragraph]:
    first, *others = quote.sources
    named = first if first.startswith("note:") else f"run {first}"
    if others:
        named += f" and {counted(len(others), 'other')}"
    *lines, last = f"“{printable(quote.text)}”".splitlines()
    bar = (" │ ", "blue")
    yield from (Paragraph([(line, "italic")], bar) for line in lines)
    yield Paragraph([(last, "italic"), (f"  {one_line(named)}", "dim")], bar)


def _diff(diff: FileDiff, coloured: bool) -> Iterator[Paragraph]:
    counts = [(f"  +{diff.added:,}", "green"), (f" -{diff.removed:,}", "red")]
    yield Paragraph([(one_line(diff.path), "bold"), *counts])
    if diff.remark:
        yield Paragraph([(diff.remark, "dim")])
    digits = len(str(max((row.new or row.old or 0 for row in diff.rows), default=0)))
    for row in diff.rows:
        yield _row(row, digits, coloured)
    yield _BLANK


def _row(row: Row, digits: int, coloured: bool) -> Paragraph:
    sign, colour, brackets = _SIGNS.get(row.kind, (" ", "", "%s"))
    styles = {"plain": colour, "changed": f"bold reverse {colour}" if coloured else "bold", "skipped": "dim"}
    pieces = [
        (brackets % text if mark == "changed" and not coloured else text, styles[mark])
        for text, mark in row.spans
    ]
    number, margin = row.new or row.old or "", f"dim {colour}"
    first, hanging = ((f" {shown:>{digits}} {sign} ", margin) for shown in (number, ""))
    return Paragraph(pieces, first, hanging, must_be_seen=row.kind in _SIGNS)
