"""Reads a shell line as the simple commands in it. Nothing here runs or expands anything.

shlex cannot do the splitting: it reads a quoted ";" as an operator, and knows no here-documents.
"""

import re
from collections import namedtuple

Command = namedtuple("Command", "words env wrappers written writes then nested subshell")
"""`words` are unquoted, and start with the program. `env` has each NAME=value before it, and `wrappers` each
program that only starts it, such as sudo. `written` is the command as it stands in the line, `writes` the files
that its output goes to, and `then` the operator after it. It is `nested` inside `$(…)` or `bash -c`.
`subshell` names the brackets and substitutions around it, outermost first: a `cd` holds only inside them.
"""

_DEEPEST = 20
_BETWEEN_WORDS = re.compile(
    r"(?P<blank>(?:[ \t\r]|\\\r?\n)+|#[^\n]*)|(?P<redirect>&>>?|\d?(?:<<<|<<-?|[<>]&|>[>|]?|<)(?!\())"
    r"|(?P<operator>&&|\|\||\|&|[|;&\n()])"
)
_SUBSTITUTIONS = r"(?P<sum>\$\(\([^()]*\)\))|(?P<opens>\$\()|`(?P<ticked>[^`]*)`?|(?P<quote>\")"
_UNQUOTED = re.compile(
    rf"{_SUBSTITUTIONS}|(?P<process>[<>]\()|\$'(?P<c>(?:[^'\\]|\\.)*)'?|'(?P<single>[^']*)'?"
    r"|(?P<array>(?<==)\([^()]*\))|\\\r?\n|\\(?P<escaped>.?)|(?P<plain>[^ \t\r\n'\"\\`$;&|<>()]+|\$)",
    re.DOTALL,
)
_QUOTED = re.compile(rf"{_SUBSTITUTIONS}|\\\n|\\(?P<escaped>[\"\\`$])|(?P<plain>[^\"\\`$]+|.)", re.DOTALL)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
_KEYWORDS = frozenset(
    {"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "!", "{", "}"}
)
_SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh", "fish"})
# Programs that start the command after them, each with its options that take a value.
_WRAPPERS = {
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group --chdir", "doas": "-u -C",
    "env": "-u -C --unset --chdir", "timeout": "-k -s --kill-after --signal", "nice": "-n", "time": "-f -o",
    "xargs": "-a -d -E -I -L -n -P -s", "nohup": "", "exec": "-a", "command": "",
}  # fmt: skip


def simple_commands(line: str) -> list[list[str]]:
    """The words of each command. `sudo rm x` gives both `sudo rm x` and `rm x`.

    Quoted arguments, comments and here-documents are not commands. What follows `sudo`, `env` or `bash -c` is,
    and so is what stands in `$(…)`. A line with an unclosed quote is read as far as it goes.
    """
    found = []
    for command in commands_in(line):
        found += [[wrapper, *command.words] for wrapper in dict.fromkeys(command.wrappers)]
        found.append(list(command.words))
    return found


def commands_in(line: str) -> list[Command]:
    """Each command with what surrounds it, in the order in which they run."""
    return [command for command in commands_and_redirections_in(line) if command.words]


def commands_and_redirections_in(line: str) -> list[Command]:
    """A redirection with no program, as in `> log` or `done > log`, is a command with no words."""
    return _Reader(line).commands(0, ())


def program_of(word: str) -> str:
    return word.rpartition("/")[2]


class _Reader:
    def __init__(self, line: str) -> None:
        self._line, self._at = line + "\n", 0
        self._document_ends: list[str] = []

    def commands(self, depth: int, subshell: tuple[int, ...], until_bracket: bool = False) -> list[Command]:
        found: list[Command] = []
        words: list[str] = []
        writes: list[str] = []
        redirect, brackets, start, end = "", 0, 0, 0
        around = [subshell]
        while self._at < len(self._line) and brackets >= 0:
            token = _BETWEEN_WORDS.match(self._line, self._at)
            if token is None:
                start = start if words else self._at
                word = self._word(found, depth, around[-1])
                if redirect in ("<<", "<<-"):
                    self._document_ends.append(word)
                elif redirect.endswith((">", ">|")):
                    writes.append(word)
                elif not redirect and (words or word not in _KEYWORDS):
                    words.append(word)
                redirect, end = "", self._at
                continue
            self._at = token.end()
            if token["redirect"]:
                redirect = token[0].lstrip("0123456789")
            elif operator := token["operator"]:
                written = self._line[start:end] if words else ""
                found += self._started(words, written, writes, operator, depth, around[-1])
                words, writes, redirect = [], [], ""
                if operator == "(":
                    around.append((*around[-1][:_DEEPEST], self._at))
                elif operator == ")" and len(around) > 1:
                    around.pop()
                if operator == "\n":
                    self._skip_documents()
                elif until_bracket:
                    brackets += (operator == "(") - (operator == ")")
        return found + self._started(words, self._line[start:end].rstrip(), writes, "\n", depth, around[-1])

    def _word(self, found: list[Command], depth: int, subshell: tuple[int, ...]) -> str:
        """Reads one word, and adds the commands that are substituted into it to `found`."""
        parts, is_quoted = [], False
        while piece := (_QUOTED if is_quoted else _UNQUOTED).match(self._line, self._at):
            self._at, kind = piece.end(), piece.lastgroup
            if kind == "quote":
                is_quoted = not is_quoted
            elif kind in ("opens", "process", "ticked"):
                if depth < _DEEPEST:
                    reader = _Reader(piece[kind]) if kind == "ticked" else self
                    found += reader.commands(depth + 1, (*subshell, self._at), until_bracket=kind != "ticked")
                parts.append(self._line[piece.start() : self._at])
            elif kind:
                parts.append(piece[kind])
        return "".join(parts)

    def _skip_documents(self) -> None:
        for last_line in self._document_ends:
            while (end := self._line.find("\n", self._at)) >= 0:
                text, self._at = self._line[self._at : end], end + 1
                if text.strip() == last_line:
                    break
        self._document_ends = []

    def _started(
        self,
        words: list[str],
        written: str,
        writes: list[str],
        then: str,
        depth: int,
        subshell: tuple[int, ...],
    ) -> list[Command]:
        """The command that `words` start in the end, and those of the script that it hands to a shell."""
        env, wrappers, words = _unwrapped(words)
        if not (words or writes):
            return []
        found = [Command(tuple(words), env, wrappers, written, tuple(writes), then, depth > 0, subshell)]
        if words and depth < _DEEPEST and (script := _script_in(words)):
            found += _Reader(script).commands(depth + 1, (*subshell, -self._at))
        return found


def _unwrapped(words: list[str]) -> tuple[tuple[str, ...], tuple[str, ...], list[str]]:
    """The assignments, the wrappers, and the words that are left."""
    env, wrappers, at = [], [], 0
    while at < len(words):
        name = program_of(words[at])
        if _ASSIGNMENT.match(words[at]):
            env.append(words[at])
            at += 1
        elif name in _WRAPPERS and (after := _after_options(words, at, name)) < len(words):
            wrappers.append(name)
            at = after
        else:
            break
    return tuple(env), tuple(wrappers), words[at:]


def _after_options(words: list[str], at: int, wrapper: str) -> int:
    at += 1
    while at < len(words) and words[at].startswith("-"):
        if wrapper == "command" and words[at] in ("-v", "-V"):
            return len(words)  # It only looks the program up.
        at += 2 if words[at] in _WRAPPERS[wrapper].split() else 1
    return at + 1 if wrapper == "timeout" else at


def _script_in(words: list[str]) -> str:
    if words[0] == "eval":
        return " ".join(words[1:])
    if program_of(words[0]) in _SHELLS:
        for at, word in enumerate(words[1:-1], 1):
            if word.startswith("-") and word[1:].isalpha() and "c" in word:
                return next((script for script in words[at + 1 :] if not script.startswith("-")), "")
    return ""
