"""A command that failed, and the changed one that then worked.

Output is untrusted. It only selects one of the phrases here; none of its words reach a note.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kb.base.secrets import REDACTED
from kb.review.builtin.commands import Action, is_outside

_REACH = 30
"""A fix follows its failure closely. This also keeps a long run's cost linear."""
_NOT_THE_COMMAND = (
    r"(?i)timed out|econn|\benotfound|connection re|resolve host|sandbox|not permitted|permission denied"
)
_SHORTCUT = (
    r"(?i)--(?:force|no-verify|insecure|unsafe|skip|ignore|allow|disable|break)|SKIP|INSECURE|UNSAFE|\bsudo\b"
)
_MISSING = r"enoent|no such file|not found|(?:could ?not|couldn't|cannot|can't|unable to) (?:find|read|open)"
_NO_MODULE = r"no module named|cannot find module (?!\W?\.)|cannot load such file"
_NO_SCRIPT = r"missing script|no_script|no rule to make target|does not contain recipe"
_OTHER_MANAGER = r"eunsupportedprotocol|only-allow|configured to use|\b(?:use|with) \W?(?:pnpm|yarn|bun)\b"
_ASKS_FOR = r"^(?!usage|-).*(?:requir|must|missing|not (?:set|defined)|keyerror|\b(?:pass|use|set|specify)\b)"
_MANIFESTS = {
    "npm": "package.json", "cargo": "Cargo.toml", "go": "go.mod", "mvn": "pom.xml", "make": "Makefile",
    "uv": "pyproject.toml", "poetry": "pyproject.toml", "bundle": "Gemfile", "just": "justfile",
}  # fmt: skip


class Fix(NamedTuple):
    advice: str
    reason: str
    """What follows the advice in the note."""
    error: str
    """The line of output that bears it out."""


def fixes(done: Sequence[Action], start: str) -> Iterator[tuple[Action, Action, Fix]]:
    """Each failure, the command that worked, and what changed. `start` is where the session began."""
    last_success = {action[3:]: at for at, action in enumerate(done) if action.worked}
    for at, bad in enumerate(done):
        if bad.worked or bad.call.stopped or bad.role in ("look", "edit") or is_outside(bad.folder):
            continue
        if last_success.get(bad[3:], -1) > at or re.search(_NOT_THE_COMMAND, bad.call.output):
            continue
        for later, good in enumerate(done[at + 1 : at + 1 + _REACH], at + 1):
            if good.role == "look" or good.call is bad.call:
                continue
            fix = _change(bad, good, start) if good.role != "edit" and good.tool == bad.tool else None
            # It worked at once, or got past the error and worked once the code was right.
            if fix and last_success.get(good[3:], -1) >= later and fix.error not in good.call.output:
                yield bad, good, fix
                break
            # After an edit or an install the old command might have worked too.
            if good.role != "work":
                break


def _change(bad: Action, good: Action, start: str) -> Fix | None:
    lines = f"{bad.call.input} {good.call.input}"
    if is_outside(good.folder) or REDACTED in lines or re.search(_SHORTCUT, good.call.input):
        return None
    if _job(bad) != _job(good):
        fix = _other_script(bad, good) if bad.folder == good.folder else None
    elif bad.folder != good.folder:
        # Coming back to where the session began only undoes the agent's own wandering.
        fix = _other_folder(bad, good) if good.folder != start else None
    elif (bad.runner, bad.activated) != (good.runner, good.activated):
        fix = _other_runner(bad, good)
    else:
        fix = _added_setting(bad, good)
    is_this_machines = fix and re.search(r"[ `=](?:/\w|~|[A-Za-z]:\\)", fix.advice + fix.reason)
    return None if is_this_machines else fix


def _job(action: Action) -> list[str]:
    return ["install" if word in ("i", "ci", "add") else word for word in action.job if word != "run"]


