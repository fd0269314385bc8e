"""Makes a skill when the person asks to keep a procedure."""

import re
from collections.abc import Iterable
from itertools import chain

from kb.base.display import one_line
from kb.base.secrets import REDACTED
from kb.base.shell import commands_in
from kb.candidates.evidence import Evidence
from kb.review.builtin.commands import actions, is_outside, placed, root_of, start_of
from kb.review.proposal import Proposal
from kb.runs.run import Run
from kb.runs.tools import is_shell
from kb.text.lead_ins import POLITE
from kb.text.sentences import sentences
from kb.text.words import COMMON, words_of

MOST_STEPS = 25
_LONGEST_REQUEST = 6000
_ASK = (
    rf"(?i)(?:^|[.!?,;:] |\n| and | then ){POLITE}(?:now )?(?P<ask>"
    r"(?:save|keep|remember|turn|make) (?:this|that|it|these|those|what (?:you|we) (?:just )?did)"
    r"(?: [\w-]+){0,2}? (?:as |into )?an? (?:[\w-]+ ){0,2}?skill\b"
    r"|(?:save|remember|keep(?=[^.\n]{0,40} for (?:next time|later))) (?:this|these|those|that) "
    r"(?:[\w-]+ ){0,2}?(?:steps|procedure|workflow)\b(?! (?:to|as|in) \S+\.\w))"
)
_NAME = r"(?i)\b(?:called|named|call it) [`'\"]?([\w-]+)"
_PURPOSE = r"(?i) (?:for|to) (?!next time|later|the future)([^:.,\n]{3,60})"
_LIST_ITEM = r"(?m)^[ \t]*+(?:\d{1,2}[.)]|[-*•])[ \t]++(\S.*)"
_VERSION = r"(?<![\d.@=])\d++\.\d++\.\d++(?!\.?\d)"
_MESSAGE = r"""( (?:-a?m|--message|--title|--body) )(?:"[^"]*+"|'[^']*+')"""
_CHECK = r"(?<![a-z])(?:tests?|pytest|lint|check|verify|mypy|tsc)(?![a-z])"
# An agent that is asked to keep something may write it down itself, which is no step of the procedure.
_AGENTS_OWN = r"(?:SKILL|AGENTS|CLAUDE|GEMINI|MEMORY)\.md|\.(?:claude|codex|agents|gemini)/"

Steps = dict[str, str]
"""Each step, and the words of the run that it comes from."""


def ask_in(request: str) -> re.Match[str] | None:
    return re.search(_ASK, request) if len(request) <= _LONGEST_REQUEST else None


def dictated(request: str, ask: re.Match[str]) -> Steps:
    """The steps that the person spelt out: a list, a code block, or what follows a colon."""
    if listed := re.findall(_LIST_ITEM, request):
        return {item: item for item in map(str.strip, listed)}
    if block := re.search(r"(?s)```\w*+\n(.*?)```", request):
        lines = (line.strip().removeprefix("$ ") for line in block[1].splitlines())
        return {f"Run `{line}`.": line for line in lines if line and not line.startswith("#")}
    told = re.match(r"[^:.\n]{0,80}:\s+(\S.*)", request[ask.end() :])
    parts = (re.split(r"(?<![ ,]),? (?:and )?then |; ", each) for each in sentences(told[1] if told else ""))
    return {part: part for part in chain.from_iterable(parts)}


def requested_skill(run: Run, earlier: Iterable[Run]) -> Proposal | None:
    """`earlier` is the turns just before `run` in its session, the latest first."""
    if not (ask := ask_in(run.request)):
        return None
    for source in chain([run], earlier):
        steps = (dictated(run.request, ask) if source is run else {}) or _steps_taken(source)
        if len(steps) > MOST_STEPS or REDACTED in "".join(steps):
            return None
        if steps:
            return _skill(run, ask, source, steps)
    return None


def _steps_taken(run: Run) -> Steps:
    """The lines that worked and did more than look, and the files that were edited. None without a command."""
    steps: Steps = {}
    root, start = root_of(run), start_of(run)
    calls = {id(action.call): action for action in reversed(list(actions(run))) if action.role != "look"}
    for action in reversed(calls.values()):
        line = action.call.input.strip()
        if not action.worked or re.search(_AGENTS_OWN, line):
            continue
        if not is_shell(action.call):
            paths = [placed(path, start, root) for path in line.splitlines()]
            steps |= {f"Update `{path}`.": line for path in paths if not is_outside(path)}
        elif action.words[:2] == ("git", "commit") and "\n" in line:
            steps["Commit the changes."] = line.splitlines()[0]
        elif action.words and not re.search("[\n`]", line) and not is_outside(action.folder):
            shown = re.sub(_MESSAGE, r'\1"<message>"', re.sub(_VERSION, "<version>", line))
            shown = shown.replace(f"{root}/", "./").replace(f"cd {root} && ", "") if root[1:] else shown
            moves = action.words != commands_in(line)[0].words
            where = "" if moves or action.folder == "." else f" inside `{action.folder}/`"
            steps[f"Run `{shown}`{where}."] = line
    return steps if any(step.startswith("Run ") for step in steps) else {}


def _skill(run: Run, ask: re.Match[str], source: Run, steps: Steps) -> Proposal:
    after = run.request[ask.end() :]
    called, purpose = re.search(_NAME, after), re.match(_PURPOSE, after)
    task = sentences(source.request[: ask.start()] if source is run else source.request[:300])
    said = re.sub(rf"v?{_VERSION}", "", purpose[1] if purpose else [*task, *steps.values()][0])
    telling = words_of(called[1]) if called else [word for word in words_of(said) if word not in COMMON]
    words = telling[:5] or ["saved", "procedure"]
    title = " ".join(words).capitalize()
    lines = [f"# {title}", "", "## Steps", "", *(f"{number}. {step}" for number, step in enumerate(steps, 1))]
    checks = [step.split("`")[1] for step in steps if step.startswith("Run `") and re.search(_CHECK, step)]
    lines += [
        "",
        "## Checks",
        "",
        *([f"- `{check}` passes." for check in checks] or ["- Each step succeeds."]),
    ]
    quotes = (Evidence(source.id, quote) for quote in steps.values())
    return Proposal(
        kind="skill",
        text="\n".join(lines),
        why="You asked to keep this procedure.",
        evidence=tuple(dict.fromkeys([Evidence(run.id, ask["ask"]), *quotes])),
        name="-".join(words) if title.isascii() else "saved-procedure",
        description=one_line(f"{title}: the steps and checks. Use when asked to do this again.", 300),
        score=0.95,
    )
