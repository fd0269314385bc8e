"""The tools, served on stdin and stdout.

Every tool is a coroutine that does its work without yielding, so calls never overlap in the repository.
"""

import asyncio
import os
import secrets
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Annotated, Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.request_state import RequestStateSecurity
from mcp.shared.exceptions import MCPError
from mcp.types import (
    ElicitRequest,
    ElicitRequestFormParams,
    ElicitResult,
    InputRequiredResult,
    ToolAnnotations,
)
from pydantic import BaseModel, Field, ValidationError

from kb import AlreadyKnown, Guard, KbError, KnowledgeBase, Reader
from kb.base.display import printable
from kb.base.layout import Kind
from kb.mcp.lessons import Answer, Suggestions

INSTRUCTIONS = (
    "kb holds notes that the user has accepted: preferences, facts about this project, definitions and skills. "
    "Search it before you guess at a convention. Use `learn` only for a lesson that will hold in later sessions, "
    "and `suggest` only where kb's context asks for it."
)
PATIENCE = 300
"""Seconds after which a lesson whose question has no answer becomes a candidate."""
_LONGEST_ANSWER_WAIT = 24 * 3600
_ASKS_IN_RESULTS_SINCE = "2026-07-28"
# A client may pass a form without fields by itself, so agreeing takes a value that only the person gives.
_FORM: dict[str, Any] = {
    "type": "object",
    "properties": {
        "commit": {
            "type": "boolean",
            "title": "Commit this now",
            "description": "Otherwise it waits in `kb inbox`.",
            "default": False,
        },
        "discard": {"type": "boolean", "title": "Discard it", "default": False},
    },
}
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_SUGGESTS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
Offset = Annotated[int, Field(ge=0, description="Where to go on in a long text.")]


class StoppedCall(BaseModel, extra="forbid"):
    command: str = Field("", description="The program and its essential words.")
    path: str = Field("", description="A glob of files not to change.")
    contains: str = Field("", description="Literal text in the command, or added to the file.")


