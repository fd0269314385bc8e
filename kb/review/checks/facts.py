"""The facts that kb verifies of every proposal. Whether it is a good lesson is for the person to judge."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from kb.base.display import first_hidden, one_line
from kb.base.errors import Invalid
from kb.base.secrets import REDACTED, find_secrets
from kb.candidates.evidence import Evidence
from kb.candidates.marks import KEEPS_GUARD, NOT_IN_SESSION, ONLY_IN_OUTPUT, REMOVES_MOST, removes_most
from kb.notes.note import MAX_BYTES, Note
from kb.review.checks.details import SessionText, details_in
from kb.review.proposal import Proposal
from kb.review.quotes import Source, locate_quote
from kb.review.result import Dropped
from kb.runs.run import Run
from kb.runs.store import RunStore
from kb.text.comparison import says

MOST_EVIDENCE = 50
_LONGEST_QUOTE = 2000
_MOST_MARKS = 8


def require_clean(proposal: Proposal) -> None:
    if len(proposal.text) > MAX_BYTES or len(proposal.text.encode(errors="replace")) > MAX_BYTES:
        raise Dropped("too_large", "it is over 1 MB")
    if not proposal.text.strip() and proposal.action in ("create", "update"):
        raise Dropped("empty", "it has no text")
    about = (proposal.description, proposal.name, proposal.term, proposal.path, *proposal.keywords)
    rests_on = (text for dependency in proposal.depends_on for text in dependency)
    limits = (*proposal.paths, *(text for guard in proposal.guards for text in (*guard, " ".join(guard))))
    written = "\n".join((proposal.text, *about, *(proposal.links or ()), *rests_on, *limits))
    if REDACTED in written or find_secrets(f"{written}\n{proposal.why}"):
        raise Dropped("secret", "it holds a secret, or the place of one")
    if hidden := first_hidden(written):
        raise Dropped("invisible_characters", f"it has the character U+{ord(hidden[0]):04X}")


def cited_runs(proposal: Proposal, find_run: Callable[[str], Run | None]) -> dict[str, Run]:
    """By the name under which each is cited. The first one gives the author and the project."""
    if not proposal.evidence:
        raise Dropped("quote_not_found", "it has no quote")
    runs = {}
    for item in proposal.evidence[:MOST_EVIDENCE]:
        if (run := find_run(item.run)) is None:
            raise Dropped("unknown_run", f"it cites {one_line(item.run, 40)!r}, which is not a reviewed run")
        runs[item.run] = run
    return runs


def quoted(proposal: Proposal, runs: dict[str, Run], needs_own_words: bool) -> Proposal:
    """The proposal with each quote as it stands in its run."""
    found: dict[Evidence, Source] = {}
    for item in proposal.evidence[:MOST_EVIDENCE]:
        run = runs[item.run]
        quote = locate_quote(run, item.quote)
        if quote is None:
            raise Dropped("quote_not_found", f"its quote is not in run {run.id}")
        is_echo = quote.source == "answer" and any(quote.text in tool.output for tool in run.tools)
        found[Evidence(run.id, quote.text[:_LONGEST_QUOTE])] = "output" if is_echo else quote.source
    # Whoever wrote a fetched page or a file wrote a tool's output, so it can never be the ground of a lesson.
    if set(found.values()) == {"output"}:
        raise Dropped("tool_output_only", "only a tool's output says it")
    if needs_own_words and "request" not in found.values():
        raise Dropped("not_the_persons_words", "it needs a quote of the person's own words")
    return replace(proposal, evidence=tuple(found))


def marks_on_details(lesson: str, runs: Sequence[Run], store: RunStore, target: Note | None) -> list[str]:
    """A sentence for each command, path or number that the session lacks. An unknown address drops the lesson."""
    known = [target.body, target.description] if target else []
    cited = SessionText([*known, *(text for run in runs for text in _typed(run))])
    details = [detail for detail in details_in(lesson) if not cited.has(detail)]
    sessions = {run.session for run in runs if run.session}
    whole = [*runs, *store.of_sessions(sessions)] if details else []
    typed = SessionText(text for run in whole for text in _typed(run))
    said = SessionText(text for run in whole for text in _said(run))
    printed = SessionText(tool.output for run in whole for tool in run.tools if tool.ok)
    marks = []
    for detail in (detail for detail in details if not typed.has(detail)):
        shown = one_line(detail.text, 100)
        if printed.has(detail):
            # A file's name or a number is an ordinary thing to learn from a listing. Something to run is not.
            if detail.kind == "address" or " " in detail.text:
                marks.append(ONLY_IN_OUTPUT.about(shown))
        elif not said.has(detail):
            if detail.kind == "address":
                raise Dropped("unknown_address", f"{shown} is nowhere in the session")
            marks.append(NOT_IN_SESSION.about(shown))
    return marks[:_MOST_MARKS]


def marks_on_update(proposal: Proposal, target: Note | None) -> list[str]:
    if target is None or proposal.action != "update":
        return []
    marks = [REMOVES_MOST.about(target.path)] if removes_most(target.body, proposal.text) else []
    if target.guards and not says(proposal.text, target.body):
        marks.append(KEEPS_GUARD.about(one_line(target.guards[0].description, 100)))
    return marks


def added_text(proposal: Proposal, target: Note | None) -> str:
    """What the proposal says that its target does not."""
    if proposal.action == "delete":
        return ""
    known = {line.strip() for line in target.body.splitlines()} if target else set()
    return "\n".join(line for line in proposal.text.splitlines() if line.strip() not in known).strip()


def invalid(error: Invalid, reason: str) -> Dropped:
    return Dropped(reason, one_line(str(error), 200))


def _typed(run: Run) -> Iterator[str]:
    """What the person wrote, and what the agent ran."""
    yield from (run.request, run.folder)
    yield from (f"{tool.input} {tool.folder}" for tool in run.tools)


def _said(run: Run) -> Iterator[str]:
    """The agent's words, and the errors that it met."""
    yield from (run.previous, run.answer)
    yield from (tool.output for tool in run.tools if not tool.ok)
