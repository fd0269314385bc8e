"""Whose runs the `model` setting covers. Hooks ask this, so it needs only the standard library."""

from pathlib import Path

from kb.store.settings_file import stored_settings


def model_reviews(state_dir: Path, client: str) -> bool:
    """Whether a model reviews the runs of `claude`, `codex`, `gemini` or `opencode`."""
    model = stored_settings(state_dir).get("model")
    if model == "own":
        return client in ("claude", "codex")
    return model not in (None, "", "built-in")
