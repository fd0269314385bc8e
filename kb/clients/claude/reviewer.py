"""Claude Code as a plain model: one request, with no tools, hooks, instruction files or saved session."""

import json
import re
from functools import cache

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError
from pydantic.alias_generators import to_camel

from kb.base.model_exchange import CUT_OFF, Reply, Request, Usage
from kb.base.model_failure import Stopped, cited
from kb.clients.claude import CLIENT
from kb.clients.claude.login import CLAUDE_TOKEN, claude_route, claude_variables, project_gateway
from kb.clients.reviewers.login_files import Environment
from kb.clients.reviewers.process import Finished, Workplace
from kb.clients.reviewers.reviewer import ClientReviewer
from kb.clients.reviewers.routes import environment_on
from kb.runs.run import Run
from kb.store.local.route import Route

# `--bare` would ignore a subscription's login, and `--json-schema` would add a tool.
FLAGS = (
    *("-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
    *("--no-session-persistence", "--max-turns", "1"),
    # Even with one turn, Claude Code asks again after an empty or cut-off answer. It looks at its budget
    # after each request, so one that any request uses up ends it there. Only the stream then has the answer.
    *("--max-budget-usd", "0.000001", "--output-format", "stream-json", "--verbose"),
)
VARIABLES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or `@path` in a prompt sends that file
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",
    "CLAUDE_CODE_NO_MODEL_FALLBACK": "1",
    "CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK": "1",
    "CLAUDE_CODE_DISABLE_REFUSAL_RETRY": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_EFFORT_LEVEL": "low",
    "MAX_THINKING_TOKENS": "0",
}
# The person's own would change the language of the lessons, add asides, or cost more.
PLAIN = {"language": "", "outputStyle": "default", "fastMode": False}


class Tokens(BaseModel, alias_generator=to_camel):
    input_tokens: NonNegativeInt = 0
    output_tokens: NonNegativeInt = 0
    cache_read_input_tokens: NonNegativeInt = 0
    cache_creation_input_tokens: NonNegativeInt = 0


class Result(BaseModel):
    is_error: bool
    subtype: str = ""
    result: str = ""
    stop_reason: str | None = None
    api_error_status: int | None = None
    total_cost_usd: float | None = Field(None, ge=0, allow_inf_nan=False)
    models: dict[str, Tokens] = Field({}, alias="modelUsage")

    def usage(self) -> Usage | None:
        used = self.models.values()
        read = sum(tokens.cache_read_input_tokens for tokens in used)
        written = sum(tokens.cache_creation_input_tokens for tokens in used)
        fresh = sum(tokens.input_tokens for tokens in used)
        usage = Usage(fresh + read + written, sum(tokens.output_tokens for tokens in used), read, written)
        return usage if usage.total else None


class ClaudeReviewer(ClientReviewer):
    client = CLIENT
    maker = "Anthropic"
    small_model = "haiku"
    takes_schema = False
    reports_cost = True
    keys_hidden_from_hooks = {CLAUDE_TOKEN: "`claude auth login` stores a login that they can use"}

    def __init__(self) -> None:
        self._project_gateway = cache(project_gateway)

    def route(self, environment: Environment) -> Route:
        return claude_route(environment)

    def priced_as(self, model: str, route: Route) -> str:
        """Claude Code takes `haiku`, `sonnet` or `opus` for the newest model of that family."""
        from genai_prices.data import providers  # Slow to load, and only a price needs it.

        name = model.lower().removesuffix("[1m]")
        family = {"default": "opus", "best": "opus", "opusplan": "opus"}.get(name, name)
        variables = claude_variables(environment_on(route))
        if mapped := variables.get(f"ANTHROPIC_DEFAULT_{family.upper()}_MODEL"):
            return mapped
        versions = {
            tuple(map(int, match[1].split("-"))): listed.id
            for provider in providers
            if provider.id == "anthropic"
            for listed in provider.models
            if (match := re.fullmatch(rf"claude-{re.escape(family)}-(\d+(?:-\d+)?)", listed.id))
        }
        return versions[max(versions)] if versions else name

    def other_origin(self, run: Run, route: Route) -> str:
        gateway = run.gateway
        if gateway is None and run.folder:
            gateway = self._project_gateway(run.folder)
        if gateway not in (None, route.gateway):
            return f"through {cited(gateway or 'Anthropic')}, not {route.gateway or 'Anthropic'}"
        if run.provider == "gateway":
            return "through a gateway, not from Anthropic" if gateway is None and not route.gateway else ""
        # A log names only these two clouds, and a gateway may have any of them behind it.
        expected = route.provider if route.provider in ("bedrock", "vertex") else ""
        if not route.gateway and run.provider != expected:
            return f"through {cited(run.provider or 'Anthropic')}, not {route.provider or 'Anthropic'}"
        return ""

    def ask(self, place: Workplace, request: Request, model: str, route: Route) -> Reply:
        variables = {**VARIABLES, "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(request.max_output)}
        finished = place.run(
            *FLAGS,
            *("--model", model),
            # `env` in the person's settings.json wins over the environment, and this wins over both.
            *("--settings", json.dumps({"env": variables, **PLAIN})),
            *("--system-prompt", request.instructions),
            stdin=request.brief,
            variables=variables,
        )
        return _reply(finished)


def _reply(finished: Finished) -> Reply:
    text, ending = "", None
    for event in finished.events():
        match event:
            case {"type": "assistant", "message": {"content": [{"type": "text", "text": str(said)}]}}:
                text += said
            case {"type": "result"}:
                ending = event
    try:
        result = Result.model_validate(ending)
    except ValidationError:
        said = cited(finished.errors or finished.output) or f"exit status {finished.code}"
        raise Stopped(
            "provider_failed", f"Claude Code gave no result ({said}). Update it with `claude update`."
        ) from None
    if result.is_error and result.subtype not in ("error_max_budget_usd", "error_max_turns"):
        raise Stopped(
            "provider_failed",
            f"Claude Code failed ({cited(result.result or result.subtype)}). "
            "Run `claude` to check its login and usage limits, then try again.",
            unbilled=result.api_error_status is not None and not result.total_cost_usd,
        )
    flaw = CUT_OFF if result.stop_reason == "max_tokens" else ""
    return Reply(text or result.result, usage=result.usage(), cost_usd=result.total_cost_usd, flaw=flaw)


REVIEWER = ClaudeReviewer
