"""Which reviewer the settings name: the built-in one, or a model."""

from kb.store.local.settings import Settings

BUILT_IN = "builtin"


def reviewer_in(settings: Settings) -> str:
    return BUILT_IN if settings.model in (None, "", "built-in") else str(settings.model)
