"""Whether kb was started from an agent's shell, as far as the environment shows it."""

import os

from kb.clients.registry import all_clients


def agent_shell(ignoring: str = "") -> str:
    """The agent's name, or nothing. An agent can unset its variable, so this is a record and no guard.

    `ignoring` is the client whose hook is asking, since a client may set its variables for hooks too.
    """
    clients = (client for client in all_clients() if client.name != ignoring)
    for markers in (client.shell_markers for client in clients):
        for variable, agent in markers.items():
            if os.environ.get(variable):
                return agent
    return ""
