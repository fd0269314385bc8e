"""The checks on a proposal's text and evidence, whichever reviewer made it."""

from collections.abc import Callable
from dataclasses import replace

from kb.base.errors import Invalid
from kb.base.secrets import REDACTED, find_secrets
from kb.base.text import first_hidden, one_line
from kb.candidates.evidence import Evidence
from kb.notes.note import MAX_BYTES, Note
from kb.recall.terms import query_terms
from kb.review.outdated import wrongly_called_missing
from kb.review.proposal import Proposal
from kb.review.result import Dropped
from kb.review.support import Source, locate_quote, unsupported
from kb.runs.run import Run

MOST_EVIDENCE = 50
_LONGEST_QUOTE = 2000


def require_clean(proposal: Proposal) -> None:
    if len(proposal.text) > MAX_BYTES or len(proposal.text.encode(errors="replace")) > MAX_BYTES:
        raise Dropped("too_large", "it is over 1 MB")
    if not proposal.text.strip() and proposal.action != "delete":
        raise Dropped("empty", "it has no text")
    about = (proposal.description, proposal.name, proposal.term, proposal.path, *proposal.keywords)
    rests_on = (text for dependency in proposal.depends_on for text in dependency)
    written = "\n".join((proposal.text, *about, *(proposal.links or ()), *rests_on))
    if REDACTED in written or find_secrets(f"{written}\n{proposal.why}"):
        raise Dropped("secret", "it holds a secret, or the place of one")
    if hidden := first_hidden(written):
        raise Dropped("invisible_characters", f"it has the character U+{ord(hidden[0]):04X}")


def grounded(proposal: Proposal, find_run: Callable[[str], Run | None], target: Note | None) -> Proposal:
    """The proposal with each quote as it stands in its run. `target` is the note to update or delete."""
    runs: dict[str, Run] = {}
    found: dict[Evidence, Source] = {}
    for item in proposal.evidence[:MOST_EVIDENCE]:
        run = runs.get(item.run) or find_run(item.run)
        if run is None:
            raise Dropped("unknown_run", f"it cites {one_line(item.run, 40)!r}, which is not a reviewed run")
        quote = locate_quote(run, item.quote)
        if quote is None:
            raise Dropped("quote_not_found", f"its quote is not in run {run.id}")
        runs[run.id] = run
        echoed = quote.source == "answer" and any(quote.text in tool.output for tool in run.tools)
        found[Evidence(run.id, quote.text)] = "output" if echoed else quote.source
    if not found:
        raise Dropped("quote_not_found", "it has no quote")
    _require_support(proposal, found, list(runs.values()), target)
    return replace(
        proposal, evidence=tuple(Evidence(item.run, item.quote[:_LONGEST_QUOTE]) for item in found)
    )


def added_text(proposal: Proposal, target: Note | None) -> str:
    """What the proposal says that its target does not."""
    known = {line.strip() for line in target.body.splitlines()} if target else set()
    return "\n".join(line for line in proposal.text.splitlines() if line.strip() not in known).strip()


def _require_support(
    proposal: Proposal, found: dict[Evidence, Source], runs: list[Run], target: Note | None
) -> None:
    # Whoever wrote a fetched page or a file wrote a tool's output, so it can never be the ground of a lesson.
    is_preference = (target.kind if target else proposal.kind) == "profile"
    trusted = ("request",) if is_preference else ("request", "command", "answer")
    quotes = list(dict.fromkeys(item.quote for item, source in found.items() if source in trusted))
    if not quotes and "output" in found.values():
        raise Dropped("tool_output_only", "only a tool's output says it")
    if not quotes:
        raise Dropped("not_the_persons_words", "a preference needs a quote of the person's own words")
    claim = "" if proposal.action == "delete" else proposal.claim or added_text(proposal, target)
    if claim:
        context = [text for run in runs[:8] for text in _trusted_context(run)] + [
            target.body if target else ""
        ]
        if cause := unsupported(claim, quotes, "\n".join(context)):
            raise Dropped("unsupported", f"its quote does not support it: {cause}")
        said = "\n".join(item.quote for item, source in found.items() if source == "request")
        if program := wrongly_called_missing(claim, said, runs):
            raise Dropped(
                "unsupported", f"`{one_line(program, 40)}` was missing at first, but then it worked"
            )
    elif target and not _topics(" ".join(quotes)) & _topics(f"{target.description} {target.body}"):
        raise Dropped("unsupported", f"its quote is not about {target.path}")


def _trusted_context(run: Run) -> list[str]:
    errors = [tool.output for tool in run.tools if not tool.ok]
    return [
        run.request,
        *(f"{tool.input} {tool.folder}" for tool in run.tools),
        *errors,
        run.answer,
        run.folder,
    ]


def _topics(text: str) -> set[str]:
    return {term[:5] for line in text.splitlines() for term in query_terms(line)}


def invalid(error: Invalid, reason: str) -> Dropped:
    return Dropped(reason, one_line(str(error), 200))
