"""The words before a lesson that only ask for it to be kept."""

import re

POLITE = r"(?:(?:please|pls|also|and|but|so|oh|ok|okay|btw|(?:can|could) you)[,\s]+|no\s*,\s*){0,3}"
_FILE = r"(?:the |your |our )?[`@]?(?:(?:claude|agents|gemini)(?:\.local)?\.md|memory)`?"
# These ask for something to be kept beyond the task.
_REQUESTS = (
    r"(?:always )?remember(?: this| that| the following)?(?: for (?:next time|the future|later))?(?=\s*[:,])",
    r"(?:always )?remember(?! (?:when|what|how|where|why|if|me|it|this|these|to|not)\b)",
    r"always remember(?= to)|make a note(?= that| to|\s*:)|for (?:future reference|next time)",
    r"from now on|going forwards?|in (?:the )?future(?=,| please| always| never| do| use)",
    rf"(?:update|(?:add|note|put|save|write)(?: this| a line| a note| a rule)? (?:to|in)) {_FILE}"
    r"(?: to say| saying|(?= that|\s*:))",
    r"(?:recuerda|lembre-se(?: de)?|lembre|souviens-toi|retiens)(?: que|(?=\s*:))|merke? dir(?=\s*:)",
    r"a partir de (?:ahora|agora)|de ahora en adelante|de agora em diante|désormais|dorénavant",
    r"à partir de maintenant|ab jetzt|ab sofort|von nun an",
)
_UNSPACED_REQUESTS = (
    r"请?(?:记住|記住)(?![了吗密])|从现在(?:开始|起)|今后|今後は|これからは|覚えて(?:おいて)?(?=[：:、])"
)
# These are as often about the task at hand.
_REMINDERS = (
    r"remember(?= to)|(?:keep|bear) in mind|(?:don['’]?t|do not) forget(?= that| to|\s*[:,])"
    r"|note(?= that|\s*:)"
)
_JOINT = r"(?:\s*[:,—–]\s*|\s+-\s+|\s+)(?:that:?\s+(?!is\b)|(?<=[a-z] )to\s+)?"
_LEAD_IN = (
    rf"(?i)\s*(?:{POLITE}(?:(?:(?P<request>{'|'.join(_REQUESTS)})|{_REMINDERS}){_JOINT}"
    rf"|(?P<unspaced>{_UNSPACED_REQUESTS})[\s：:，,、]*)){{1,3}}(?=[^\s.!?。：:，,、])"
    r"(?!(?:that|this|it|please)\W*$)"
)
_LONGEST = 300


def lead_in(text: str) -> str:
    """The lead-in that `text` starts with, such as "From now on, ", or nothing."""
    found = re.match(_LEAD_IN, text[:_LONGEST])
    return found[0] if found else ""


def without_lead_in(text: str) -> str:
    return text[len(lead_in(text)) :]


def asks_to_keep(text: str) -> bool:
    """Whether its lead-in is a request such as "Remember that", and not a reminder such as "Don't forget to"."""
    found = re.match(_LEAD_IN, text[:_LONGEST])
    return bool(found and (found["request"] or found["unspaced"]))
