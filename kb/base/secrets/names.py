"""Tells from the name of a variable, key, header or flag what sort of secret its value would be."""

from enum import Enum
from functools import lru_cache

from kb.base.secrets.values import words_of


class Holds(Enum):
    PASSWORD = "password"  # anything that a person may choose
    TOKEN = "token or key"  # a secret, if it is not plain words
    KEY = "key"  # a secret only if it is long and random
    COOKIES = "cookie"


_PASSWORD_WORDS = ("pass", "pw", "pwd", "passe", "senha", "kennwort")
_PASSWORD_ENDINGS = (
    "password",
    "passwort",
    "passwd",
    "passphrase",
    "passcode",
    "sshpass",
    "dbpass",
    "storepass",
)
_TOKEN_WORDS = ("auth", "authorization", "bearer", "credential", "credentials", "creds", "sessionid", "psk")
_TOKEN_ENDINGS = ("token", "secret", "apikey", "accesskey", "secretkey", "privatekey", "authkey")
_SECRET_KEYS = """
    api secret access private auth signing encryption license licence master account client app subscription
    shared admin service deploy session hmac jwt webhook consumer role preshared
"""
# Words that come before "key" or "token" when it is no secret.
_NOT_SECRET = """
    public pub publishable cache primary foreign sort partition idempotency object row group routing host
    site page next continuation cursor cancellation sync gpg lookup dedupe unique storage message first second
"""
# Words after the keyword that leave its meaning as it is, as in SECRET_KEY_BASE.
_QUALIFIERS = (
    "base value data prod production staging dev live old new string str b confirmation confirm plain"
)
# Words after the keyword that make the name about the secret, and not the secret itself.
_ABOUT = """
    id ids name names path file url uri endpoint hash digest fingerprint type count length ref arn prefix
    pattern regex sha address version field header label code
"""


@lru_cache(maxsize=4096)
def what_it_holds(name: str) -> Holds | None:
    words = [word for word in words_of(name) if not word.isdigit()]
    if words[-3:] == ["public", "key", "token"]:
        return None
    for at in reversed(range(len(words))):
        holds = _keyword(words[at], words[at - 1] if at else "")
        if holds:
            after = set(words[at + 1 :]).difference(_QUALIFIERS.split())
            if not after:
                return holds
            return Holds.KEY if after.isdisjoint(_ABOUT.split()) else None
    return None


def _keyword(word: str, before: str) -> Holds | None:
    if word in ("cookie", "cookies"):
        return Holds.COOKIES
    if before in _NOT_SECRET.split() and word in ("key", "token", "pass"):
        return None
    if word in _PASSWORD_WORDS or word.endswith(_PASSWORD_ENDINGS):
        return Holds.PASSWORD
    if word in _TOKEN_WORDS or word.endswith(_TOKEN_ENDINGS):
        return Holds.TOKEN
    if word == "key":
        return Holds.TOKEN if before in _SECRET_KEYS.split() else Holds.KEY
    return Holds.KEY if word in ("keys", "tokens", "secrets") else None