class Tools:
    def __init__(self, open_knowledge: Callable[[], KnowledgeBase]) -> None:
        """The repository is opened for each call, so a server that runs for days sees every change."""
        self._open, self._session = open_knowledge, f"mcp-{secrets.token_hex(4)}"
        self._suggestions = Suggestions(open_knowledge)

    async def search(
        self,
        query: Annotated[str, Field(description="A few words. Leave it empty for the newest notes.")] = "",
        limit: Annotated[int, Field(ge=1, le=100)] = 10,
    ) -> str:
        """Find the user's notes and skills for this project. Gives paths and descriptions, best first."""
        with self._reader() as reader:
            return reader.search(query, limit)

    async def read(
        self,
        path: Annotated[str, Field(description="From `search`, or a [[link]]'s name.")],
        offset: Offset = 0,
    ) -> str:
        """Read one note in full."""
        with self._reader() as reader:
            return reader.read(path, offset)

    async def load_skill(
        self,
        name: Annotated[str, Field(description="The skill's name or path.")],
        file: Annotated[str, Field(description="One of its other files, to read that instead.")] = "",
        offset: Offset = 0,
    ) -> str:
        """Load a skill: its instructions, and the names of its other files."""
        with self._reader() as reader:
            return reader.skill(name, file, offset)

    async def learn(
        self,
        text: Annotated[str, Field(description="One lesson that makes sense alone. No secrets.")],
        context: Context,
        kind: Annotated[Kind | None, Field(description="By default kb chooses.")] = None,
        everywhere: Annotated[bool | None, Field(description="For every project, not only this.")] = None,
    ) -> str | InputRequiredResult:
        """Suggest a lasting lesson for later sessions. The user decides; until then it has no effect."""
        suggestions = self._suggestions
        with _as_tool_error():
            if asked := context.request_state:
                return suggestions.decide(asked, _answer_in((context.input_responses or {}).get(asked)))
            client = context.session.client_params
            try:
                suggestion = suggestions.draft(
                    text, client.client_info.name if client else "", kind, everywhere
                )
            except AlreadyKnown as known:
                return str(known)
            if not _can_ask(context):
                return suggestions.decide(suggestion.id, "none")
            asyncio.get_running_loop().call_later(PATIENCE, self._leave, suggestion.id)
            if (context.protocol_version or "") >= _ASKS_IN_RESULTS_SINCE:
                form = ElicitRequestFormParams(message=suggestion.question, requested_schema=_FORM)
                return InputRequiredResult(
                    input_requests={suggestion.id: ElicitRequest(params=form)}, request_state=suggestion.id
                )
            try:
                reply = await context.session.elicit_form(suggestion.question, _FORM, context.request_id)
            except (MCPError, ValidationError):
                reply = None
            except asyncio.CancelledError:
                self._leave(suggestion.id)
                raise
            return suggestions.decide(suggestion.id, _answer_in(reply))

    async def suggest(
        self,
        lesson: Annotated[str, Field(description="One lasting rule or fact that makes sense alone.")],
        quote: Annotated[str, Field(description="The user's words that say it, copied exactly.")],
        everywhere: Annotated[bool, Field(description="It is about the user, not this project.")] = False,
        paths: Annotated[
            tuple[str, ...], Field(description="Globs from the project's root, if it holds only there.")
        ] = (),
        guards: Annotated[
            tuple[StoppedCall, ...],
            Field(
                description='Calls like the one that was corrected, to stop: [{"command": "npm install"}].'
            ),
        ] = (),
    ) -> str:
        """Queue a lesson from the user's correction for their later review. It asks nobody and changes no note."""
        with _as_tool_error(), self._open() as knowledge:
            knowledge.suggest(
                lesson,
                quote,
                kind="profile" if everywhere else "memory",
                everywhere=everywhere,
                paths=paths,
                guards=[Guard(each.command, each.path, each.contains) for each in guards],
            )
        return (
            "Noted. If kb finds those words in the log and the lesson is new, the user can review it later."
        )

    def leave_unanswered(self) -> None:
        for id in list(self._suggestions.held):
            self._leave(id)

    def _leave(self, id: str) -> None:
        try:
            if id in self._suggestions.held:
                self._suggestions.decide(id, "none")
        except KbError as error:
            print(printable(str(error)), file=sys.stderr)

    @contextmanager
    def _reader(self) -> Iterator[Reader]:
        with _as_tool_error(), self._open() as knowledge:
            yield knowledge.reader(self._session)


def server_with(tools: Tools) -> MCPServer:
    server = MCPServer(
        "kb",
        instructions=INSTRUCTIONS,
        version=version("kb-learn"),
        log_level="WARNING",
        request_state_security=RequestStateSecurity.ephemeral(ttl=_LONGEST_ANSWER_WAIT),
    )
    for reading in (tools.search, tools.read, tools.load_skill):
        server.add_tool(reading, annotations=_READS, structured_output=False)
    server.add_tool(tools.learn, annotations=_SUGGESTS, structured_output=False)
    # Claude Code would otherwise hide the tool until the agent has searched for it.
    always = {"anthropic/alwaysLoad": True}
    server.add_tool(tools.suggest, annotations=_SUGGESTS, structured_output=False, meta=always)
    return server


def serve(open_knowledge: Callable[[], KnowledgeBase]) -> None:
    tools = Tools(open_knowledge)
    server = server_with(tools)

    def stop() -> None:
        tools.leave_unanswered()
        os._exit(0)  # A usual exit would wait for the thread that reads stdin.

    async def run() -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, stop)
        try:
            await server.run_stdio_async()
        finally:
            tools.leave_unanswered()

    asyncio.run(run())


def _can_ask(context: Context) -> bool:
    """A client that names no mode has forms."""
    offered = context.client_capabilities.elicitation if context.client_capabilities else None
    return offered is not None and (offered.form is not None or offered.url is None)


def _answer_in(reply: object) -> Answer:
    """A client may decline without showing anything, so only a field of kb's own form is the person's no."""
    if not isinstance(reply, ElicitResult) or reply.action != "accept":
        return "none"
    commit, discard = ((reply.content or {}).get(field) is True for field in ("commit", "discard"))
    if commit == discard:
        return "none"
    return "yes" if commit else "no"


@contextmanager
def _as_tool_error() -> Iterator[None]:
    try:
        yield
    except (KbError, OSError) as error:
        raise ToolError(printable(str(error))) from None
