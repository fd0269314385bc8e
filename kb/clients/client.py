"""What kb needs to know of every client, and all that the hook needs. The defaults suit most clients."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from kb.base.calls import Call, call_from
from kb.clients.instruction_files import InstructionFile, folders_down_to, read_all

EventKind = Literal[
    "start", "subagent start", "prompt", "command", "compaction", "turn end", "session end", "call"
]
"""A `command` is one of the client's own, such as /kb. Its `prompt` is empty unless it is for kb to answer."""
SHARED_SKILLS = ".agents/skills"
# Seconds. Clients are told to wait longer, so that it is kb that gives up, and quietly.
HOOK_DEADLINE = 5


class Event(NamedTuple):
    """One call of the hook, in terms that are the same for every client."""

    name: str
    """The client's own name for it."""
    kind: EventKind
    session: str
    """A subagent has its own."""
    conversation: str
    """The session's id in the client's log."""
    folder: str
    transcript: str
    prompt: str
    lost_context: bool
    """The agent has lost what it was given, by compaction or /clear."""
    call: Call | None = None
    """What the agent is about to do, where it runs a command or changes a file."""
    inherits_context: bool = False
    """A subagent that starts with a copy of all that its parent was given."""
    skips_instructions: bool = False
    """A subagent for which the client loads no instruction file."""
    touched: tuple[str, ...] = ()
    """The files that the agent has worked on since its last prompt, from a plugin that has no log to point to."""
    is_borrowed: bool = False
    """It came through another client's hooks. This one is not connected, so its logs are left alone."""


class HookReply(NamedTuple):
    """What kb has to say to an event. `Client.format_reply` puts it in the client's shape."""

    context: str = ""
    """For the model."""
    notice: str = ""
    """For the person."""
    skills_changed: bool = False
    swallows: bool = False
    """The prompt was an answer to kb, such as `kb yes`. It must reach no model, and `notice` says what it did."""
    denial: str = ""
    """The call must not run, and this tells the model why."""


class Client:
    name: str
    """Of its folder here, of its program, and in `kb connect NAME`."""
    title: str
    agent: str
    """The name that its runs carry, and that chooses it as a reviewer."""
    shell_markers: Mapping[str, str]
    """The variables that it sets in its agent's shell, each with the name that kb records for that shell."""
    events: Mapping[str, EventKind]
    """The hook events that kb asks for."""
    matchers: Mapping[str, str] = {}
    """For an event that kb wants only in some cases, such as for some tools: the client's pattern for those."""
    opens_with_prompt = False
    """It gets the notes for a session's start with the first prompt."""
    answer_word = ""
    """What the person types before `yes` to decide a candidate, which is `kb`.

    Leave it empty unless the client shows a notice of several lines at a turn's end, and can keep a prompt
    from its model. Its sessions then get only a count of what waits.
    """
    unseen_events: tuple[str, ...] = ()
    """The ends of a turn at which it shows no notice."""
    has_telling_name = True
    """A program of that name on PATH is this client."""
    can_review = False
    """Its folder has a `reviewer.py`."""

    def folder(self) -> Path:
        """Its configuration folder, as this process's environment names it."""
        raise NotImplementedError

    def skills_folder(self) -> Path:
        """Where it looks for the skills that hold everywhere."""
        return Path.home() / SHARED_SKILLS

    def instruction_files(
        self, folder: Path, checkout: Path, touched: Path | None = None
    ) -> list[InstructionFile]:
        """What it loads by itself when started in `folder`, and what it adds once a call touches that file.

        One that it may not load is left out, since kb withholds from an agent what these files say.
        """
        return read_all(folders_down_to(folder, checkout), "AGENTS.md")

    def borrower(self, payload: Mapping[str, Any]) -> str:
        """The name of another client that runs this one's hooks, if the payload is that client's."""
        return ""

    def ignores(self, name: str, payload: Mapping[str, Any]) -> bool:
        """Whether kb has no use for this call, though `name` is one of `events`."""
        return False

    def read_event(self, name: str, payload: Mapping[str, Any]) -> Event:
        """`name` is one of `events`."""
        conversation = _text(payload, "session_id") or _text(payload, "sessionID")
        prompt, transcript = _text(payload, "prompt"), _text(payload, "transcript_path")
        kind = self.events[name]
        return Event(
            name=name,
            kind=kind,
            session=_text(payload, "agent_id") or conversation,
            conversation=conversation,
            folder=_text(payload, "cwd") or os.getcwd(),
            transcript=os.path.abspath(os.path.expanduser(transcript)) if transcript else "",
            prompt="" if prompt.startswith("<task-notification>") else prompt,
            lost_context=kind == "compaction" or payload.get("source") in ("compact", "clear"),
            touched=_texts(payload, "touched"),
            call=self.read_call(payload) if kind == "call" else None,
        )

    def read_call(self, payload: Mapping[str, Any]) -> Call | None:
        """A payload with these three keys is also read by the hook's first look, which loads no client."""
        folder = _text(payload, "cwd") or os.getcwd()
        return call_from(_text(payload, "tool_name"), payload.get("tool_input"), folder)

    def format_reply(self, event: Event, reply: HookReply) -> dict[str, Any]:
        """The JSON object for the hook to print. If it is empty, nothing is printed."""
        if reply.swallows:
            return {"decision": "block", "reason": reply.notice}
        output: dict[str, Any] = {}
        if reply.notice:
            output["systemMessage"] = reply.notice
        if reply.denial:
            output["hookSpecificOutput"] = {
                "hookEventName": event.name,
                "permissionDecision": "deny",
                "permissionDecisionReason": reply.denial,
            }
        elif reply.context:
            output["hookSpecificOutput"] = {"hookEventName": event.name, "additionalContext": reply.context}
        return output

    def answer_word_in(self, event: Event) -> str:
        """`answer_word`, or a command that suits better. Empty where no person would see a question."""
        return self.answer_word if event.session and event.session == event.conversation else ""

    def reply_lines(self, event: Event, reply: HookReply) -> list[dict[str, Any]]:
        """All that the hook prints, for a client that reads more than one object."""
        return [output] if (output := self.format_reply(event, reply)) else []

    def remember_session(self, state_dir: Path, event: Event) -> None:
        """Keep what a hook can see of the session and its log does not say."""

    def was_compacted(self, event: Event, start: int, end: int) -> bool:
        """Where no event says so: whether the log shows a compaction between these bytes."""
        return False

    def gateway(self) -> str | None:
        """In a hook, the address that the session talks to. Empty for the usual one, None if it is not told."""
        return None


def folder_from(variable: str, default: str) -> Path:
    """The folder that an environment variable names."""
    return Path(os.path.abspath(os.path.expanduser(os.environ.get(variable) or default)))


def is_vs_code_log(transcript: object) -> bool:
    """VS Code runs other clients' hooks, and only this tells its payloads from theirs."""
    return isinstance(transcript, str) and "github.copilot-chat/" in transcript.lower()


def _text(payload: Mapping[str, Any], key: str) -> str:
    value = payload.get(key)
    return value if isinstance(value, str) else ""


def _texts(payload: Mapping[str, Any], key: str) -> tuple[str, ...]:
    values = payload.get(key)
    return tuple(value for value in values if isinstance(value, str)) if isinstance(values, list) else ()
