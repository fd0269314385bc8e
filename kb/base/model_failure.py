from typing import Literal

from kb.base.display import one_line
from kb.base.secrets import redact

Status = Literal[
    "skipped",
    "not_configured",
    "cost_limit_required",
    "cost_limit_exceeded",
    "token_limit_exceeded",
    "timeout",
    "provider_failed",
    "malformed_response",
]


class Stopped(Exception):
    """A review ended without completing. The message names the cause and the next step."""

    def __init__(self, status: Status, message: str, *, unbilled: bool = False) -> None:
        """`unbilled` says that the request in flight is known to have cost nothing."""
        super().__init__(message)
        self.status = status
        self.unbilled = unbilled


def timed_out(model: object, seconds: float) -> Stopped:
    return Stopped(
        "timeout",
        f"{model} did not finish within {seconds:g} s. Try again, choose a faster model, "
        "or allow more with `kb config timeout SECONDS`.",
    )


def missing_extra(error: ImportError) -> Stopped:
    return Stopped(
        "not_configured",
        f"This model needs kb's `models` extra ({error.name or error} is missing). "
        'Install it with `pip install ".[models]"` in kb\'s folder.',
    )


def cited(text: object) -> str:
    """What a provider, client or model said, fit to stand in a message and in the review log."""
    return one_line(redact(str(text)[:4000]), 200)
