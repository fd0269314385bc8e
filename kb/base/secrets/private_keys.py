"""Finds private keys in PEM, OpenSSH, PGP and PuTTY form, also when one end is missing."""

from kb.base.secrets.finding import Finding, pattern

_KIND = "private key"
_MARKER = r"----[- ]?(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?[- ]?----|Private-Lines: \d+"
# Between two lines of a key there may be escapes, quotes, line numbers or the file name that grep prints.
_LINES = r"(?s)(?:.{0,200}?[A-Za-z0-9+/=]{40,}+)(?>(?:.{0,80}?[A-Za-z0-9+/=]{40,}+)*)"
_SHORT_LAST_LINE = r"(?:(?>(?:\s|\\++[rn]){1,40})[A-Za-z0-9+/=]++(?![ \t]*+\w))?"
_SHORT_BODY = r"(?s)[^ ]{0,200}?[A-Za-z0-9+/]{16}(?![A-Za-z0-9+/]{0,40}+(?:\.\.\.|…))"


def scan(text: str) -> list[Finding]:
    if "PRIVATE KEY" not in text and "Private-Lines" not in text:
        return []
    found: list[Finding] = []
    markers = list(pattern(_MARKER).finditer(text))
    for number, marker in enumerate(markers):
        previous = markers[number - 1] if number else None
        following = markers[number + 1] if number + 1 < len(markers) else None
        if marker[1] != "END":
            limit = following.start() if following else len(text)
            lines = pattern(_LINES + _SHORT_LAST_LINE).match(text, marker.end(), limit)
            closed = following is not None and following[1] == "END"
            if following and closed and (lines or pattern(_SHORT_BODY).match(text, marker.end(), limit)):
                found.append(Finding(marker.start(), following.end(), _KIND))
            elif lines:
                found.append(Finding(marker.start(), lines.end(), _KIND))
        elif not found or found[-1].end < marker.end():
            # The start was cut off, so read the lines backwards from the end.
            before = text[previous.end() if previous else 0 : marker.start()]
            if lines := pattern(_LINES + _SHORT_LAST_LINE).match(before[::-1]):
                found.append(Finding(marker.start() - lines.end(), marker.end(), _KIND))
    return found
