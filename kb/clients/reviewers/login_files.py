"""Reads the files in which a client says where it sends text."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from kb.base.model_failure import Stopped, cited

Environment = Mapping[str, str]


def folder_in(environment: Environment, variable: str, usual: str) -> Path:
    return Path(environment.get(variable) or Path(environment.get("HOME") or "~", usual)).expanduser()


def table_at(settings: dict[str, Any], key: str) -> dict[str, Any]:
    return table if isinstance(table := settings.get(key), dict) else {}


def read_table(path: Path, parse: Callable[[str], object], *, strict: bool = True) -> dict[str, Any]:
    """Without `strict`, a file that cannot be read counts as empty."""
    try:
        found = parse(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, RecursionError) as error:
        if not strict:
            return {}
        message = f"Cannot tell from {path} where text would go ({cited(error)}). Mend that file."
        raise Stopped("not_configured", message) from None
    return found if isinstance(found, dict) else {}