def _error(action: Action, pattern: str, naming: str = "") -> str:
    """The first line of its output that matches `pattern` and holds the word `naming`."""
    name = rf"(?i)(?<![\w-]){re.escape(naming)}(?![\w-])" if naming else ""
    lines = (line.strip()[:300] for line in action.call.output.splitlines())
    return next((line for line in lines if re.search(pattern, line.lower()) and re.search(name, line)), "")


def _other_folder(bad: Action, good: Action) -> Fix | None:
    script = next((word.removeprefix("./") for word in bad.head.split() if "." in word), "")
    needed = script or _MANIFESTS.get(bad.tool, "")
    there = "from the repository root" if good.folder == "." else f"inside `{good.folder}/`"
    here = "From the repository root" if bad.folder == "." else f"Inside `{bad.folder}/`"
    for error, cause in (
        (needed and _error(bad, _MISSING, needed.rpartition("/")[2]), f"there is no `{needed}`"),
        (_error(bad, "no configuration file provided"), "there is no Compose file"),
        (_error(bad, _NO_SCRIPT), "it is not defined there"),
        (_error(bad, _NO_MODULE), "the project's modules are not found"),
    ):
        if error:
            return Fix(f"Run `{good.head}` {there}", f". {here} it fails: {cause}.", error)
    return None


def _other_runner(bad: Action, good: Action) -> Fix | None:
    advice = f"Use `{good.runner}` instead of `{bad.runner}`"
    absent = _error(bad, "not found|is not recognized", bad.words[0]) or _error(bad, "^command not found$")
    # A run of other files may have worked for that reason.
    is_same_work = bad.words[len(bad.runner.split()) :] == good.words[len(good.runner.split()) :]
    error = absent or (_error(bad, _NO_MODULE) if is_same_work else "")
    cause = f"`{bad.words[0]}` is not on the PATH" if absent else "the modules that it needs are not found"
    if error and bad.runner == good.runner:
        advice = f"Run `source {good.activated}` before `{good.runner}`"
        return Fix(advice, f". Without that it fails: {cause}.", error) if good.activated else None
    if error:
        return Fix(advice, ", which is not on the PATH." if absent else f", which fails: {cause}.", error)
    if bad.tool == "npm" and (error := _error(bad, _OTHER_MANAGER)):
        cause = "the project is set up for another package manager"
        return Fix(advice, f". `{good.head}` works, and `{bad.head}` fails: {cause}.", error)
    return None


def _added_setting(bad: Action, good: Action) -> Fix | None:
    """The note names the variable or option that the error asked for. Its value may be private, or of that day."""
    if not set(bad.words) <= set(good.words):
        return None
    options = [word for word in good.words if word.startswith("--") and word != "--"]
    for setting in (*good.env, *options):
        name = setting.partition("=")[0]
        if setting in (*bad.env, *bad.words):
            continue
        if name == "PYTHONPATH" and (error := _error(bad, _NO_MODULE)):
            cause = ". Without it the command fails: the project's modules are not found."
            return Fix(f"Set `{setting}` when running `{bad.head}`", cause, error)
        if error := _error(bad, _ASKS_FOR, name) or _error(bad, _ASKS_FOR, f'"{name.lstrip("-")}"'):
            # npm hands an option to the script only after `--`.
            shown = (
                f"-- {name}"
                if setting in options and "--" in good.words[: good.words.index(setting)]
                else name
            )
            advice = f"Pass `{shown}` to" if setting in options else f"Set `{name}` when running"
            return Fix(f"{advice} `{bad.head}`", ". Without it the command fails.", error)
    return None


def _other_script(bad: Action, good: Action) -> Fix | None:
    """`test:unit` for `test`, and not the correction of a typo or another job."""
    old, new = (set(re.split("[:_-]", " ".join(_job(each)))) for each in (bad, good))
    error = _error(bad, _NO_SCRIPT) if old < new else ""
    return (
        Fix(f"Use `{good.head}` instead of `{bad.head}`", ", which is not defined.", error) if error else None
    )
