"""Codex as a plain model: one request, with no tools, hooks, MCP servers or saved session."""

import json
import re
from typing import Any

from kb.base.model_exchange import CUT_OFF, Reply, Request, Usage, compact
from kb.base.model_failure import Stopped, cited
from kb.clients.codex import CLIENT
from kb.clients.codex.login import codex_config, codex_provider, codex_route
from kb.clients.reviewers.login_files import Environment
from kb.clients.reviewers.process import Finished, Workplace
from kb.clients.reviewers.reviewer import ClientReviewer
from kb.clients.reviewers.routes import environment_on
from kb.runs.run import Run
from kb.store.local.route import Route

FLAGS = (
    *("--ephemeral", "--ignore-user-config", "--ignore-rules", "--skip-git-repo-check"),
    *("--sandbox", "read-only", "--json"),
)
FEATURES_OFF = (
    *("hooks", "shell_tool", "unified_exec", "view_image", "multi_agent", "apps", "plugins", "goals"),
    *("sleep_tool", "image_generation", "tool_suggest", "memories", "shell_snapshot"),
    "unbounded_connection_retries",
)
SETTINGS = {
    "web_search": "disabled",
    "approval_policy": "never",
    "agents.enabled": False,
    "project_doc_max_bytes": 0,
    "skills.include_instructions": False,
    "include_environment_context": False,
    "include_permissions_instructions": False,
    "tools.experimental_request_user_input.enabled": False,
    "analytics.enabled": False,
    "model_reasoning_effort": "low",
}
# Codex has no flag for "no tools": its catalog of models says which ones each model keeps.
WITHOUT_TOOLS: dict[str, object] = {
    "tool_mode": None,
    "apply_patch_tool_type": None,
    "multi_agent_version": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}
# The person's config.toml is ignored, but for what says where the model answers, and under which login.
KEPT_SETTINGS = ("chatgpt_base_url", "cli_auth_credentials_store", "forced_chatgpt_workspace_id")
NO_RETRIES = {"request_max_retries": 0, "stream_max_retries": 0, "supports_websockets": False}
# Codex refuses a call to a tool that it never offered, and then asks the model again, without end.
STRAY_CALL = "error=unsupported "


class CodexReviewer(ClientReviewer):
    client = CLIENT
    maker = "OpenAI"
    small_model = "gpt-6-luna"
    limits_answer = False
    sends_instructions_twice = True

    def route(self, environment: Environment) -> Route:
        return codex_route(environment)

    def default_model(self, route: Route) -> str:
        if route.provider != "openai":
            configured = str(codex_config(environment_on(route)).get("model", ""))
            # A provider of other makers' models has none of OpenAI's.
            if configured and not re.match(r"gpt-\d", configured):
                return configured
        return self.small_model

    def priced_as(self, model: str, route: Route) -> str | None:
        return None if route.login in ("subscription", "free") else model

    def other_origin(self, run: Run, route: Route) -> str:
        if run.provider in ("", route.provider):
            return ""
        return f"through the provider {cited(run.provider)}, not {route.provider}"

    def ask(self, place: Workplace, request: Request, model: str, route: Route) -> Reply:
        config = codex_config(place.environment)
        provider = codex_provider(config, place.environment)
        if route.provider == "openai":
            # Codex sends this itself only for its built-in provider.
            provider["http_headers"] = {"version": place.run("--version").output.strip().rpartition(" ")[2]}
        connection, variables = _connection(config, provider)
        settings = {
            **SETTINGS,
            **connection,
            "model": model,
            # As settings, since `--disable` is fatal for a name that this version does not know.
            **{f"features.{name}": False for name in FEATURES_OFF},
            "model_instructions_file": place.write("instructions.md", request.instructions),
            "model_catalog_json": place.write("catalog.json", _catalog_without_tools(place)),
        }
        arguments = [word for key, value in settings.items() for word in ("-c", f"{key}={_toml(value)}")]
        if request.schema:
            arguments += ["--output-schema", place.write("schema.json", compact(request.schema))]
        finished = place.run(
            "exec", *FLAGS, *arguments, "-", stdin=request.brief, variables=variables, stop_at=STRAY_CALL
        )
        return _reply(finished)


def _connection(config: dict[str, Any], provider: dict[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """Settings and variables for a copy of the person's provider that never retries."""
    # Any user of the machine can read a command line, so credentials travel in the environment.
    variables = {}
    if token := provider.pop("experimental_bearer_token", None):
        variables["KB_CODEX_TOKEN"] = str(token)
        provider.setdefault("env_key", "KB_CODEX_TOKEN")
    headers: Any = provider.pop("http_headers", {})
    for number, (header, value) in enumerate(headers.items()):
        variables[f"KB_CODEX_HEADER_{number}"] = str(value)
        named: Any = provider.get("env_http_headers", {})
        provider["env_http_headers"] = {header: f"KB_CODEX_HEADER_{number}", **named}
    settings = {key: config[key] for key in KEPT_SETTINGS if key in config}
    return settings | {"model_provider": "kb", "model_providers.kb": provider | NO_RETRIES}, variables


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{compact(key)}={_toml(item)}" for key, item in value.items()) + "}"
    return compact(value)


def _catalog_without_tools(place: Workplace) -> str:
    listed = place.run("debug", "models", "--bundled")
    try:
        catalog = json.loads(listed.output)
        return compact({**catalog, "models": [model | WITHOUT_TOOLS for model in catalog["models"]]})
    except (ValueError, LookupError, TypeError):
        raise Stopped(
            "provider_failed",
            f"Codex did not list its models ({cited(listed.errors) or 'no output'}), so kb cannot turn its "
            "tools off and sent nothing. Update Codex.",
            unbilled=True,
        ) from None


def _reply(finished: Finished) -> Reply:
    if STRAY_CALL in finished.errors:
        return Reply("", flaw="it called a tool, though it was given none")
    text, problem = "", finished.errors.strip().rpartition("\n")[2]
    for event in finished.events():
        match event:
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(said)}}:
                text = said
            case {"type": "turn.failed", "error": {"message": str(said)}}:
                problem = said
            case {
                "type": "turn.completed",
                "usage": {"input_tokens": int(read), "output_tokens": int(written)},
            }:
                return Reply(text, usage=Usage(read, written) if read > 0 and written > 0 else None)
    if "max_output_tokens" in problem:
        return Reply(text, flaw=CUT_OFF)
    raise Stopped(
        "provider_failed",
        f"Codex failed ({cited(problem) or f'exit status {finished.code}'}). "
        "Run `codex` to check its login and usage limits, then try again.",
    )


REVIEWER = CodexReviewer
