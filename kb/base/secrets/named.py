"""Finds secrets by the name that they are given, in settings, code, headers, flags and prose."""

import re
from collections.abc import Iterator

from kb.base.secrets import values
from kb.base.secrets.finding import Finding, pattern
from kb.base.secrets.names import Holds, what_it_holds
from kb.base.secrets.values import Value, read_value

# Few and short, since each costs a pass over the text: "cre" serves for "secret" and "credential".
_PASSWORD_KEYWORDS = ("pass", "pw", "senha")
_KEYWORDS = (*_PASSWORD_KEYWORDS, "key", "token", "cre", "auth", "ooki", "bearer", "sessionid")
_QUOTE = r"""(?:\\{0,15}+["'`])"""
_NEW_LINE = r"(?:\r?\n|(?:\\{1,8}r)?\\{1,8}n)"
_LONE_VALUE = r"(?=[a-z]{0,40}+\d)[^\s:=(,]{6,40}+(?:$|[\r\n])"
# The rest of the name, and then each way in which a value follows one.
_AFTER_KEYWORD = rf"""(?xi) [\w-]{{0,40}}+ (?P<name_end>) (?:
    (?P<field> {_QUOTE}? ,? (?>(?:\s|{_NEW_LINE}){{1,40}}) {_QUOTE}? value {_QUOTE}? [ ]?[:=][ ]? )
  | (?P<assigned> {_QUOTE}? \]? \*{{0,2}} [ \t]{{0,40}}+
        (?: :[ ]?[&\w\[\]]{{1,20}}+[ ]=[ ] | := | => | \?= | ={{1,3}} | %3D | :(?!:) | ： ) (?:\*\*[ ])?
        [ \t]{{0,40}}+ (?: [|>]-? {_NEW_LINE} [ ]{{1,40}}+
          | {_NEW_LINE} [ ]{{0,40}}+ (?=[\w+/=-]{{20}}|{_LONE_VALUE}) )? )
  | (?P<argument> (?: {_QUOTE} ,[ ]? | \( ) (?={_QUOTE}) | >(?=[^<\s]{{1,200}}+</) )
  | (?P<prose> [`*]{{0,2}} (?: [ ](?:for|of|to|on|in|de|do|da|du|f.r) (?:[ ][\w.@'/-]{{1,40}}+){{1,4}}? )?
        (?: [ ](?:is|was|to|as|es|est|ist|é|lautet)(?:[ ](?:now|still|just|always))? :? | 's | : | [ ][-–—|] )
        [ ]{{1,40}}+ )
  | (?P<spaced> [ \t]{{1,40}}+ )
)"""
_NAME_START = r"[\w-]{0,60}+"
_SCHEME = rf"(?i){_QUOTE}?(?:bearer|basic|token|bot|apikey|api-key|negotiate|ntlm|ssws|key)(?: |%20)"
# Most keywords are followed by a short plain word. Seeing that at once saves working out the name.
_WORTH_READING = rf"{_SCHEME}|\S{{1,6}}=|(?=\S{{7}})(?![a-z]{{1,9}}+(?:[\s,;()\[]|$))"
_COOKIE = r"""([\w.-]{1,80}+)=([^\s;"'\\]++)(?:; ?)?"""
_SIGNED_URL = r"(?i)(?:[?&;]|\\u0026)(?:sig|(?:x-amz-|x-goog-)?signature|code)=([\w%+/=.~-]{20,}+)"
_TYPE_NAME = r"[(&]?[\w.]{0,80}?(?:Key|Token|Auth|Credential)[A-Za-z]*+(?:$|[.(){])"
_TERNARY = r"""\s\? \\*+["'`][\w -]*+$"""
# The last word of a heading or a bold label, as in "**Password storage:**".
_END_OF_LABEL = r"[A-Za-z-]++[:.?)]?\*\*[:.,]?"
_ID = r"(?i)[0-9a-f]{40}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_OTHER_SCRIPTS = {
    Holds.PASSWORD: ("密码", "密碼", "口令", "パスワード", "비밀번호", "ароль", "ontraseña"),
    Holds.TOKEN: ("密钥", "令牌", "トークン", "キー", "окен", "ключ"),
}
_AFTER_OTHER_SCRIPT = (
    r"(?: [^\s:=]{1,20}+){0,3}?(?: ?(?:[:：=是为為は는]|改成|改为)| (?:es|это|[-—]))[:：]? ?"
)


