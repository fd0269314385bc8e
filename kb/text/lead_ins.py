"""The words before a lesson that only ask for it to be kept."""

import re

_POLITE = r"(?:(?:please|also|and|so|oh|ok|okay|no|btw|(?:can|could) you)[,\s]+){0,3}"
_FILE = r"(?:the |your |our )?(?:(?:claude|agents|gemini)(?:\.local)?\.md|memory)"
_ASKS = (
    r"(?:always )?remember(?: this| the following)?(?: for (?:next time|the future|later))?(?=\s*[:,])",
    r"(?:always )?remember(?! (?:when|what|how|where|why|if|me|it|this)\b)",
    r"(?:keep|bear) in mind",
    r"(?:don['’]?t|do not) forget(?= that| to|\s*[:,])",
    r"(?:make a )?note(?= that|\s*:)",
    r"for (?:future reference|next time)",
    r"from now on|going forwards?|in (?:the )?future(?=,)",
    rf"(?:update|(?:add|note|put|save|write)(?: this)? (?:to|in)) {_FILE}(?: to say| saying|(?= that|\s*:))",
)
_LEAD_IN = re.compile(
    rf"\s*(?:{_POLITE}(?:{'|'.join(_ASKS)})(?:\s*[:,—–]\s*|\s+-\s+|\s+)(?:that:?\s+(?!is\b)|to\s+)?){{1,3}}(?=\S)",
    re.IGNORECASE,
)


def lead_in(text: str) -> str:
    """The lead-in that `text` starts with, such as "From now on, ", or nothing."""
    found = _LEAD_IN.match(text, 0, 300)
    return found[0] if found else ""


def without_lead_in(text: str) -> str:
    return text[len(lead_in(text)) :]
