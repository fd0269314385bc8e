"""What Claude Code's own files say of where it sends text, and of who pays."""

import json
import os
from dataclasses import replace
from pathlib import Path

from kb.base.addresses import bare_address
from kb.clients.reviewers.login_files import Environment, folder_in, read_table, table_at
from kb.clients.reviewers.routes import route_from
from kb.store.local.route import Route

CLAUDE_PLACES = (
    *("HOME", "CLAUDE_CONFIG_DIR", "ANTHROPIC_*BASE_URL", "ANTHROPIC_DEFAULT_*_MODEL"),
    *("CLAUDE_CODE_SKIP_*_AUTH", "CLAUDE_CODE_CLIENT_CERT", "CLAUDE_CODE_CLIENT_KEY"),
)
CLAUDE_KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
CLAUDE_TOKEN = "CLAUDE_CODE_OAUTH_TOKEN"
CLOUDS = ("bedrock", "vertex", "foundry")
CLOUD_PLACES = (
    *(f"CLAUDE_CODE_USE_{cloud}" for cloud in CLOUDS),
    *("AWS_PROFILE", "AWS_*REGION", "AWS_*_FILE", "CLOUD_ML_REGION", "VERTEX_REGION_*", "CLOUDSDK_CONFIG"),
    *("ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_APPLICATION_CREDENTIALS", "ANTHROPIC_FOUNDRY_RESOURCE"),
)
CLOUD_KEYS = ("AWS_*ACCESS_KEY*", "AWS_*TOKEN", "AWS_BEARER_TOKEN_BEDROCK", "ANTHROPIC_FOUNDRY_API_KEY")


def claude_variables(environment: Environment) -> dict[str, str]:
    """`env` in the person's settings.json wins over the environment."""
    return {**environment, **_env_in(_claude_folder(environment) / "settings.json")}


def project_gateway(folder: str) -> str | None:
    """The address that a project's own settings give Claude Code, if they give one."""
    for parent in (Path(folder), *Path(folder).parents):
        for name in ("settings.local.json", "settings.json"):
            if (address := _env_in(parent / ".claude" / name).get("ANTHROPIC_BASE_URL")) is not None:
                return bare_address(address)
        if os.path.exists(parent / ".git"):
            break
    return None


def claude_route(environment: Environment) -> Route:
    folder, variables = _claude_folder(environment), claude_variables(environment)
    beside = folder if environment.get("CLAUDE_CONFIG_DIR") else folder.parent
    account = read_table(beside / ".claude.json", json.loads, strict=False)
    # Asked whether to use this key, the person said no. `claude -p` would use it all the same.
    refused = table_at(account, "customApiKeyResponses").get("rejected") or ()
    if variables.get("ANTHROPIC_API_KEY", "").strip()[-20:] in refused:
        environment = {name: value for name, value in environment.items() if name != "ANTHROPIC_API_KEY"}
        variables = claude_variables(environment)
    cloud = next(
        (name for name in CLOUDS if variables.get(f"CLAUDE_CODE_USE_{name.upper()}", "") in ("1", "true")), ""
    )
    has_key = (
        any(variables.get(name, "").strip() for name in CLAUDE_KEYS)
        or account.get("primaryApiKey")
        or read_table(folder / "settings.json", json.loads, strict=False).get("apiKeyHelper")
    )
    route = route_from(
        environment,
        CLAUDE_PLACES + (CLOUD_PLACES if cloud else ()),
        (*CLAUDE_KEYS, CLAUDE_TOKEN, "ANTHROPIC_CUSTOM_HEADERS", *(CLOUD_KEYS if cloud else ())),
    )
    return replace(
        route,
        folder=os.path.realpath(folder),
        gateway=bare_address(variables.get("ANTHROPIC_BASE_URL", "")),
        provider=cloud,
        login="metered" if cloud or has_key else "subscription",
    )


def _claude_folder(environment: Environment) -> Path:
    return folder_in(environment, "CLAUDE_CONFIG_DIR", ".claude")


def _env_in(settings: Path) -> dict[str, str]:
    given = table_at(read_table(settings, json.loads, strict=False), "env")
    return {name: str(value) for name, value in given.items()}