def scan(text: str, lower: str) -> list[Finding]:
    found: list[Finding] = []
    for keyword in _KEYWORDS:
        at = lower.find(keyword) if keyword in lower else -1
        while at >= 0:
            end = at + len(keyword)
            after = pattern(_AFTER_KEYWORD).match(text, end)
            if after and (keyword in _PASSWORD_KEYWORDS or pattern(_WORTH_READING).match(text, after.end())):
                for finding in _named(text, at, after):
                    found.append(finding)
                    end = finding.end
            at = lower.find(keyword, end)
    if "?" in text and ("sig" in lower or "code=" in lower):
        matches = pattern(_SIGNED_URL).finditer(text)
        found += (Finding(*match.span(1), "token in a URL") for match in matches if _is_token(match[1]))
    if not text.isascii():
        found += _in_other_scripts(text)
    return found


def _named(text: str, keyword: int, after: re.Match[str]) -> list[Finding]:
    start = keyword - len(_matched(_NAME_START, text[max(0, keyword - 60) : keyword][::-1]))
    if text[start - 1 : start] == "\\" and start < keyword:
        start += 1  # the n of \n
    name = text[start : after.end("name_end")]
    # In prose the word before tells an "API key" from a "cache key".
    before = text[max(0, start - 20) : start].split(" ")[-2:-1] if name.lower() == "key" else []
    holds = what_it_holds(" ".join([*before, name]))
    if holds is None:
        return []
    at, style = after.end(), after.lastgroup or ""
    if holds is Holds.COOKIES:
        return list(_cookies(text, at)) or _if_token(text, at, "cookie")
    if holds is Holds.TOKEN and (scheme := pattern(_SCHEME).match(text, at)):
        return _if_token(text, scheme.end(), "authorization header")
    if style == "spaced" and name.lower() == "bearer":
        return _if_token(text, at, "bearer token")
    value = read_value(text, at)
    if value is None or len(value.text) < 4:
        return []
    if _is_other_use(text, start, after, value):
        return []
    if style == "spaced" and (name.startswith("--") or _is_netrc(text, start)):
        style = "literal" if not values.is_wordy(value.text) or _ends_command(text, value) else "prose"
    elif style == "field" or (after["assigned"] == "=" and _is_setting(name, text[start - 1 : start])):
        style = "literal"
    secret = _is_secret(holds, style, value, text) and value.text.lower() != name.lower()
    return [value.finding(text, holds.value)] if secret else []


def _is_other_use(text: str, start: int, after: re.Match[str], value: Value) -> bool:
    """Whether what follows the name at `start` is not its value: a list item, a type, a test that passed."""
    name, separator = text[start : after.end("name_end")], after["assigned"] or ""
    before = text[max(0, start - 40) : start]
    if "," in (after["argument"] or ""):
        return not before.rstrip("\\\"'`").endswith("(")
    if "|" in (after["prose"] or ""):
        row = before.rpartition("\n")[2]
        # Past the first column, "pass" is a result.
        return "|" not in row or name == "PASS" or (name.lower() == "pass" and row.count("|") > 1)
    if pattern(_TERNARY).search(before) and separator.lstrip("\\\"'`").startswith(" :"):
        return True
    if after["spaced"] and not value.quoted and pattern(_END_OF_LABEL).fullmatch(value.text):
        return True
    if not value.quoted and ("==" in separator or "](" in value.text or value.text.startswith(("--", "()"))):
        return True
    if not value.quoted and separator != "=" and not after["prose"] and pattern(_TYPE_NAME).match(value.text):
        return True
    if name.lower() != "pass" or "=" in separator:
        return False
    if separator:
        return name == "PASS" or value.text.startswith("Test")
    return after["prose"] != " is " or "(" in value.text or _goes_on(text, value)


def _is_secret(holds: Holds, style: str, value: Value, text: str) -> bool:
    """`style` is how the value follows its name. A "literal" cannot be code or prose, even without quotes."""
    word = value.text
    if holds is Holds.KEY:
        return len(word) >= 20 and _is_token(word) and _is_opaque(word) and not pattern(_ID).fullmatch(word)
    if not value.quoted and (values.is_code(word) and (style != "literal" or not word.isalnum())):
        return style == "literal" and holds is Holds.PASSWORD and values.is_password(word) and "(" not in word
    if holds is Holds.TOKEN:
        if style == "prose" and pattern(r"[a-z]{5,}\d{1,4}").fullmatch(word):
            return values.is_password(word) and not _goes_on(text, value)
        if style in ("prose", "spaced", "argument"):
            return (
                len(word) >= 12 and _is_token(word) and (style == "prose" or not pattern(_ID).fullmatch(word))
            )
        chosen = style == "literal" or (value.quoted and word.isalnum() and not word.isalpha())
        return _is_token(word) or (
            chosen
            and len(word) >= (10 if word.isalpha() else 7)
            and not word.isdigit()
            and values.is_password(word)
        )
    if not values.is_password(word):
        return False
    if " " in word:
        return style != "argument" and _is_passphrase(word)
    if style == "literal":
        return True
    if _has_digit_or_symbol(word):
        return not word.isdigit() or (style != "spaced" and not _goes_on(text, value))
    if value.quoted and style == "assigned":
        return word.isascii() and "pass" not in word.lower()
    if style in ("spaced", "argument"):
        return values.is_random(word) or (value.quoted and text[value.start - 1] == "'" and word.isalpha())
    return values.is_random(word) or _is_lone_word(text, value)


