"""OpenAI, Anthropic, Google and Ollama, through pydantic-ai. Importing this takes a second or two."""

import asyncio
import os
import re
import threading
from collections.abc import Callable, Coroutine, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

import httpx2
from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from kb.base.model_exchange import CUT_OFF, Call, Reply, Request, Usage
from kb.base.model_failure import Stopped, cited
from kb.review.providers.choice import SERVICES, Choice

Connect = Callable[[httpx2.AsyncClient], Model]
# With these a gateway gave up waiting, and the model behind it may have finished and billed.
GATEWAY_FAILURES = (502, 504, 524)
FLAWS = {"length": CUT_OFF, "content_filter": "the provider withheld it"}
_CHANGING_ENVIRONMENT = threading.Lock()


class SdkBackend:
    def __init__(self, choice: Choice, key: str) -> None:
        self.choice = choice
        self._key = key
        self._environment = choice.environment()
        self._connect = CONNECTORS[choice.provider](choice, self._key)

    def send(self, request: Request, seconds: float) -> Reply:
        try:
            response = _within(seconds, self._ask(request, seconds))
        except TimeoutError:
            raise
        except Exception as error:  # the SDKs raise many kinds for a body that they cannot read
            raise self._explain(error) from None
        used = response.usage
        return Reply(
            text=response.text or "",
            calls=tuple(Call(c.tool_name, _arguments(c), c.tool_call_id) for c in response.tool_calls),
            usage=Usage(
                used.input_tokens, used.output_tokens, used.cache_read_tokens, used.cache_write_tokens
            )
            if used.input_tokens > 0 and used.output_tokens > 0
            else None,
            flaw=FLAWS.get(response.finish_reason or "", ""),
            original=response,
        )

    async def _ask(self, request: Request, seconds: float) -> messages.ModelResponse:
        sent = False

        # Retries are off in each SDK. This holds whatever a later version of one decides to try again.
        async def only_once(_: httpx2.Request) -> None:
            nonlocal sent
            if sent:
                raise RuntimeError("the SDK tried to send the request again")
            sent = True

        hooks = {"request": [only_once]}
        with _reading(self._environment):
            http = httpx2.AsyncClient(timeout=seconds + 10, event_hooks=hooks)
            model = self._connect(http)
        async with asyncio.timeout(seconds), http:
            return await model_request(
                model,
                _history(request),
                model_settings=_settings(self.choice, model, request),
                model_request_parameters=_parameters(request, model),
                instrument=False,
            )

    def _explain(self, error: Exception) -> Stopped:
        choice, where = self.choice, self.choice.destination
        if isinstance(error, exceptions.ModelHTTPError):
            code = error.status_code
            return Stopped(
                "provider_failed",
                f"{where} answered HTTP {code} for {choice} ({self._said(error.body)}). {self._advice(code)}",
                unbilled=code >= 300 and code not in GATEWAY_FAILURES,
            )
        causes = _causes(error)
        if any(isinstance(cause, httpx2.ConnectError) for cause in causes):
            variable = SERVICES[choice.provider].address_variable
            advice = "Start it with `ollama serve`," if choice.provider == "ollama" else "Check the network,"
            return Stopped(
                "provider_failed",
                f"Cannot connect to {where} ({self._said(causes[-1])}). {advice} or correct {variable} "
                f"and run `{choice.chosen_by}`.",
                unbilled=True,
            )
        if any(isinstance(cause, httpx2.TransportError) for cause in causes):
            return Stopped(
                "provider_failed", f"{where} dropped the connection before it had answered. Try again."
            )
        return Stopped(
            "provider_failed",
            f"The request to {choice} at {where} failed ({self._said(error)}). "
            "Check the model's name and the address, then try again.",
        )

    def _advice(self, code: int) -> str:
        keys = " or ".join(SERVICES[self.choice.provider].key_variables) or "OLLAMA_API_KEY"
        if code in (401, 403):
            return f"The key was refused: check {keys}."
        if code == 404 and self.choice.provider == "ollama":
            return f"Fetch the model with `ollama pull {self.choice.name}`."
        if code in (402, 429):
            return "A rate limit or quota is used up: wait, or check the account's billing."
        if code >= 500:
            return "The provider has a fault: try again later."
        return f"Check the model's name, the address and {keys}."

    def _said(self, body: object) -> str:
        while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
            body = inner
        text = str(body or "no reason given")
        # A server may echo the key, whatever its shape.
        return cited(text.replace(self._key, "[key]") if len(self._key) >= 8 else text)


@contextmanager
def _reading(environment: Mapping[str, str]) -> Iterator[None]:
    """httpx and the SDKs take proxies, accounts and headers from os.environ as they are made."""
    with _CHANGING_ENVIRONMENT:
        before = {name: value for name, value in os.environ.items() if environment.get(name) != value}
        added = {name: value for name, value in environment.items() if os.environ.get(name) != value}
        for name in before:
            del os.environ[name]
        os.environ.update(added)
        try:
            yield
        finally:
            for name in added:
                del os.environ[name]
            os.environ.update(before)


