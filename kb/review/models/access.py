"""Which model may read which run."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from kb.base.display import counted
from kb.base.model_failure import Stopped, cited
from kb.clients.reviewers.reviewer import REVIEWING_CLIENTS, reviewer_of
from kb.clients.reviewers.routes import environment_on
from kb.review.bounds.backoff import require_no_pause
from kb.review.providers.choice import Choice, choose, present_route
from kb.review.providers.model import Model
from kb.review.providers.prices import price_of
from kb.review.providers.recorded_routes import TURN_ON, Role, installed_clients, named_as, provider_of
from kb.runs.run import Run
from kb.store.local.chosen_model import NO_MODEL, OWN
from kb.store.local.route import Route
from kb.store.local.settings import Settings
from kb.store.local.state import State
from kb.store.outbound import Ignored


class Refusal(NamedTuple):
    """No model may read the run."""

    reason: str = ""
    """Empty where the settings mean it so."""
    command: str = ""
    """With a reason, what would have a model read it."""


class ModelAccess:
    """It remembers its answers, so it serves one job. A setting that names no usable model raises Stopped."""

    def __init__(self, state: State, settings: Settings, *, automatic: bool = False) -> None:
        self._settings, self._automatic, self._ignored = settings, automatic, Ignored(state)
        self._state = state
        self._client = cache(self._usable_client)
        self._own_clients = cache(self._find_own_clients)
        self._model = cache(self._build)
        self._reviewer = cache(reviewer_of)

    def model_for(self, run: Run) -> Model | None:
        """None where no model may read it."""
        answer = self._model_or_refusal("model", run)
        return None if isinstance(answer, Refusal) else answer

    def is_own_client(self, model: Model, run: Run) -> bool:
        """Whether `model` is reached by the client, login and address that made the run."""
        choice = model.choice
        return choice.is_client and choice.provider == run.agent and not self._other_origin(run, choice.route)

    def refusals(self, runs: Iterable[Run]) -> Counter[Refusal]:
        """For each cause that keeps runs from their own client, how many of `runs` it keeps."""
        answers = (self._model_or_refusal("model", run) for run in runs)
        return Counter(answer for answer in answers if isinstance(answer, Refusal) and answer.reason)

    def why_skipped(self, runs: Iterable[Run]) -> list[str]:
        refusals = self.refusals(runs).items()
        return [f"{counted(count, 'run')} went to no model. {refusal.reason}" for refusal, count in refusals]

    def for_typed(self, lesson: Run) -> Model | None:
        return None if self._ignored.covers(lesson.project, lesson.folder) else self.for_notes()

    def judge(self, run: Run) -> Model:
        answer = self._model_or_refusal("judge", run)
        if isinstance(answer, Refusal):
            raise Stopped("skipped", "The judge may not read these runs.")
        return answer

    def for_notes(self) -> Model:
        """For notes and typed lessons, which every connected agent is given anyway."""
        named = named_as(self._settings, "model")
        if named != OWN:
            return self._model("model", named)
        if clients := self._own_clients("model"):
            return self._model("model", clients[0])
        raise Stopped(
            "not_configured", f"Found neither Claude Code nor Codex. Install one and run `{TURN_ON}`."
        )

    def _model_or_refusal(self, role: Role, run: Run) -> Model | Refusal:
        named = named_as(self._settings, role)
        if named in NO_MODEL or self._ignored.covers(run.project, run.folder):
            return Refusal()
        if named != OWN:
            return self._model(role, named)
        if run.agent not in REVIEWING_CLIENTS:
            return Refusal()
        title = REVIEWING_CLIENTS[run.agent].title
        if run.agent not in self._own_clients(role):
            return Refusal(f"{title} was not usable when `{OWN}` was chosen. `{TURN_ON}` adds it.", TURN_ON)
        model = self._client(role, run.agent)
        if isinstance(model, Refusal):
            return model
        if origin := self._other_origin(run, model.choice.route):
            command = f"kb review --model {run.agent} PATH"
            return Refusal(f"They came {origin}. `{command}` sends a log to {title} all the same.", command)
        return model

    def _usable_client(self, role: Role, client: str) -> Model | Refusal:
        try:
            model = self._model(role, client)
            model.choice.environment()
            if self._automatic:
                require_no_pause(self._state, str(model))
        except Stopped as stop:  # One client's trouble must not hold up the other's runs.
            return Refusal(str(stop), TURN_ON)
        return model

    def _other_origin(self, run: Run, route: Route) -> str:
        if not run.client_folder:
            return f"from a log outside {route.folder}"
        if run.client_folder != route.folder:
            return f"from {cited(run.client_folder)}, not from {route.folder}"
        return self._reviewer(run.agent).other_origin(run, route)

    def _find_own_clients(self, role: Role) -> list[str]:
        recorded = [client for client in REVIEWING_CLIENTS if f"{role}:{client}" in self._settings.routes]
        return recorded or installed_clients()

    def _build(self, role: Role, named: str) -> Model:
        settings, provider = self._settings, provider_of(named)
        route = settings.routes.get(f"{role}:{provider}")
        if route is None and self._automatic:
            route = _own_address(provider)
        choice = choose(named, route)
        choice = replace(choice, chosen_by=f"kb config {role} {named_as(settings, role)}")
        # The prices in the settings are the reviewer's.
        stated = (settings.input_price, settings.output_price) if role == "model" else ()
        return Model(choice, price_of(choice, *stated))


def _own_address(provider: str) -> Route:
    """For a model whose route is not recorded. A hook's environment may be a project's, so it steers nothing."""
    present = Choice(provider, "", present_route(provider))
    if provider in REVIEWING_CLIENTS:
        route = reviewer_of(provider).route(environment_on(Route()))
        here = present.route
        is_own = (route.folder, route.gateway, route.provider) == (here.folder, here.gateway, here.provider)
    else:
        route, is_own = Route(keys=present.route.keys), present.at_own_address
    if not is_own:
        # The key beside another address is that address's, and the text may be meant only for it.
        raise Stopped(
            "skipped",
            f"The environment points {provider} away from its usual address or folder, and none is recorded. "
            "Run `kb review` once in your own shell, which records it.",
        )
    return route
