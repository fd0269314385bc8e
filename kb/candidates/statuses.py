"""The fixed words of a candidate's life."""

from typing import Literal

Action = Literal["create", "update", "delete"]
Status = Literal["awaiting_review", "accepted", "rejected", "obsolete", "possible"]
AGENT_SHELL = "Agent-Shell"
"""The trailer that names the agent from whose shell a lesson was accepted."""
REASONS = {
    "incorrect": "It is not true",
    "not_durable": "It will not stay true",
    "not_reusable": "It held only for that task",
    "wrong_scope": "It belongs somewhere else",
    "duplicate": "It is already known",
    "sensitive": "It must not be kept; purge it",
    "user_declined": "I do not want it",
}
