"""Runs the scanners over a text, and replaces what they find."""

from bisect import bisect_right
from itertools import accumulate

from kb.base.secrets import commands, logins, named, private_keys, tokens, urls
from kb.base.secrets.finding import REDACTED, Finding, pattern

CUT = "\n[…]\n"

_MARGIN = 400
_LONGEST_SECRET = 16_000
_COLOUR_CODE = r"((?:\x1b|\\{1,8}(?:u001[bB]|x1[bB]|033|e))\[[0-9;]{0,40}[mK])"
_ESCAPED_LETTER = r"(\\{1,8}u(?!00[0-7])[0-9a-fA-F]{4})"
_UNBROKEN = r"[!#-&(-~]*+"


def find_secrets(text: str) -> list[Finding]:
    """The secrets in `text`, in order and not overlapping."""
    if len(text) < 6:
        return []
    if "[" in text and ("\x1b" in text or "\\" in text):
        pieces = pattern(_COLOUR_CODE).split(text)
        if len(pieces) > 1:
            return _scan_coloured(pieces)
    return _scan(text)


def redact(text: str) -> str:
    """`text` with each secret replaced by `REDACTED`."""
    # Taking one secret out can bring another next to its name, so look again.
    while findings := find_secrets(text):
        text = _replaced(text, findings, 0, len(text))
    return text


def redact_clipped(text: str, head: int, tail: int = 0) -> str:
    """The first `head` and last `tail` characters of `text`, redacted, with `CUT` between.

    A secret that a cut passes through is replaced whole. Text that fits is only redacted.
    """
    if len(text) <= head + tail:
        return redact(text)
    return _head(text, head) + CUT + _tail(text, len(text) - tail)


def _head(text: str, cut: int) -> str:
    if cut <= 0:
        return ""
    # A password in a URL is only known for one by the @ after it, however long it is.
    unbroken = _unbroken_length(text[cut : cut + _MARGIN])
    window = text[: cut + (_LONGEST_SECRET if unbroken == _MARGIN else unbroken + _MARGIN // 2)]
    return _kept(window, 0, cut)


def _tail(text: str, cut: int) -> str:
    if cut >= len(text):
        return ""
    start = max(0, cut - _MARGIN)
    before = text[max(0, cut - _MARGIN // 2) : cut]
    if _unbroken_length(before) == _MARGIN // 2 and tokens.holds_random_run(before):
        # What would tell that this is a secret lies outside the margin, so it is cut as well.
        cut += _unbroken_length(text[cut:])
    for opening in ("PRIVATE KEY", "ookie: "):
        opened = text.rfind(opening, max(0, start - _LONGEST_SECRET), start + 50)
        if opened >= 0:
            start = min(start, max(0, opened - 50))
    return _kept(text[start:], cut - start, len(text) - start)


def _unbroken_length(text: str) -> int:
    found = pattern(_UNBROKEN).match(text)
    return found.end() if found else 0


def _kept(window: str, start: int, end: int) -> str:
    findings = [found for found in find_secrets(window) if found.end > start and found.start < end]
    return redact(_replaced(window, findings, start, end)) if findings else window[start:end]


def _replaced(text: str, findings: list[Finding], start: int, end: int) -> str:
    kept = []
    for finding in findings:
        kept.append(text[start : finding.start])
        start = finding.end
    return REDACTED.join([*kept, text[start:end]])


def _scan(text: str) -> list[Finding]:
    # One byte for each character, so that offsets in these copies hold in the text too.
    narrow = text.encode("ascii", "replace")
    lower = narrow.lower().decode()
    found = tokens.scan(text, narrow)
    if "private" in lower:
        found += private_keys.scan(text)
    found += urls.scan(text, lower)
    found += commands.scan(text, lower)
    found += logins.scan(text, lower)
    found += named.scan(text, lower)
    if "\\u" in lower and len(pieces := pattern(_ESCAPED_LETTER).split(text)) > 1:
        found += _scan_escaped(pieces)
    return _merged(found) if len(found) > 1 else found


def _merged(found: list[Finding]) -> list[Finding]:
    """Overlapping findings joined. The sort is stable, so a provider's name wins over "token"."""
    merged: list[Finding] = []
    for finding in sorted(found, key=lambda finding: finding.start):
        if merged and finding.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, finding.end))
        else:
            merged.append(finding)
    return merged


def _scan_coloured(pieces: list[str]) -> list[Finding]:
    """Scans text without its colour codes, which are every second piece, and maps the offsets back."""
    ends = list(accumulate(map(len, pieces[::2])))
    removed = [0, *accumulate(map(len, pieces[1::2]))]
    return [
        Finding(start + removed[bisect_right(ends, start)], end + removed[bisect_right(ends, end - 1)], kind)
        for start, end, kind in _scan("".join(pieces[::2]))
    ]


def _scan_escaped(pieces: list[str]) -> list[Finding]:
    """JSON may spell 密码 as \\u5bc6\\u7801. Scans with every second piece decoded, and maps the offsets back."""
    text = "".join(chr(int(piece[-4:], 16)) if at % 2 else piece for at, piece in enumerate(pieces))
    ends = list(accumulate(len(piece) + 1 for piece in pieces[:-1:2]))
    removed = [0, *accumulate(len(piece) - 1 for piece in pieces[1::2])]
    return [
        Finding(start + removed[bisect_right(ends, start)], end + removed[bisect_right(ends, end)], kind)
        for start, end, kind in named.scan(text, text.encode("ascii", "replace").lower().decode())
    ]
