"""Finds credentials in URLs and connection strings, and webhook addresses, which are their own password."""

from kb.base.secrets.finding import Finding, pattern
from kb.base.secrets.values import is_password, is_placeholder, is_random

_USER_INFO = r""":(?:\\*+/){2}((?>(?:[^\s"`<>:]|:(?!\\*+/\\*+/))+))"""
_GO_DSN = r"(?<![\w.-])[\w.-]++:([^\s:]{1,200}?)@(?:tcp|unix)\("
_WEBHOOKS = (
    ("Slack webhook", "hooks.slack.com", r"hooks\.slack\.com\\*+/[a-z]++\\*+/((?>(?:[\w/]|\\++/){20,}))"),
    (
        "Discord webhook",
        "discord",
        r"discord(?:app)?\.com\\*+/api\\*+/webhooks\\*+/((?>(?:[\w/-]|\\++/){30,}))",
    ),
    ("Teams webhook", "office.com", r"office\.com\\*+/webhook(?:b2)?\\*+/((?>(?:[\w/@-]|\\++/){30,}))"),
    ("Zapier webhook", "hooks.zapier.com", r"hooks\.zapier\.com/hooks/catch/(\d++/\w++)"),
    ("Feishu webhook", "/bot/v2/hook/", r"/bot/v2/hook/([\w-]{30,}+)"),
)


def scan(text: str, lower: str) -> list[Finding]:
    found: list[Finding] = []
    if "/" in text and "hook" in lower:
        for kind, trigger, source in _WEBHOOKS:
            if trigger in lower:
                matches = pattern(source).finditer(text)
                found += (Finding(*match.span(1), kind) for match in matches if _is_real_webhook(match[1]))
    if "@" not in text:
        return found
    for match in pattern(_USER_INFO).finditer(text):
        if "@" in match[1] and (finding := _credential(match[1], match.start(1))):
            found.append(finding)
    if "@tcp(" in text or "@unix(" in text:
        matches = pattern(_GO_DSN).finditer(text)
        found += (Finding(*match.span(1), "database password") for match in matches if is_password(match[1]))
    return found


def _is_real_webhook(path: str) -> bool:
    return not is_placeholder(path) and not path.isupper() and any(map(str.isdigit, path))


def _credential(address: str, start: int) -> Finding | None:
    """The password or token in what follows `://`. People leave `@` and `/` in passwords unescaped."""
    first = address.index("@")
    host_end = pattern(r"[/?,']|$").search(address, first)
    user_info = address[: address.rindex("@", first, host_end.start() if host_end else None)]
    user, colon, password = user_info.partition(":")
    if colon and len(password) < 4:
        password = address[len(user) + 1 : address.rindex("@")]
    if "/" in user or pattern(r"\d{1,5}[/?,]").match(password):
        return None  # a host, perhaps a port, and a path with @ in it
    if len(user) >= 20 and is_random(user) and not is_placeholder(user):
        return Finding(start, start + len(user_info), "token in a URL")
    if colon and password != user and is_password(password):
        return Finding(start + len(user) + 1, start + len(user) + 1 + len(password), "password in a URL")
    return None
