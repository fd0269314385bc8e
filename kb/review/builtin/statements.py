"""The sentences of a request that carry one of a few markers. Each is kept whole, as it was typed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kb.base.secrets import REDACTED
from kb.runs.run import Run
from kb.text.lead_ins import POLITE, asks_to_keep, lead_in, without_lead_in
from kb.text.sentences import sentence_spans
from kb.text.words import COMMON, searchable, words_of

_START = rf"(?i)\**{POLITE}(?:(?:in|for) (?:this|all|every)(?: my)? (?:project|repo)\w*,? |here,? )?"
_STANDING = (
    rf"{_START}(?:(?:we |you )?(?:should |must )?(?:always|never(?! ?mind))"
    r"|we (?:only|do not|don['’]?t) use|we use(?= .*\b(?:here|not|instead|in this \w+)\b)) "
)
_FOR_GOOD = r"(?i)\b(?:from now on|going forward)\b|[,;] (?:and )?(?:please )?remember (?:that\b|this\W*$)"
_ABOUT_THE_LAST = rf"(?i){POLITE}remember (?:that|this)(?: for (?:next time|the future))?\W*$"
_PREFERENCE = (
    rf"{_START}(?:do not|don['’]?t|avoid|stop \w+ing|(?:i |we )?prefer|we use"
    r"|use .+ (?:instead of|rather than|not)) "
)
_REMEDY = r"(?i)(?:use|run) |.*\binstead\b"
_ONLY_NOW = (
    r"(?i)\b(?:for now|this time|right now|today|yet|(?:in|for) this (?:session|chat|task|pr|branch))\b"
)

_PASTED = r"(?ms)^[ \t]*```.*?(?:^[ \t]*```|\Z)|^(?:[ \t]*>|    |\t)[^\n]*"
_LONGEST_TYPED = 1500
"""A longer request is a specification or a pasted text, whose rules are for that task."""
_LONGEST_SENTENCE = 500


class Statement(NamedTuple):
    quote: str
    why: str
    needs_repeating: bool = False
    """It may be meant for one task, until it is typed in another session too."""


def statements_in(run: Run) -> Iterator[Statement]:
    request = run.request
    typed = re.sub(_PASTED, lambda found: "\n" * len(found[0]), request)
    spans = sentence_spans(typed)
    said = ["", *(typed[start:end] for start, end in spans), ""]
    is_long = sum(map(len, said)) > _LONGEST_TYPED
    list_end = 0
    for at, (start, end) in enumerate(spans):
        sentence, following = said[at + 1], said[at + 2]
        if len(sentence) > _LONGEST_SENTENCE or (is_long and 1 < at < len(spans) - 2):
            continue
        if sentence.endswith((":", "：")):
            if asks_to_keep(f"{sentence} x") and without_lead_in(f"{sentence} x") == "x":
                list_end = end + len(re.split(r"(?<=\S)\n\s*\n", typed[end:], maxsplit=1)[0])
            continue
        is_asked = end <= list_end or asks_to_keep(sentence) or re.search(_FOR_GOOD, sentence)
        if not _stands_alone(sentence):
            continue
        if re.match(_REMEDY, following) and _stands_alone(following) and typed[end : spans[at + 1][0]] == " ":
            end = spans[at + 1][1]
        quote = request[start:end]
        if is_asked or re.match(_ABOUT_THE_LAST, following):
            yield Statement(quote, "You asked to keep this.")
        elif is_long:
            continue
        elif re.match(_STANDING, without_lead_in(sentence)):
            yield Statement(quote, "You stated this as a standing rule.")
        elif re.match(_PREFERENCE, without_lead_in(sentence)) and not re.search(r"(?i)forget to ", sentence):
            yield Statement(quote, "You typed this in more than one session.", needs_repeating=True)


def corrects_or_instructs(run: Run) -> bool:
    """Whether the request is reason enough to start a review."""
    return run.after_stop or any(statements_in(run))


def _stands_alone(sentence: str) -> bool:
    """It is no question, is not only for now, and says more than "always do that"."""
    is_question = sentence.endswith(("?", "？")) and not re.search(
        r"(?i)\b(?:can|could) you", lead_in(sentence)
    )
    words = words_of(searchable(without_lead_in(sentence)))
    telling = set(words) - COMMON - {"always", "never", "don", "dont", "again", "remember", "ever", "use"}
    points_back = len(telling) < 2 and not {"it", "that", "this", "them"}.isdisjoint(words)
    # Half of a pair of quotation marks shows a sentence out of somebody else's text.
    is_cited = sum(map(sentence.count, '"“”')) % 2
    if is_question or is_cited or points_back or REDACTED in sentence or re.search(_ONLY_NOW, sentence):
        return False
    return bool(telling) and len(words) > 1 and len(sentence) <= _LONGEST_SENTENCE
