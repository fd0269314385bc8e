"""Which model may read which run."""

from functools import cached_property

from kb.review.models.choice import choose
from kb.review.models.model import Model
from kb.review.models.prices import price_of
from kb.runs.run import Run
from kb.store.outbound import Ignored
from kb.store.settings import Settings
from kb.store.state import State


class Readers:
    """It remembers its answers, so it serves one job."""

    def __init__(self, state: State, settings: Settings) -> None:
        self._settings, self._ignored = settings, Ignored(state)

    def model_for(self, run: Run) -> Model | None:
        """None where no model may read it. Raises Stopped if the setting names no usable model."""
        if self._ignored.covers(run.project, run.folder):
            return None
        return self._configured

    @cached_property
    def _configured(self) -> Model:
        return configured_model(self._settings)


def configured_model(settings: Settings) -> Model:
    choice = choose(settings.model)
    return Model(choice, price_of(choice, settings.input_price, settings.output_price))