def _settings(choice: Choice, model: Model, request: Request) -> ModelSettings:
    """Reasoning is paid for out of the same output limit as the answer, so it is as little as may be."""
    settings = ModelSettings(max_tokens=request.max_output)
    if choice.provider == "ollama":
        # Ollama thinks unless told not to, whatever the model's profile says. gpt-oss cannot stop.
        settings["extra_body"] = {"reasoning_effort": "low" if "gpt-oss" in choice.name else "none"}
    elif choice.provider == "google" and choice.name.endswith("-latest"):
        # The model behind an alias changes, and not every one takes a lower level.
        settings["thinking"] = "low"
    elif model.profile.get("thinking_always_enabled"):
        # Gemini 2.5 takes a number of tokens, and "low" would be most of the answer's.
        settings["thinking"] = "minimal" if choice.name.startswith("gemini-2") else "low"
    elif model.profile.get("supports_thinking"):
        settings["thinking"] = False
    return settings


def _within(seconds: float, work: Coroutine[Any, Any, messages.ModelResponse]) -> messages.ModelResponse:
    """A thread of its own lets the caller be inside an event loop, and leave a stuck name lookup behind."""
    outcome: Future[messages.ModelResponse] = Future()

    def run() -> None:
        try:
            outcome.set_result(asyncio.run(work))
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name="kb-model-request", daemon=True).start()
    return outcome.result(seconds + 0.5)


def _causes(error: BaseException) -> list[BaseException]:
    causes = [error]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
        causes.append(cause)
    return causes


def _arguments(call: messages.ToolCallPart) -> str:
    return call.args if isinstance(call.args, str) else call.args_as_json_str()


def _history(request: Request) -> list[messages.ModelMessage]:
    opening = [messages.SystemPromptPart(request.instructions), messages.UserPromptPart(request.brief)]
    history: list[messages.ModelMessage] = [messages.ModelRequest(opening)]  # type: ignore[arg-type]
    for reply, results in request.steps:
        returned = zip(reply.calls, results, strict=True)
        history.append(reply.original)
        history.append(messages.ModelRequest([messages.ToolReturnPart(c.name, r, c.id) for c, r in returned]))
    return history


def _parameters(request: Request, model: Model) -> ModelRequestParameters:
    if request.schema and model.profile.get("supports_json_schema_output"):
        answer = OutputObjectDefinition(request.schema, name="answer", strict=True)
        return ModelRequestParameters(output_mode="native", output_object=answer)
    # The instructions describe the answer too, for a model that takes no schema.
    return ModelRequestParameters(
        function_tools=[
            ToolDefinition(
                name=name, description=description, parameters_json_schema=parameters, strict=False
            )
            for name, description, parameters in request.tools
        ]
    )


# Each of these imports one SDK, before the review's clock starts.


def _openai(choice: Choice, key: str) -> Connect:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel, OpenAIResponsesModelSettings
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider

    def connect(http: httpx2.AsyncClient) -> Model:
        client = AsyncOpenAI(api_key=key, base_url=choice.address, max_retries=0, http_client=http)
        provider = OpenAIProvider(openai_client=client)
        if choice.at_own_address:
            # OpenAI's newer models take tools only here, and it stores a response unless told not to.
            settings = OpenAIResponsesModelSettings(openai_store=False)
            return OpenAIResponsesModel(choice.name, provider=provider, settings=settings)
        # Many other servers ignore OpenAI's newer name for the output limit, which would leave no limit.
        from_openai = re.match(r"gpt-\d|o\d", choice.name) is not None
        # Servers that people run themselves take a schema. Some hosted ones refuse a request that has one.
        takes_schema = from_openai or choice.address.startswith("http://")
        profile = OpenAIModelProfile(
            openai_chat_supports_max_completion_tokens=from_openai, supports_json_schema_output=takes_schema
        )
        return OpenAIChatModel(choice.name, provider=provider, profile=profile)

    return connect


def _ollama(choice: Choice, key: str) -> Connect:
    from openai import AsyncOpenAI
    from pydantic_ai.models.ollama import OllamaModel
    from pydantic_ai.providers.ollama import OllamaProvider

    def connect(http: httpx2.AsyncClient) -> Model:
        client = AsyncOpenAI(api_key=key, base_url=choice.address, max_retries=0, http_client=http)
        # This interface otherwise samples at 1.0, where a small model strays from the quotes.
        settings = ModelSettings(temperature=0.2)
        return OllamaModel(choice.name, provider=OllamaProvider(openai_client=client), settings=settings)

    return connect


def _anthropic(choice: Choice, key: str) -> Connect:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    def connect(http: httpx2.AsyncClient) -> Model:
        client = AsyncAnthropic(api_key=key, base_url=choice.address, max_retries=0, http_client=http)
        return AnthropicModel(choice.name, provider=AnthropicProvider(anthropic_client=client))

    return connect


def _google(choice: Choice, key: str) -> Connect:
    from google.genai.types import HttpRetryOptions
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    def connect(http: httpx2.AsyncClient) -> Model:
        once = HttpRetryOptions(attempts=1)
        provider = GoogleProvider(api_key=key, base_url=choice.address, http_client=http, retry_options=once)
        return GoogleModel(choice.name, provider=provider)

    return connect


CONNECTORS = {"openai": _openai, "ollama": _ollama, "anthropic": _anthropic, "google": _google}
