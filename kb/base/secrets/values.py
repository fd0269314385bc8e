"""Reads the value after a name or a flag, and tells a secret from a placeholder, a name or code."""

from functools import cache
from typing import NamedTuple

from kb.base.secrets.finding import REDACTED, Finding, pattern

# A value is judged by its start, so that a long line of names costs no more than linear time.
_JUDGED = 160
# The closing quote is escaped as deeply as the opening one, which tells it from a quote inside the value.
_QUOTED = r"""(?:[bru](?=["']))?(\\{0,15}+(?:"{3}|["'`]))((?:[^\n\\]|\\++[^\n]){0,200}?)\1"""
_CURLY_QUOTED = r"([“‘「«])([^\n”’」»]{0,200}+)[”’」»]"
_OPENING_QUOTE = r"""\\{0,15}+["'`]"""
_BARE = (
    r"""(?>(?:[^\s"'`\\,;&<\u2000-\uffff]|["'](?=\w)|\\++(?![nrt"'])|<(?!/|br)"""
    r"""|[,;&](?![\s"'&]|\\++[nr"]|[A-Za-z_][A-Za-z_ -]{2,30}+[=:]))+)"""
)

_REFERENCE = (
    r"\$(?:[{(]|[A-Z_][A-Z0-9_]*+(?![a-z])|[a-z_]++(?>(?:[A-Z][a-z]++)*)\d?(?:$|[-:./\[])|\d$)"
    r"|\$(?>(?:[A-Z][a-z]{1,14}+){2,})$|\$[A-Za-z_.]++\$$|@[A-Za-z_.]++@$"
    r"|%(?:\w++%$|\(\w++\)|[sdvq]$)|[#@]?\{[{\w .:\[\]'\"()|!-]*+(?:\}|$)|<[\w .:/|-]++(?:>|$)"
    r"|\[[\w .:-]*+(?:\]|$)|__\w+__$|\*\*\*|ENC\[|!(?:Ref|Sub|vault|secret)\b"
)
_ELIDED = (
    r"(?i)\.\.\.|…|•|\*{4}|x{6}|(?<![a-z0-9])x{3,5}(?![a-z0-9])|0{16}|\$\{|\{\{|example|placeholder|redacted"
)
_SAMPLE_UUIDS = ("123e4567-e89b", "550e8400-e29b", "00000000-0000", "12345678-1234")
_STAND_INS = """
    your yours here dummy fake sample mock changeme changeit change replace replaceme todo tbd insert
    goes hidden masked removed omitted
"""
_STOCK_WORDS = """
    my the a an some new old test testing dev local demo db api access auth app client user username admin
    root pass password passwd pwd pw passphrase secret secrets token key apikey value string foo bar baz
    abc xyz id jwt bearer github wrong invalid valid credentials strong secure
    postgres mysql redis guest minioadmin
"""
_ORDINARY_WORDS = """
    true false null none nil undefined yes no on off not and or if in is to be for from with as at by it of
    str text int bytes bool boolean number any object varchar char field input self this await async function
    return required optional empty blank unset missing unknown correct incorrect right bad good fine weak long
    short same different safe unsafe private public plain plaintext hash salt set reset sent kept shown known
    given gone lost ready there now never always only also just still too either else elsewhere below above
    random unique mandatory necessary important sensitive temporary default error failed prompt ask stdin env
    file vault keychain keyring bitwarden lastpass bcrypt scrypt argon include omit enter must should can will
    policy manager login form data name type args config options params result raw none auto manual stale
    written chosen forgotten stolen taken read built put case insecure okay what which where that nothing
"""
_TECHNICAL = (
    r"(?i)(?:sha|md|aes|rsa|[hrep]s|argon|pbkdf|base|utf|oauth|ed|x|v|u?int|[uif]|ipv|k|s|ec|py|python|rfc|iso)"
    r"-?\d{1,5}(?:id|[sid])?(?:-[a-z0-9]{1,10}){0,3}|\d{1,4}-?[a-z]{1,10}|1password|2fa"
    r"|\d++(?>(?:\.\d++)+)(?:m?s|%)?"
)
_PATH = r"(?:~|\.{1,2}|[A-Z]:)?[/\\][\w.-]++(?>(?:[/\\][\w.-]*+)*)|[a-z][a-z0-9+]{1,15}://.*|arn:.*"
_FILE = r"[\w./-]+\.(?:json|ya?ml|toml|txt|pem|key|env|md|[jt]sx?|py|go|rs|rb|sh|p12|pub|gpg)(?>(?::\d++)*)"
_CODE = (
    r"[&*!(]{0,2}[A-Za-z_$][A-Za-z_]*+\d{0,3}[A-Za-z_]*+(?>(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*+)*)"
    r"(?:!?\((?:$|[\w.$&*-]*+(?:$|[()\[{,=\"']))|\{(?:$|\w*+[:}])|\[(?:$|[\w.:-]*+(?:$|[\]\"']))|<\w++(?:$|[<>,]))"
)


