"""Where each command of a shell line runs, and which files it plainly writes or deletes."""

import os
from collections import namedtuple

from kb.base.patches import FileChange, changes_in
from kb.base.shell import Command, commands_and_redirections_in, program_of

Step = namedtuple("Step", "folder words wrappers changes")
"""One simple command. `folder` is empty where only the shell can know it, as after `cd "$DIR"`."""

_LONGEST_PATH = 4096
# Programs that change the files they are given, each with its options that take a value.
_CHANGERS = {
    "rm": "", "unlink": "", "tee": "", "touch": "-d -r -t", "truncate": "-s -r",
    "mv": "-t -S", "cp": "-t -S", "ln": "-t -S",
    "sed": "-e -f -l --expression --file", "perl": "-e -E",
}  # fmt: skip


def steps_in(line: str, folder: str) -> list[Step]:
    """`folder` is where the line starts."""
    folders: dict[tuple[int, ...], str] = {(): folder}
    pushed: list[str] = []
    patch = tuple(changes_in(line)) if "apply_patch" in line else ()
    steps = []
    for command in commands_and_redirections_in(line):
        outer = command.subshell
        while outer not in folders:
            outer = outer[:-1]
        here, program = folders[outer], program_of(command.words[0]) if command.words else ""
        if program == "apply_patch":
            changes, patch = patch, ()
        else:
            changes = tuple(FileChange(path, line) for path in _changed_by(command, here) if _is_plain(path))
        steps.append(Step(here, command.words, command.wrappers, changes))
        if program == "pushd":
            pushed.append(here)
        if program in ("cd", "pushd") and command.then not in ("|", "&"):
            folders[command.subshell] = _after_cd(here, _split(command.words[1:], "")[1])
        elif program == "popd":
            folders[command.subshell] = pushed.pop() if pushed else ""
    return steps


def absolute(path: str, folder: str) -> str:
    """Empty where the path is relative to an unknown folder. It keeps the `/` that ends a folder's path."""
    joined = os.path.join(folder, os.path.expanduser(path) if path.startswith("~/") or path == "~" else path)
    if not joined.startswith("/") or len(joined) > _LONGEST_PATH:
        return ""
    return os.path.normpath(joined).rstrip("/") + ("/" if joined.endswith("/") else "") or "/"


def _after_cd(folder: str, operands: list[str]) -> str:
    target = operands[0] if operands else "~"
    return absolute(target, folder) if _is_plain(target) and target != "-" else ""


def _is_plain(path: str) -> bool:
    """A variable or a substitution could lead anywhere. One in the last name leaves the folder plain."""
    folder, _, name = path.rpartition("/")
    return bool(path) and not any(sign in (folder or name) for sign in "$`")


def _changed_by(command: Command, folder: str) -> list[str]:
    program, *words = command.words or ("",)
    program = program_of(program)
    if (
        program == "git"
        and words[:1] in (["rm"], ["mv"])
        and not {"--cached", "-n", "--dry-run"} & set(words)
    ):
        program, *words = words
    if program not in _CHANGERS:
        return list(command.writes)
    options, files = _split(words, _CHANGERS[program])
    letters = "".join(option[1:].partition(".")[0] for option in options if not option.startswith("--"))
    if program in ("sed", "perl"):
        files = _edited_in_place(program, options, files)
    elif program in ("mv", "cp", "ln"):
        files = _moved_or_copied(program, options, files, folder)
    elif program == "rm" and ("r" in letters.lower() or "--recursive" in options):
        files = _as_files_or_folders(files)
    return [*command.writes, *files]


def _split(words: list[str], valued: str) -> tuple[dict[str, str], list[str]]:
    """The options with their values, and the other words."""
    options: dict[str, str] = {}
    others: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            others += rest
        elif word.startswith("--"):
            name, equals, value = word.partition("=")
            options[name] = next(rest, "") if name in valued.split() and not equals else value
        elif word.startswith("-") and word != "-":
            options[word] = next(rest, "") if word in valued.split() else ""
        else:
            others.append(word)
    return options, others


def _edited_in_place(program: str, options: dict[str, str], words: list[str]) -> list[str]:
    # Only switches that take no value can stand before the `i`: `-Mstrict` edits nothing.
    switches = "Ernsuz" if program == "sed" else "0123456789alnpw"
    if not any(option == "--in-place" or option[1:].lstrip(switches).startswith("i") for option in options):
        return []
    words = [word for word in words if word]  # The sed of macOS takes `-i ''`.
    has_script = any(option in _CHANGERS[program].split() and option != "-l" for option in options)
    return words if has_script else words[1:]


def _moved_or_copied(program: str, options: dict[str, str], words: list[str], folder: str) -> list[str]:
    into = options.get("-t") or options.get("--target-directory")
    if not into and len(words) < 2:
        return []
    *sources, target = [*words, f"{into}/"] if into else words
    if len(sources) > 1 or target.endswith("/") or os.path.isdir(absolute(target, folder)):
        written = [f"{target}/{os.path.basename(source.rstrip('/'))}" for source in sources]
    else:
        written = [target]
    return [*written, *_as_files_or_folders(sources)] if program == "mv" else written


def _as_files_or_folders(paths: list[str]) -> list[str]:
    """The line does not say which they are."""
    return [each for path in paths if path for each in (path, f"{path}/")]
