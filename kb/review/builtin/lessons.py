"""Files a text that a person typed: its kind, name and term. The text loses only its lead-in."""

import re

from kb.base.display import one_line
from kb.base.layout import Kind
from kb.candidates.evidence import Evidence
from kb.review.builtin.keywords import is_tool, keywords
from kb.review.proposal import Proposal
from kb.runs.run import Run
from kb.text.lead_ins import without_lead_in
from kb.text.sentences import sentences
from kb.text.words import COMMON, words_of

_OPENING = 600
"""How much of a lesson decides its kind and name."""
_DEFINITION = (
    r"(?i)(?:by |when (?:i|we) say )?(?:(?:an?|the|our) )?[\"“'`]?(\w[\w/&.-]*(?: [\w/&.-]+){0,3}?)[\"”'`]?,? "
    r"(?:(?:i|we) mean|means|refers to|stands for|excludes|is (?:defined as|short for|the (?:number|share) of)) "
    r"|「?(\w{1,20}?)」?(?:是指|指的是|とは)"
)
_PERSONAL = (
    r"(?i)(?:i am|i['’]m|i (?:prefer|like|live|speak)|my (?:name|time ?zone|pronouns)|call me"
    r"|(?:always |never |don['’]?t |do not )?(?:answer|reply|respond|(?:ask|tell|call) me|"
    r"keep (?:your )?(?:answers|replies|responses)))\b"
)
_OF_THE_PROJECT = (
    r"(?i)\b(?:here|our|(?:this|the) (?:project|repo|repository|codebase)|(?:claude|agents|gemini)\.md)\b|`"
)
_EVERYWHERE = (
    r"(?i)\b(?:in|for|across) (?:all|every|any)(?: of)?(?: my| our)? (?:project|repo)s?\b(?! (?:in|of) )"
)


def as_lesson(text: str, run: Run) -> Proposal:
    """What `kb learn` makes of `text`, which stands in the request of `run`."""
    said = text.strip()
    lesson = without_lead_in(said)
    if lesson != said:
        lesson = _capitalised(lesson)
    first = next(iter(sentences(lesson[:_OPENING])), "")
    term = _term(first)
    is_personal = re.match(_PERSONAL, first) and not (
        re.search(_OF_THE_PROJECT, said[:_OPENING]) or keywords(first)
    )
    kind: Kind = "semantic" if term else "profile" if is_personal else "memory"
    return Proposal(
        kind=kind,
        text=lesson,
        why=f"{'You' if run.speaker == 'person' else 'An agent'} asked to keep this.",
        evidence=(Evidence(run.id, said),),
        name=term or name_for(first),
        description=one_line(first.rstrip(".。"), 100),
        everywhere=kind == "profile" or bool(re.search(_EVERYWHERE, first)),
        term=term,
        score=1.0,
    )


def name_for(sentence: str) -> str:
    """Its first few telling words. A negation is one of them."""
    words = words_of(re.sub(r"(?i)\b(?:do|does|should|must|ca|wo)n['’]?t\b", "not", sentence))
    return " ".join([word for word in words if word in ("no", "not") or word not in COMMON][:6])


def _capitalised(text: str) -> str:
    """Paths, identifiers and the names of tools keep their case."""
    word = re.match(r"[^\W\d_]+(?:['’]\w+)?(?=[\s,])", text)
    return text[0].upper() + text[1:] if word and word[0].islower() and not is_tool(word[0]) else text


def _term(sentence: str) -> str:
    found = re.match(_DEFINITION, sentence)
    term = (found[1] or found[2]) if found else ""
    if not (COMMON - {"of", "to", "on"}).isdisjoint(term.lower().split()):
        return ""
    only_starts_the_sentence = sentence.lstrip("\"“'`").startswith(term) and term[1:].islower()
    return term.lower() if only_starts_the_sentence else term
