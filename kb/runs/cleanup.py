"""Makes a run fit to store: no secret, none of kb's own context, and a bounded size."""

import re
from functools import cache, lru_cache

from kb.base.secrets import redact_clipped
from kb.runs.ids import run_id
from kb.runs.run import Run, ToolCall
from kb.runs.tools import is_shell, stopped_by_kb

# Characters kept from the start and from the end of each kind of text.
REQUEST = (24_000, 8_000)
ANSWER = (2_500, 1_500)
PREVIOUS = 600
COMMAND = (1_500, 500)
ARGUMENTS = (300, 0)
FAILED_OUTPUT = (1_000, 1_000)
SHELL_OUTPUT = (200, 200)
OTHER_OUTPUT = (200, 0)
NAME = (200, 0)
FOLDER = (1_000, 0)

MAX_TOOLS = 500
FIRST_TOOLS = 100
MAX_SOURCES = 100
# Past this many characters of tool text in one run, each further call keeps little.
TOOL_BUDGET = 60_000
BRIEF = (100, 100)
# Of the lines that calls add to files: characters kept for one file of a call, and for the whole run.
ADDED = (4_000, 0)
ADDED_BUDGET = 16_000


def without_blocks(text: str, tag: str) -> str:
    """Drop each `<tag>…</tag>`. One that opens a line and never closes was cut short, and goes too."""
    opening, closing = f"<{tag}>", f"</{tag}>"
    if opening not in text:
        return text
    kept, position = [], 0
    while (start := text.find(opening, position)) >= 0:
        end = text.find(closing, start)
        if end < 0:
            break
        kept.append(text[position:start])
        position = end + len(closing)
    kept.append(("\n" + text[position:]).partition("\n" + opening)[0][1:])
    return "".join(kept).strip()


def clean_text(text: str, bounds: tuple[int, int]) -> str:
    if not text:
        return text
    # These go first, since a colour code or a NUL inside a secret would hide it.
    if "\x1b" in text:
        text = re.sub(r"\x1b\[[0-9;?]{0,40}[A-Za-z]", "", text)
    if "\0" in text:
        text = text.replace("\0", "")
    text = redact_clipped(without_blocks(text, "kb-context"), *bounds)
    return text if text.isascii() else text.encode(errors="replace").decode()


@lru_cache(maxsize=256)
def clean_name(text: str) -> str:
    return " ".join(clean_text(text, NAME).split())


def clean(run: Run) -> Run:
    """A copy of `run` with every field redacted and bounded."""
    return Run(
        request=clean_text(run.request, REQUEST).strip(),
        id=_clean_id(run.id),
        agent=clean_name(run.agent) or "agent",
        session=clean_name(run.session),
        project=clean_name(run.project),
        finished_at=clean_name(run.finished_at),
        status=run.status,
        tools=_clean_tools(run.tools) if run.tools else [],
        answer=clean_text(run.answer, ANSWER),
        folder=clean_text(run.folder, FOLDER),
        previous=clean_text(run.previous, (0, PREVIOUS))[-PREVIOUS:],
        after_stop=run.after_stop,
        sources=[clean_text(source, FOLDER) for source in run.sources[:MAX_SOURCES]],
        speaker=run.speaker,
        headless=run.headless,
        client_folder=clean_text(run.client_folder, FOLDER),
        provider=clean_name(run.provider),
        gateway=run.gateway and clean_text(run.gateway, FOLDER),
    )


def _clean_id(given: str) -> str:
    """An id is kept, unless it holds a secret or could not stand in a Git author's name."""
    fits = given.isprintable() and "<" not in given and ">" not in given and clean_name(given) == given
    return given if fits else run_id("given", given)


def _clean_tools(tools: list[ToolCall]) -> list[ToolCall]:
    if len(tools) > MAX_TOOLS:
        tools = tools[:FIRST_TOOLS] + tools[FIRST_TOOLS - MAX_TOOLS :]
    # The calls of one run repeat the same folders, paths and commands.
    cleaned = cache(clean_text)
    kept, spent, room = [], 0, ADDED_BUDGET
    for tool in tools:
        shell, failed = is_shell(tool), not (tool.ok or tool.stopped)
        if spent < TOOL_BUDGET:
            given = cleaned(tool.input, COMMAND if shell else ARGUMENTS)
            output = cleaned(
                tool.output, FAILED_OUTPUT if failed else SHELL_OUTPUT if shell else OTHER_OUTPUT
            )
        else:
            given = cleaned(tool.input, BRIEF)
            output = cleaned(tool.output, SHELL_OUTPUT) if failed or stopped_by_kb(tool) else ""
        spent += len(given) + len(output)
        added = {}
        for path, text in tool.added.items():
            if room > 0:
                added[cleaned(path, ARGUMENTS)] = text = cleaned(text, ADDED)
                room -= len(text)
        folder = cleaned(tool.folder, FOLDER)
        kept.append(ToolCall(clean_name(tool.name), given, tool.ok, output, folder, tool.stopped, added))
    return kept
