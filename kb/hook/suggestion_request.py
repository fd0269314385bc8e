"""Whether to ask the agent to suggest lessons itself, as kb does where no model reads that client's runs."""

import os
from importlib.util import find_spec
from pathlib import Path

from kb.clients.client import Client
from kb.store.local.chosen_model import NO_MODEL, OWN
from kb.store.local.settings_file import stored_settings


def is_wanted(state_dir: Path, client: Client) -> bool:
    """Whether kb learns automatically, has its MCP server, and has no model to read this client's runs."""
    if stored_settings(state_dir).get("auto_review") is False or model_reviews(state_dir, client):
        return False
    return find_spec("mcp") is not None


def model_reviews(state_dir: Path, client: Client) -> bool:
    """Call it in a hook of `client`, whose environment says which folder and gateway the session uses."""
    settings = stored_settings(state_dir)
    if settings.get("model") in NO_MODEL or settings.get("auto_review") is False:
        return False
    if str(settings["model"]).strip().lower() != OWN:
        return True
    routes = settings.get("routes")
    route = routes.get(f"model:{client.agent}") if isinstance(routes, dict) else None
    return (
        isinstance(route, dict)
        and route.get("folder") == os.path.realpath(client.folder())
        and all(os.environ.get(name) for name in route.get("keys", ()))
        and client.gateway() in (None, route.get("gateway"))
    )
