"""Validates a run in kb's own format. Apart from its reader, because pydantic is slow to import."""

from collections.abc import Mapping
from datetime import datetime
from itertools import starmap
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator, model_validator

from kb.base.clock import moment, timestamp
from kb.base.errors import Invalid
from kb.base.json_shapes import as_text
from kb.base.patches import FileChange
from kb.runs.added_text import added_by
from kb.runs.run import Run, RunStatus, ToolCall
from kb.runs.tool_calls import tool_call


class _Lenient(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        return {key: value for key, value in given.items() if value is not None}


class _Tool(_Lenient):
    name: str = "tool"
    input: Any = ""
    ok: bool = True
    output: Any = ""
    folder: str = ""
    stopped: bool = False
    added: dict[str, str] = {}

    def call(self) -> ToolCall:
        call = tool_call(self.name, self.input)
        added = added_by(starmap(FileChange, self.added.items())) or call.added
        folder = self.folder or call.folder
        return ToolCall(call.name, call.input, self.ok, as_text(self.output), folder, self.stopped, added)


class _Run(_Lenient):
    request: str
    id: str = ""
    agent: str = "agent"
    session: str = ""
    project: str = ""
    finished_at: str = ""
    status: RunStatus = "completed"
    tools: list[_Tool] = []
    answer: str = ""
    folder: str = ""
    previous: str = ""
    after_stop: bool = False
    sources: list[str] = []
    speaker: Literal["person", "agent"] = "person"
    headless: bool = False
    client_folder: str = ""
    provider: str = ""
    gateway: str | None = None

    @field_validator("finished_at", mode="before")
    @classmethod
    def _in_utc(cls, given: Any) -> str:
        time = timestamp(given) if isinstance(given, datetime) else moment(given)
        if given != "" and not time:
            raise ValueError("write a time such as 2026-12-01T09:30:00Z")
        return time


def validated(record: Mapping[str, Any]) -> Run:
    try:
        given = _Run.model_validate(record)
    except ValidationError as error:
        # Pydantic's own message repeats the value, which may be a secret.
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise Invalid(f"Not a valid run: `{field}`: {first['msg'].removeprefix('Value error, ')}.") from None
    return Run(**{**vars(given), "tools": [tool.call() for tool in given.tools]})
