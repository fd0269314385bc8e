"""A client as a reviewer: a plain model that answers one request, on the person's own login."""

import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module

from kb.base.model_exchange import Reply, Request
from kb.base.model_failure import Stopped
from kb.clients.client import Client
from kb.clients.registry import all_clients
from kb.clients.reviewers.process import Workplace, workplace
from kb.runs.run import Run
from kb.store.local.route import Route

REVIEWING_CLIENTS = {client.agent: client for client in all_clients() if client.can_review}
"""By the name that chooses each as a model."""


class ClientReviewer:
    client: Client
    maker: str
    """Whose models it uses unless its settings say otherwise. In lower case, it names their price list."""
    small_model: str
    """A client's own default is its dearest model."""
    takes_schema = True
    limits_answer = True
    """It can be told the most tokens that an answer may have."""
    sends_instructions_twice = False
    reports_cost = False
    """It says what a request cost, even for a model whose price kb does not know."""
    keys_hidden_from_hooks: Mapping[str, str] = {}
    """Variables with a login that it does not pass to hooks, each with what to do instead."""

    def route(self, environment: Mapping[str, str]) -> Route:
        """Where it would send text in this environment, and on which login."""
        raise NotImplementedError

    def default_model(self, route: Route) -> str:
        return self.small_model

    def priced_as(self, model: str, route: Route) -> str | None:
        """The model's name in the maker's price list. None where a request costs nothing."""
        return model

    def other_origin(self, run: Run, route: Route) -> str:
        """Ends the sentence "They came" if the run's text went elsewhere than `route` would send it."""
        raise NotImplementedError

    def ask(self, place: Workplace, request: Request, model: str, route: Route) -> Reply:
        """Make one request, with no tools, hooks or saved session. Raises TimeoutError or Stopped."""
        raise NotImplementedError

    def find_program(self, chosen: str) -> str:
        """`chosen` is the model as the person named it."""
        if found := shutil.which(self.client.name):
            return os.path.abspath(found)
        raise Stopped(
            "not_configured",
            f"{chosen} needs {self.client.title}, and `{self.client.name}` is not on PATH. "
            "Install it and log in, or choose another model.",
        )


@dataclass(frozen=True)
class ClientBackend:
    reviewer: ClientReviewer
    program: str
    model: str
    route: Route
    environment: Mapping[str, str]

    def send(self, request: Request, seconds: float) -> Reply:
        with workplace(self.program, seconds, self.environment) as place:
            return self.reviewer.ask(place, request, self.model, self.route)


def reviewer_of(agent: str) -> ClientReviewer:
    """`agent` is one of REVIEWING_CLIENTS. A reviewer may remember the files that it read, so it serves one job."""
    reviewer: ClientReviewer = import_module(
        f"kb.clients.{REVIEWING_CLIENTS[agent].name}.reviewer"
    ).REVIEWER()
    return reviewer
