"""Whether kb was started from an agent's shell, as far as the environment shows it."""

import os

from kb.clients.registry import all_clients

# Agents that kb has no client for.
_OTHER_MARKERS = {"CURSOR_AGENT": "cursor"}


def agent_shell() -> str:
    """The agent's name, or nothing. An agent can unset its variable, so this is a record and no guard."""
    for markers in (*(client.shell_markers for client in all_clients()), _OTHER_MARKERS):
        for variable, agent in markers.items():
            if os.environ.get(variable):
                return agent
    return ""
