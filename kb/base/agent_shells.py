"""Whether kb was started from an agent's shell, as far as the environment shows it."""

import os

_SET_BY = {
    "CLAUDECODE": "claude-code",
    "CODEX_THREAD_ID": "codex",
    "CODEX_SANDBOX": "codex",
    "GEMINI_CLI": "gemini-cli",
    "OPENCODE": "opencode",
    "CURSOR_AGENT": "cursor",
}


def agent_shell() -> str:
    """The agent's name, or nothing. An agent can unset its variable, so this is a record and no guard."""
    return next((agent for variable, agent in _SET_BY.items() if os.environ.get(variable)), "")
