"""What Claude Code's and Codex's own files say of where they send text, and of who pays."""

import json
import os
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from kb.base.addresses import bare_address
from kb.base.model_failure import Stopped, cited
from kb.clients.reviewers.routes import route_from
from kb.store.route import Login, Route

Environment = Mapping[str, str]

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

CODEX_PLACES = ("HOME", "CODEX_HOME", "CODEX_OSS_*", "CODEX_CA_CERTIFICATE")
CODEX_SYSTEM_CONFIG = Path("/etc/codex/config.toml")
OPENAI_HEADERS = {"OpenAI-Organization": "OPENAI_ORGANIZATION", "OpenAI-Project": "OPENAI_PROJECT"}
LOCAL_PORTS = {"ollama": "11434", "lmstudio": "1234"}


def client_route(client: str, environment: Environment) -> Route:
    return _claude_route(environment) if client == "claude-code" else _codex_route(environment)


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


def _claude_route(environment: Environment) -> Route:
    folder, variables = _claude_folder(environment), claude_variables(environment)
    beside = folder if environment.get("CLAUDE_CONFIG_DIR") else folder.parent
    account = _read(beside / ".claude.json", json.loads, strict=False)
    # Asked whether to use this key, the person said no. `claude -p` would use it all the same.
    refused = _table(account, "customApiKeyResponses").get("rejected") or ()
    if variables.get("ANTHROPIC_API_KEY", "").strip()[-20:] in refused:
        environment = {name: value for name, value in environment.items() if name != "ANTHROPIC_API_KEY"}
        variables = claude_variables(environment)
    cloud = next(
        (name for name in CLOUDS if variables.get(f"CLAUDE_CODE_USE_{name.upper()}", "") in ("1", "true")), ""
    )
    has_key = (
        any(variables.get(name, "").strip() for name in CLAUDE_KEYS)
        or account.get("primaryApiKey")
        or _read(folder / "settings.json", json.loads, strict=False).get("apiKeyHelper")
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


def codex_config(environment: Environment) -> dict[str, Any]:
    """The machine's settings, under the person's."""
    own = _read(_codex_folder(environment) / "config.toml", tomllib.loads)
    shared = _read(CODEX_SYSTEM_CONFIG, tomllib.loads)
    providers = _table(shared, "model_providers") | _table(own, "model_providers")
    return shared | own | {"model_providers": providers}


def codex_provider(config: dict[str, Any], environment: Environment) -> dict[str, Any]:
    """The provider that Codex uses, written out as one of config.toml."""
    name = str(config.get("model_provider", "openai"))
    if "profile" in config:
        raise Stopped(
            "not_configured",
            "Codex's config.toml sets `profile`, which only old versions follow, so kb cannot tell where "
            "Codex sends text. Remove that line.",
        )
    if name == "openai":
        # Codex ignores OPENAI_BASE_URL, so its login must not go there.
        address = {"base_url": config["openai_base_url"]} if config.get("openai_base_url") else {}
        return {"name": "OpenAI", "requires_openai_auth": True, "env_http_headers": OPENAI_HEADERS, **address}
    if name in LOCAL_PORTS:
        port = environment.get("CODEX_OSS_PORT") or LOCAL_PORTS[name]
        return {
            "name": name,
            "base_url": environment.get("CODEX_OSS_BASE_URL") or f"http://localhost:{port}/v1",
        }
    provider = _table(config["model_providers"], name)
    if not provider or name == "amazon-bedrock":
        raise Stopped(
            "not_configured",
            f'kb cannot hold Codex to one request at the provider "{cited(name)}". '
            "Name a model directly, as in `kb config model openai:NAME`.",
        )
    return dict(provider)


def _codex_route(environment: Environment) -> Route:
    config, folder = codex_config(environment), _codex_folder(environment)
    provider, name = codex_provider(config, environment), str(config.get("model_provider", "openai"))
    keys = [provider.get("env_key"), *_table(provider, "env_http_headers").values()]
    login: Login = "free" if name in LOCAL_PORTS else "metered"
    if provider.get("requires_openai_auth") and not provider.get("env_key"):
        login = _codex_login(folder, config)
        # Only `codex exec` takes this key, so beside a stored login it is not the one in use.
        if login == "none" and environment.get("CODEX_API_KEY"):
            keys, login = [*keys, "CODEX_API_KEY"], "metered"
    return replace(
        route_from(environment, CODEX_PLACES, [str(key) for key in keys if key]),
        folder=os.path.realpath(folder),
        gateway=bare_address(str(provider.get("base_url") or config.get("chatgpt_base_url") or "")),
        provider=name,
        login=login,
    )


def _codex_login(folder: Path, config: dict[str, Any]) -> Login:
    stored = _read(folder / "auth.json", json.loads, strict=False)
    if not stored:
        return "unknown" if config.get("cli_auth_credentials_store") in ("keyring", "auto") else "none"
    mode = stored.get("auth_mode") or ("apikey" if stored.get("OPENAI_API_KEY") else "chatgpt")
    return "subscription" if str(mode).startswith("chatgpt") else "metered"


def _claude_folder(environment: Environment) -> Path:
    return _folder(environment, "CLAUDE_CONFIG_DIR", ".claude")


def _codex_folder(environment: Environment) -> Path:
    return _folder(environment, "CODEX_HOME", ".codex")


def _folder(environment: Environment, variable: str, usual: str) -> Path:
    return Path(environment.get(variable) or Path(environment.get("HOME") or "~", usual)).expanduser()


def _env_in(settings: Path) -> dict[str, str]:
    given = _table(_read(settings, json.loads, strict=False), "env")
    return {name: str(value) for name, value in given.items()}


def _table(settings: dict[str, Any], key: str) -> dict[str, Any]:
    return table if isinstance(table := settings.get(key), dict) else {}


def _read(path: Path, parse: Callable[[str], object], *, strict: bool = True) -> dict[str, Any]:
    """Without `strict`, a file that cannot be read counts as empty."""
    try:
        found = parse(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, RecursionError) as error:
        if not strict:
            return {}
        message = f"Cannot tell from {path} where text would go ({cited(error)}). Mend that file."
        raise Stopped("not_configured", message) from None
    return found if isinstance(found, dict) else {}
