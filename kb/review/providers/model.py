"""A chosen model with its price: what a request to it can take at worst, and how to reach it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from kb.base.model_exchange import Backend, Call, Reply, Request, Usage, compact, size
from kb.base.model_failure import missing_extra
from kb.clients.reviewers.reviewer import ClientBackend
from kb.review.providers import sdk
from kb.review.providers.choice import Choice
from kb.review.providers.json_answers import Shape, read_answer
from kb.review.providers.prices import Price
from kb.review.providers.prompts import prompt

# Tokens that a provider or client adds around a request, such as its own words on tools and schemas.
FRAMING = 1000
CLIENT_FRAMING = 2000
CALL_FRAMING = 100


Encode = Callable[[object], str]


def encoded_for_client(value: object) -> str:
    """A client reads the file behind `@path` and the skill behind `$name`. As JSON escapes they are inert."""
    return compact(value).replace("@", "\\u0040").replace("$", "\\u0024")


class WrittenCall(Shape):
    name: str
    arguments: dict[str, Any]


class WrittenCalls(Shape):
    calls: list[WrittenCall]


@dataclass(frozen=True, slots=True)
class Model:
    choice: Choice
    price: Price

    def __str__(self) -> str:
        return str(self.choice)

    @property
    def encode(self) -> Encode:
        return encoded_for_client if self.choice.is_client else compact

    def connect(self) -> Backend:
        """Checks the key or the program and loads the SDK. Sends nothing."""
        choice = self.choice
        if reviewer := choice.reviewer:
            program = reviewer.find_program(str(choice))
            return ClientBackend(reviewer, program, choice.name, choice.route, choice.environment())
        key = self.choice.key()
        try:
            return sdk.SdkBackend(self.choice, key)
        except ImportError as error:
            raise missing_extra(error) from None

    def as_sent(self, request: Request) -> Request:
        """A client runs without tools, so in steps mode it writes its calls as JSON and kb makes them."""
        reviewer = self.choice.reviewer
        if not reviewer:
            return request
        if not request.tools:
            return request if reviewer.takes_schema else replace(request, schema=None)
        tools = "\n".join(compact(tool._asdict()) for tool in request.tools)
        done = [
            self.encode({"you_called": call.name, "with": call.arguments, "result": result})
            for reply, results in request.steps
            for call, result in zip(reply.calls, results, strict=True)
        ]
        instructions = prompt("tools-as-text", instructions=request.instructions, tools=tools)
        return Request(instructions, "\n".join([request.brief, *done]), max_output=request.max_output)

    def with_calls(self, reply: Reply) -> Reply:
        if not self.choice.is_client:
            return reply
        written = read_answer(reply, WrittenCalls, self).calls
        return replace(reply, calls=tuple(Call(call.name, compact(call.arguments)) for call in written))

    def at_worst(self, request: Request) -> Usage:
        """No tokenizer makes more than one token of a byte, so bytes stand in for what is not yet counted."""
        if not request.steps:
            sent = self.as_sent(request)
            reviewer = self.choice.reviewer
            repeated = size(sent.instructions) if reviewer and reviewer.sends_instructions_twice else 0
            framing = CLIENT_FRAMING if self.choice.is_client else FRAMING
            return Usage(size(sent.as_text()) + repeated + framing, request.max_output)
        reply, results = request.steps[-1]
        earlier = reply.usage or self.at_worst(replace(request, steps=request.steps[:-1]))._replace(
            output_tokens=0
        )
        said = size(reply.text) + sum(size(self.encode(call)) + CALL_FRAMING for call in reply.calls)
        returned = sum(size(self.encode(result)) for result in results)
        return Usage(earlier.total + said + returned, request.max_output)
