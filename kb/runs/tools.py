"""What kind of thing a tool call is, whichever client made it."""

from kb.base.guard import STOPPED
from kb.base.tool_names import EDITORS, SHELLS
from kb.runs.run import ToolCall

VIEWERS = frozenset(
    {"read", "read_file", "notebookread", "view", "view_image", "ls", "list", "list_directory"}
)
_READERS = frozenset({"read", "read_file", "read_many_files", "notebookread", "view", "grep", "grep_search"})
_PRINTERS = ("cat ", "sed -n ", "nl ", "head ", "rg ", "grep ", "git diff", "git show")


def is_shell(tool: ToolCall) -> bool:
    """Its input is a command line."""
    return tool.name.lower() in SHELLS


def shows_files(tool: ToolCall) -> bool:
    """When it works, its output only repeats what is in files."""
    kind = tool.name.lower()
    if kind in SHELLS:
        return tool.input.startswith(_PRINTERS) and not any(map(tool.input.__contains__, ("&&", ";", "\n")))
    return kind in EDITORS or kind in _READERS


def changes_files(tool: ToolCall) -> bool:
    """It edits, writes or patches. Its input is the path, or one path a line."""
    return tool.name.lower() in EDITORS


def stopped_by_kb(tool: ToolCall) -> bool:
    """A guard denied it, so it never ran."""
    return tool.stopped and tool.output.startswith(STOPPED)
