"""Splits notes, queries and lessons alike into words."""

import re
from unicodedata import normalize

MOST_QUERY_TERMS = 24
_CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"
_COMMON_WORDS = """a about after all also am an and any are as at be been before but by can could d did do does
for from had has have he her here his how i if in into is it its just let like ll m me my no not now of ok on or
our out please re s she should so some t than thanks that the their them then there these they this those to up us
ve was we were what when where which who why will with would yes you your"""
COMMON = frozenset(_COMMON_WORDS.split())


def composed(text: str) -> str:
    """Accents in one form, whichever the editor or the file system chose."""
    return normalize("NFC", text)


def folded(text: str) -> str:
    """The same for names that differ only in case or spacing."""
    return " ".join(composed(text).casefold().split())


def searchable(text: str) -> str:
    """`text`, with CJK as pairs of characters and the parts of camelCase words added."""
    text = composed(text)
    parts = ""
    if not text.islower() and re.search(r"[A-Z](?<=[a-z0-9].)", text):
        camels = re.findall(r"(?<![A-Za-z0-9])[A-Z]*+[a-z0-9]++[A-Z][A-Za-z0-9]*", text)
        parts = re.sub(r"(?=[A-Z])(?<=[a-z0-9])", " ", " ".join(camels))
    # The pattern takes milliseconds to compile, which a prompt in another script need not pay.
    if not text.isascii() and max(text) >= _CJK[0]:
        text = re.sub(f"[{_CJK}]+", lambda run: f" {' '.join(_pairs(run[0]))} ", text)
    return f"{text}\n{parts}" if parts else text


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def query_terms(text: str) -> list[str]:
    """Distinct and capped, because each further term slows the query."""
    words = dict.fromkeys(words_of(searchable(text[:4000])))
    return [word for word in words if word not in COMMON][:MOST_QUERY_TERMS] or list(words)[:4]


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(len(run) - 1, 1))]
