"""Whether a model reviews a client's runs. The hook loads this, so it needs only the standard library."""

import os
from pathlib import Path

from kb.base.addresses import bare_address
from kb.store.local.settings_file import stored_settings

OWN = "own"
NO_MODEL = (None, "", "builtin", "built-in")
_CLIENTS = {
    "claude": ("claude-code", "CLAUDE_CONFIG_DIR", "~/.claude"),
    "codex": ("codex", "CODEX_HOME", "~/.codex"),
}


def model_reviews(state_dir: Path, client: str) -> bool:
    """Call it in a hook of `client`, whose environment says which folder and gateway the session uses."""
    settings = stored_settings(state_dir)
    if settings.get("model") in NO_MODEL or settings.get("auto_review") is False:
        return False
    if str(settings["model"]).strip().lower() != OWN:
        return True
    routes = settings.get("routes")
    if client not in _CLIENTS or not isinstance(routes, dict):
        return False
    provider, variable, usual = _CLIENTS[client]
    route = routes.get(f"model:{provider}")
    return (
        isinstance(route, dict)
        and route.get("folder") == os.path.realpath(os.path.expanduser(os.environ.get(variable) or usual))
        and all(os.environ.get(name) for name in route.get("keys", ()))
        and (
            client != "claude"
            or route.get("gateway") == bare_address(os.environ.get("ANTHROPIC_BASE_URL", ""))
        )
    )
