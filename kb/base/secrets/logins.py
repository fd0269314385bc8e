"""Finds a password that has no name of its own, and follows a user's: "log in as admin / …"."""

from kb.base.secrets.finding import Finding, pattern
from kb.base.secrets.values import is_code, is_password, read_value

_STEMS = ("log", "sign", "cred", "account", "user", "authenticate")
_USER = r"""\\*+[`"'*]{0,2}\w[\w@.+-]{1,60}+\\*+[`"'*]{0,2}"""
_UP_TO_PASSWORD = rf"""(?xi) \b
    (?: (?:log|sign)(?:s|g?ed|g?ing)? [ -]? (?:in(?:to)?|on)s? | cred(?:ential)?s? | account | authenticate
      | user(?:name)? (?: (?:[ ]?[/:&][ ]?|[ ]and[ ]) (?:pass(?:word)?|pwd?) )? ) \b
    (?: (?:[ ][^\s]{{1,80}}+){{0,5}}? [ ]\(? (?: {_USER} [ ]/[ ]
          | as[ ](?:user[ ])? {_USER} (?:,[ ]|[ ](?:with|using)[ ]) )
      | (?: (?:[ ](?:to|on|at|for|in|into))? (?:[ ][^\s]{{1,80}}?){{1,3}}? )??
        (?: [ ](?:as|with|using|is|are):? | \*{{0,2}}:\*{{0,2}} ) [ ] {_USER} (?:[ ]/[ ]|[:/](?!/)|[ ]and[ ]) )
"""
# Plain words, numbers, versions, paths and addresses come in pairs too.
_CHOSEN = (
    r"(?=.*[A-Za-z]{2})(?=.*(?:\d|[!#$%^&*+=?~].|\w@\w*$|[a-z]!$))(?!\d+[.:-]|.*\.[a-z]{2,4}$)[^\s/]{6,64}"
)


def scan(text: str, lower: str) -> list[Finding]:
    found: list[Finding] = []
    for stem in _STEMS:
        at = lower.find(stem)
        while at >= 0:
            if (lead := pattern(_UP_TO_PASSWORD).match(text, at)) and (
                finding := _password(text, lead.end())
            ):
                found.append(finding)
            at = lower.find(stem, at + len(stem))
    return found


def _password(text: str, start: int) -> Finding | None:
    value = read_value(text, start)
    if value is None or not pattern(_CHOSEN).fullmatch(value.text):
        return None
    if not is_password(value.text) or (is_code(value.text) and not value.quoted):
        return None
    return value.finding(text, "password")
