"""Finds passwords that are known only by their place in a command or a file."""

from kb.base.secrets.finding import Finding, pattern
from kb.base.secrets.values import is_password, read_value

_FLAG = r"-(?<=\s-)(?:[pPuUawb]|-user\b|-proxy-user\b|-body\b)"
# Each flag, with the programs to which it gives a password and what stands between the two.
_PROGRAMS = {
    "-p": (
        (r"\b(?:mysql|mariadb)[a-z-]{0,8}(?:\.exe)? ", ""),
        (r"\b(?:7z|7za|rar|unrar) ", ""),
        (r"\bsshpass $|\b(?:mongo[a-z]{0,8}|login|cqlsh|cypher-shell) ", " ?"),
    ),
    "-P": ((r"\b(?:sqlcmd|bcp|zip|unzip|mosquitto_[a-z]{3}|ipmitool) ", " ?"),),
    "-a": ((r"\b(?:redis|valkey)-cli ", " "),),
    "-w": ((r"\b(?:ldap[a-z]{3,8}|add-generic-password) ", " "),),
    "-b": ((r"\bgh secret set ", " "), (r"\bhtpasswd ", r"c? \S{1,200} \S{1,80} ")),
    "--body": ((r"\bgh secret set ", "[ =]"),),
}
_USER_FLAGS = ("-u", "-U", "--user", "--proxy-user", "-a")
_USER_PROGRAMS = r"\b(?:curl|https?|xh) "
_USER = r"""[ =]?(?:\\*+["'])?([^\s:"']{0,100}+):"""
# One character that must be there, which is the quickest thing to look for; a longer trigger; the pattern.
_PLACED = (
    ("'", "identified ", r"(?i)identified (?:with \w++ )?by (?=\\*+['\"])"),
    ("5", ":5432:", r":5432:[\w*-]{1,64}+:[\w*.-]{1,64}+:"),
    ("|", "| sudo -s", r"echo (?=\S{1,100}+ \| sudo -S)"),
    ("N", "pin", r"\bPIN(?: code)?(?: is|:) (?=\d{4,8}\b)"),
    ("|", "-stdin", r"echo (?:-n )?(?=\S{1,200}+ \| [^|\n]{0,200}--password-stdin)"),
)


def scan(text: str, lower: str) -> list[Finding]:
    found: list[Finding] = []
    if " -" in text:
        for flag in pattern(_FLAG).finditer(text):
            if not found or flag.start() >= found[-1].end:
                found += _after_flag(text, flag[0], flag.start())
    for mark, trigger, source in _PLACED:
        if mark in text and trigger in lower:
            for match in pattern(source).finditer(text):
                if not found or not found[-1].start <= match.start() < found[-1].end:
                    found += _password_at(text, match.end())
    return found


def _after_flag(text: str, flag: str, start: int) -> list[Finding]:
    command = text[max(0, start - 300) : start].replace("\\\n", " ")
    for separator in ("\n", "\\n", "&& ", "| ", "; ", "`"):
        command = command.rpartition(separator)[2]
    end = start + len(flag)
    for program, gap in _PROGRAMS.get(flag, ()):
        if pattern(program).search(command) and (between := pattern(gap).match(text, end)):
            # `docker run --name mysql -p3306:3306` publishes a port.
            is_port = pattern(r"[\d.]++:\d").match(text, between.end())
            return [] if is_port else _password_at(text, between.end())
    if flag in _USER_FLAGS and pattern(_USER_PROGRAMS).search(command):
        user = pattern(_USER).match(text, end)
        return _password_at(text, user.end()) if user and not text.startswith("//", user.end()) else []
    return []


def _password_at(text: str, start: int) -> list[Finding]:
    value = read_value(text, start)
    if value and is_password(value.text) and not value.text.startswith("-"):
        return [value.finding(text, "password")]
    return []