def _is_token(value: str) -> bool:
    return (
        len(value) >= 8 and value.isascii() and values.is_random(value) and not values.is_placeholder(value)
    )


def _is_opaque(value: str) -> bool:
    """Whether `value` has one long random stretch, which a cache key made of several ids has not."""
    return pattern(r"(?:base64:)?[\w+/=-]++").fullmatch(value) is not None and not any(
        len(piece) > 3 and piece.isalpha() and piece.islower() for piece in re.split("[-_/]", value)[:2]
    )


def _if_token(text: str, start: int, kind: str) -> list[Finding]:
    value = read_value(text, start)
    if value and _is_token(value.text) and not values.is_code(value.text):
        return [value.finding(text, kind)]
    return []


def _cookies(text: str, start: int) -> Iterator[Finding]:
    start += len(_matched(_QUOTE, text[start : start + 16]))
    # Plain cookies are passed over only so far, or a line of them would be read again from each one.
    plain = 0
    while plain < 30 and (cookie := pattern(_COOKIE).match(text, start, start + 4200)):
        start = cookie.end()
        if _is_token(cookie[2]) and cookie[1].lower() not in ("path", "domain", "expires", "max-age"):
            yield Finding(*cookie.span(2), "cookie")
        else:
            plain += 1


def _in_other_scripts(text: str) -> Iterator[Finding]:
    for holds, names in _OTHER_SCRIPTS.items():
        for name in names:
            at = text.find(name) if name[-1] in text else -1
            while at >= 0:
                at += len(name)
                after = pattern(_AFTER_OTHER_SCRIPT).match(text, at)
                value = read_value(text, after.end() if after else at + text.startswith(" ", at))
                if value and value.text.isascii() and _is_secret(holds, "prose", value, text):
                    finding = value.finding(text, holds.value)
                    at = finding.end
                    yield finding
                at = text.find(name, at)


def _matched(source: str, text: str) -> str:
    found = pattern(source).match(text)
    return found[0] if found else ""


def _is_setting(name: str, before: str) -> bool:
    """Whether `name=` is an environment variable, a flag, or part of a URL or connection string."""
    return name.isupper() or name.startswith("-") or before in ("?", "&", ";")


def _is_netrc(text: str, start: int) -> bool:
    return pattern(r"\blogin \S+\s+$").search(text, max(0, start - 100), start) is not None


def _ends_command(text: str, value: Value) -> bool:
    return value.quoted or pattern(r"""[ \t]{0,8}(?:$|[\r\n\\`"'|&>-])""").match(text, value.end) is not None


def _goes_on(text: str, value: Value) -> bool:
    return pattern(r" [a-z]").match(text, value.end) is not None


def _has_digit_or_symbol(word: str) -> bool:
    return pattern(r"\d|[!@#$%^&*+=?~].").search(word) is not None and any(map(str.isalnum, word))


def _is_passphrase(phrase: str) -> bool:
    """Whether quoted words are a passphrase, and not a label or a message about one."""
    words = phrase.split()
    if len(words) < 2 or not phrase.isascii() or "pass" in phrase.lower() or phrase != phrase.strip():
        return False
    return not _is_mostly_ordinary(words) and (phrase.islower() or _has_digit_or_symbol(phrase))


def _is_mostly_ordinary(words: list[str]) -> bool:
    return sum(map(values.is_ordinary, words)) > len(words) / 4


def _is_lone_word(text: str, value: Value) -> bool:
    """Whether a plain word ends its line or sentence and does not describe: "the password is swordfish"."""
    word = value.text
    if len(word) < 6 or not word.isascii() or not word.replace("-", "").isalpha() or "pass" in word.lower():
        return False
    if not word[1:].islower() or pattern(
        r"(?:ed|ing|ble|ly|ive|al|ent|ant|ous|ory|ary|ic|ful|less|ion|ate|ize)$"
    ).search(word):
        return False
    if _is_mostly_ordinary(word.split("-")):
        return False
    return (
        value.quoted
        or pattern(r"[ \t]*+(?:$|[\r\n]|\\++[rn\"]|\.(?:\s|$))").match(text, value.end) is not None
    )