class Value(NamedTuple):
    start: int
    text: str
    quoted: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def finding(self, text: str, kind: str) -> Finding:
        """The whole value, which may go on past the part that was judged."""
        if len(self.text) > _JUDGED - 40 and (whole := pattern(_BARE).match(text, self.start)):
            return Finding(self.start, max(self.end, whole.end()), kind)
        return Finding(self.start, self.end, kind)


def read_value(text: str, start: int) -> Value | None:
    """The quoted string or bare word at `start`."""
    quoted = pattern(_QUOTED).match(text, start, start + 3 * _JUDGED)
    if quoted := quoted or pattern(_CURLY_QUOTED).match(text, start):
        return Value(quoted.start(2), quoted[2], True)
    opening = pattern(_OPENING_QUOTE).match(text, start)
    start = opening.end() if opening else start
    bare = pattern(_BARE).match(text, start, start + _JUDGED)
    if not bare:
        return None
    word = bare[0].rstrip(",;")
    word = word if word.endswith("..") else word.removesuffix(".")
    unopened = "".join(right for left, right in ("()", "[]", "{}") if left not in word)
    return Value(start, word.rstrip(unopened), opening is not None)


def words_of(name: str) -> list[str]:
    """The words of a name in any of the cases that code uses."""
    return [word.lower() for word in pattern(r"[A-Z]?[a-z]++|[A-Z]+(?![a-z])|\d++").findall(name)]


def is_placeholder(value: str) -> bool:
    """Whether `value` stands in for a secret: a variable, a gap to fill, or a secret already hidden."""
    if REDACTED in value or REDACTED.startswith(value) or value.startswith(_SAMPLE_UUIDS):
        return True
    if pattern(_REFERENCE).match(value) or pattern(_ELIDED).search(value[:_JUDGED]):
        return True
    return not _listed(_STAND_INS).isdisjoint(words_of(value[:_JUDGED])) and is_wordy(value)


def is_wordy(value: str) -> bool:
    """Whether `value` reads as words and small numbers, as names in code do."""
    pieces = pattern(r"[A-Za-z0-9]++").findall(value[:_JUDGED])
    return all(map(_is_word, pieces)) and (len(pieces) < 4 or sum(map(len, pieces)) > 2.5 * len(pieces))


def _is_word(piece: str) -> bool:
    if len(piece) <= 3 or pattern(
        r"(?:[A-Z]?[a-z]{1,14}|[A-Z]{1,14})\d{0,4}|[A-Z]?[a-z]{9,14}(?:tions?|ments?|ity|ing|ly)|\d{1,8}|[a-z]\d\d[a-z]"
    ).fullmatch(piece):
        return len(piece) < 8 or not pattern(r"(?i)[^aeiouy\d]{6}").search(piece)
    if not pattern(
        r"(?:[a-z]{1,14}+)?(?>(?:[A-Z]{1,5}+[a-z]{1,14}+|(?<=[a-z]{3})\d{1,3}+)+)[A-Z]{0,4}+"
    ).fullmatch(piece):
        return False
    words = [word for word in words_of(piece) if word.isalpha()]
    # One abbreviation such as "html" may be unpronounceable.
    harsh = sum(len(word) for word in words if pattern(r"^[^aeiouy]{2,}$|[^aeiouy]{5}|q[^ul]").search(word))
    return len(piece) >= 3.5 * len(words) and harsh <= 5


def is_random(value: str) -> bool:
    return not is_wordy(value) and " " not in value and not is_location(value)


def is_location(value: str) -> bool:
    """Whether `value` says where a secret is kept."""
    if pattern(_FILE).fullmatch(value):
        return True
    # Base64 may start with a slash too.
    return pattern(_PATH).fullmatch(value) is not None and (value[0] != "/" or is_wordy(value))


def is_code(value: str) -> bool:
    """Whether a bare value is an expression: a call, an index, an attribute or a name of several words."""
    if pattern(_CODE).match(value):
        return True
    if not pattern(r"[&*!]?[A-Za-z_][\w.?:]*+!?").fullmatch(value) or not is_wordy(value):
        return False
    return "." in value or "::" in value or (len(words_of(value)) > 1 and not any(map(str.isdigit, value)))


def is_ordinary(word: str) -> bool:
    """Whether `word` is a keyword, a type, a technical term or a word that describes a password."""
    return word.lower() in _listed(_ORDINARY_WORDS) or pattern(_TECHNICAL).fullmatch(word) is not None


def is_stock(value: str) -> bool:
    """Whether `value` is only words such as "my", "test" and "password", or a default that everyone knows."""
    words = words_of(value)
    if "test" in words:
        words = [word for word in words if not word.isdigit()]
    return _listed(_STOCK_WORDS).issuperset(words) or value.lower() in ("mypassword", "mysecretpassword")


def is_password(value: str) -> bool:
    """Whether a value that stands where a password belongs is a real one."""
    if len(value) < 4 or is_placeholder(value) or is_location(value) or is_ordinary(value):
        return False
    if value.isascii() and is_stock(value):
        return False
    return not (pattern(r"[A-Z]++(?>(?:_[A-Z0-9]++)+)").fullmatch(value) and is_wordy(value))


@cache
def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())
