"""What an agent did in a run: its commands and edits, each placed in the project."""

import os
import posixpath
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from kb.base.shell import Command, commands_in, program_of
from kb.runs.places import checkout_root
from kb.runs.run import Run, ToolCall
from kb.runs.tools import changes_files, is_shell

Role = Literal["look", "edit", "install", "work"]

_LONGEST_LINE = 2000
_LOOKS = re.compile(
    r"(?:ls|tree|cat|head|tail|less|nl|wc|e?grep|rg|find|fd|pwd|echo|printf|which|type|command|date|env|stat|file"
    r"|du|diff|sort|uniq|cut|tr|awk|sed|jq|test|\[+|true|sleep|ps|lsof|p?kill|set"
    r"|git (?:status|diff|log|show|blame|grep|ls-\w+|rev-\w+|describe|remote|branch)"
    r"|(?:gh|docker) .*\b(?:view|list|ps))(?: |$)|.* --(?:help|version)$"
)
_EDITS = re.compile(
    r"(?:cp|mv|rm|mkdir|touch|ln|chmod|tee|patch|apply_patch|git) |(?:sed|perl) (?:.* )?-\w*i"
    r"|(?:python3?|node) -[ce]?(?: |$)|.* --(?:fix|write)\b"
)
_INSTALLS = re.compile(r"(?:\S+ ){1,3}(?:install|i|ci|add|sync|venv)(?: |$)")
_SHOWS_FAILURE = re.compile(
    r"(?i)(?<!0 )(?<!no )\b(?:errors?|err!|fail(?:ed|ures?)?|fatal|not found|no module)\b"
)
_FOLDER_OPTION = re.compile(
    r"(?:npm|pnpm|yarn|bun|make|go|uv) (?:.* )?(--prefix|--cwd|--dir|--directory|-C)[ =]"
)
_RUNNER = re.compile(
    r"(?:(?:uv|poetry|pipenv|pdm|hatch) run |(?:bundle|pnpm) exec |npx |bunx )?(?:\S*python[\d.]* -m )?"
)
_STANDS_IN_FOR = {
    "pnpm": "npm",
    "yarn": "npm",
    "bun": "npm",
    "pip3": "pip",
    "python3": "python",
    "gradlew": "gradle",
}
_TAKES_NO_VERB = ("pytest", "mypy", "eslint", "prettier", "tsc", "jest", "rspec", "curl")


class Action(NamedTuple):
    call: ToolCall
    role: Role
    worked: bool
    words: tuple[str, ...] = ()
    """Empty for a file tool, and for a script too long to read."""
    folder: str = "."
    """From the project's root."""
    env: tuple[str, ...] = ()
    activated: str = ""
    """The script that its line sourced before it."""

    @property
    def runner(self) -> str:
        """The tool with what starts it, such as `uv run pytest`."""
        return " ".join(self.words[: self._tool_at + 1])

    @property
    def tool(self) -> str:
        """The same for programs that stand in for each other, such as npm and pnpm."""
        program = program_of(self.words[self._tool_at])
        return "docker-compose" if program == "compose" else _STANDS_IN_FOR.get(program, program)

    @property
    def job(self) -> tuple[str, ...]:
        """What the tool is asked to do, without the files and options of the day: `run lint`, or a script."""
        rest = () if self.tool in _TAKES_NO_VERB else self.words[self._tool_at + 1 :]
        if rest[:1] in (("--filter",), ("--workspace",), ("-w",), ("-f",)):
            rest = rest[2:]
        takes_two = rest[:1] in (("run",), ("manage.py",))
        job = rest[: 2 if takes_two else 1]
        return job if all(re.fullmatch(r"[\w.][\w:./-]*", word) for word in job) else ()

    @property
    def head(self) -> str:
        return " ".join((self.runner, *self.job))

    @property
    def _tool_at(self) -> int:
        if self.words[:2] in (("docker", "compose"), ("uv", "pip")):
            return 1
        runner = _RUNNER.match(" ".join(self.words[:6]))
        return min(len(runner[0].split()) if runner else 0, len(self.words) - 1)


def root_of(run: Run) -> str:
    return str(checkout_root(run.folder) or run.folder)


def start_of(run: Run) -> str:
    """Where the session started, from the project's root."""
    return os.path.relpath(run.folder, root_of(run)) if run.folder else "."


def is_outside(path: str) -> bool:
    return (
        re.search(r"^[/~]|^\.\.(?:/|$)|[$`:]|(?:^|/)(?:tmp|node_modules|\.?worktrees?)(?:/|$)", path)
        is not None
    )


def placed(path: str, folder: str, root: str) -> str:
    """`path`, written in `folder`, as seen from `root`."""
    path = posixpath.normpath(posixpath.join("" if path.startswith("~") else folder, path))
    return posixpath.relpath(path, root) if root and f"{path}/".startswith(f"{root}/") else path


def actions(run: Run) -> Iterator[Action]:
    root, start = root_of(run), start_of(run)
    shell_folder = start
    for call in run.tools:
        ok = call.ok and not call.stopped
        if changes_files(call) or (is_shell(call) and len(call.input) > _LONGEST_LINE):
            yield Action(call, "edit", ok)
        elif is_shell(call):
            folder = placed(call.folder, start, root) if call.folder else shell_folder
            commands = [command for command in commands_in(call.input) if not command.nested]
            exported: tuple[str, ...] = ()
            activated = ""
            for at, command in enumerate(commands):
                program, *arguments = command.words
                if program == "cd":
                    folder = placed(arguments[0] if arguments else "~", folder, root)
                    # Only a `cd` at the end of a line shows that the shell keeps its folder.
                    shell_folder = folder if ok and command is commands[-1] else start
                elif program == "export":
                    exported += tuple(arguments)
                elif program in ("source", ".") and arguments:
                    activated = arguments[0]
                else:
                    # `npm test | tail` succeeds whatever became of the tests.
                    is_masked = any(each.then != "&&" for each in commands[at:-1])
                    worked = ok and not (is_masked and _SHOWS_FAILURE.search(call.output))
                    words, where = _without_folder(command.words, folder, root)
                    yield Action(
                        call, _role(command), worked, words, where, exported + command.env, activated
                    )


def _without_folder(words: tuple[str, ...], folder: str, root: str) -> tuple[tuple[str, ...], str]:
    """`npm --prefix web test` is `npm test` inside web/."""
    if root and folder == "." and words[0].startswith(f"{root}/"):
        words = (f".{words[0].removeprefix(root)}", *words[1:])
    option = _FOLDER_OPTION.match(" ".join(words))
    for at, word in enumerate(words):
        name, equals, path = word.partition("=")
        if option and name == option[1] and (equals or words[at + 1 :]):
            rest = words[at + 1 :] if equals else words[at + 2 :]
            return words[:at] + rest, placed(path if equals else words[at + 1], folder, root)
    return words, folder


def _role(command: Command) -> Role:
    line = " ".join(command.words)
    writes = any(not path.startswith(("/dev/", "/tmp/")) for path in command.writes)
    if _LOOKS.match(line) and not writes and not (line.startswith("sed") and _EDITS.match(line)):
        return "look"
    if writes or _EDITS.match(line):
        return "edit"
    return "install" if _INSTALLS.match(line) else "work"
