"""The one list of clients. A client is loaded when it is first asked for."""

from importlib import import_module

from kb.clients.client import SHARED_SKILLS, Client

# Each client's folder, and where it looks for a project's skills. That is said here because the hook links
# skills for every connected client, and loads only the one that called it.
PROJECT_SKILLS = {
    "claude": ".claude/skills",
    "codex": SHARED_SKILLS,
    "gemini": SHARED_SKILLS,
    "opencode": SHARED_SKILLS,
    "copilot": SHARED_SKILLS,
    "pi": SHARED_SKILLS,
    "cursor": SHARED_SKILLS,
}
NAMES = tuple(PROJECT_SKILLS)


def client_named(name: str) -> Client:
    client: Client = import_module(f"kb.clients.{name}").CLIENT
    return client


def all_clients() -> list[Client]:
    return [client_named(name) for name in NAMES]


def client_of_agent(agent: str) -> Client | None:
    """The client whose runs carry this name. None for an agent of one's own."""
    return next((client for client in all_clients() if client.agent == agent), None)
