"""One request to a model and its reply, in the form that every backend shares."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

Schema = dict[str, Any]
CUT_OFF = "it was cut off at the output limit"


class Usage(NamedTuple):
    input_tokens: int
    """Cached tokens included."""
    output_tokens: int
    """Reasoning included."""
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    @property
    def total(self) -> int:
        return self.input_tokens + self.output_tokens


class Tool(NamedTuple):
    name: str
    description: str
    parameters: Schema


class Call(NamedTuple):
    name: str
    arguments: str
    """JSON, if the model wrote it well."""
    id: str = ""


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    calls: tuple[Call, ...] = ()
    usage: Usage | None = None
    cost_usd: float | None = None
    """What a client says that the request cost."""
    flaw: str = ""
    """Why the text is no whole answer, such as having been cut off."""
    original: Any = None
    """The SDK's own message. Providers want it back unchanged, with its reasoning signatures."""


class Step(NamedTuple):
    reply: Reply
    results: tuple[str, ...]
    """One for each of the reply's calls."""


@dataclass(frozen=True, slots=True)
class Request:
    instructions: str
    brief: str = ""
    schema: Schema | None = None
    tools: tuple[Tool, ...] = ()
    steps: tuple[Step, ...] = ()
    max_output: int = 2500

    def as_text(self) -> str:
        """Everything that a first request holds."""
        sections = {"Instructions": self.instructions, "Brief": self.brief}
        if self.schema:
            sections["Schema of the answer"] = compact(self.schema)
        if self.tools:
            sections["Tools"] = "\n".join(compact(tool._asdict()) for tool in self.tools)
        return "\n\n".join(f"=== {title} ===\n{text}" for title, text in sections.items())


class Backend(Protocol):
    def send(self, request: Request, seconds: float) -> Reply:
        """Make one request, never a second. Raises TimeoutError after `seconds`, or Stopped."""


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def size(text: str) -> int:
    return len(text.encode(errors="replace"))
