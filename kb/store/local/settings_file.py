"""Settings live only in .git/kb/settings.json, so that no push can choose a model, an address or a command.

This reads them unvalidated, for hooks and other paths that cannot wait for pydantic to load.
"""

import json
from pathlib import Path

from kb.base.errors import KbError
from kb.base.files import read_whole

FILE = "settings.json"


def stored_settings(state_dir: Path) -> dict[str, object]:
    path = state_dir / FILE
    try:
        stored = json.loads(read_whole(path).strip() or b"{}")
    except FileNotFoundError:
        return {}
    except (ValueError, RecursionError) as error:
        raise KbError(f"{path} is not valid JSON: {error}. Mend it, or delete it for the defaults.") from None
    if not isinstance(stored, dict):
        raise KbError(f"{path} must hold one JSON object. Mend it, or delete it for the defaults.")
    return {spelled(key): value for key, value in stored.items()}


def spelled(key: str) -> str:
    """A setting's name as a person may type it, in the form that kb keeps."""
    return key.strip().lower().replace("-", "_")


def attached_teams(state_dir: Path) -> dict[str, str]:
    """Each attached project, and the folder of its team's repository."""
    teams = stored_settings(state_dir).get("teams")
    return {name: str(folder) for name, folder in teams.items()} if isinstance(teams, dict) else {}
