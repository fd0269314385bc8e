"""What Codex's own files say of where it sends text, and of who pays."""

import json
import os
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any

from kb.base.addresses import bare_address
from kb.base.model_failure import Stopped, cited
from kb.clients.reviewers.login_files import Environment, folder_in, read_table, table_at
from kb.clients.reviewers.routes import route_from
from kb.store.local.route import Login, Route

CODEX_PLACES = ("HOME", "CODEX_HOME", "CODEX_OSS_*", "CODEX_CA_CERTIFICATE")
CODEX_SYSTEM_CONFIG = Path("/etc/codex/config.toml")
OPENAI_HEADERS = {"OpenAI-Organization": "OPENAI_ORGANIZATION", "OpenAI-Project": "OPENAI_PROJECT"}
LOCAL_PORTS = {"ollama": "11434", "lmstudio": "1234"}


def codex_config(environment: Environment) -> dict[str, Any]:
    """The machine's settings, under the person's."""
    own = read_table(_codex_folder(environment) / "config.toml", tomllib.loads)
    shared = read_table(CODEX_SYSTEM_CONFIG, tomllib.loads)
    providers = table_at(shared, "model_providers") | table_at(own, "model_providers")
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
    provider = table_at(config["model_providers"], name)
    if not provider or name == "amazon-bedrock":
        raise Stopped(
            "not_configured",
            f'kb cannot hold Codex to one request at the provider "{cited(name)}". '
            "Name a model directly, as in `kb config model openai:NAME`.",
        )
    return dict(provider)


def codex_route(environment: Environment) -> Route:
    config, folder = codex_config(environment), _codex_folder(environment)
    provider, name = codex_provider(config, environment), str(config.get("model_provider", "openai"))
    keys = [provider.get("env_key"), *table_at(provider, "env_http_headers").values()]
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
    stored = read_table(folder / "auth.json", json.loads, strict=False)
    if not stored:
        return "unknown" if config.get("cli_auth_credentials_store") in ("keyring", "auto") else "none"
    mode = stored.get("auth_mode") or ("apikey" if stored.get("OPENAI_API_KEY") else "chatgpt")
    return "subscription" if str(mode).startswith("chatgpt") else "metered"


def _codex_folder(environment: Environment) -> Path:
    return folder_in(environment, "CODEX_HOME", ".codex")
