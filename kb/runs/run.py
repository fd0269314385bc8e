"""A run is one turn of an agent: a request, its tool calls and the answer."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

RunStatus = Literal["completed", "interrupted", "failed"]


@dataclass(slots=True)
class ToolCall:
    name: str
    input: str = ""
    """The command line for a shell, the path for a file tool, otherwise the arguments as JSON."""
    ok: bool = True
    output: str = ""
    folder: str = ""
    """Where a command started, relative to the run's folder; empty for that folder or where unknown."""
    stopped: bool = False
    """The person denied or interrupted it, so it says nothing about the command."""
    added: dict[str, str] = field(default_factory=dict)
    """For each file that it changes, the first lines that it adds. Guards are tried on them; no model reads them."""


@dataclass(slots=True)
class Run:
    request: str
    """The person's own words. What they typed mid-turn follows the prompt, after an empty line."""
    id: str = ""
    agent: str = "agent"
    session: str = ""
    project: str = ""
    finished_at: str = ""
    status: RunStatus = "completed"
    tools: list[ToolCall] = field(default_factory=list)
    answer: str = ""
    folder: str = ""
    """The folder in which the session started."""
    previous: str = ""
    """The end of what the agent said just before the request. Context, never evidence."""
    after_stop: bool = False
    """The person stopped or denied the agent just before the request, or during the turn."""
    sources: list[str] = field(default_factory=list)
    """Catalog resources that the run used."""
    speaker: Literal["person", "agent"] = "person"
    """Whose words `request` holds. Only text that an agent gives to kb's MCP server is the agent's."""
    headless: bool = False
    """It came through an SDK or a command such as `claude -p`, so a program may have written the request."""
    client_folder: str = ""
    """The configuration folder that held its log, such as ~/.claude, as a real path. Empty for a copy."""
    provider: str = ""
    """Who answered, where the log says: Codex's `model_provider`, or Claude Code's `bedrock` or `vertex`."""
    gateway: str | None = None
    """Claude Code's ANTHROPIC_BASE_URL: empty if it had none, and None if no hook saw the session."""


def as_json(run: Run) -> dict[str, Any]:
    """The run in kb's own format, which `kb ingest` reads back."""
    return asdict(run)
