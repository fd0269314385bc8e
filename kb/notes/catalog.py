"""The file named by the `catalog` setting: one JSON object of resources and their present revisions."""

import json
from pathlib import Path

from kb.base.errors import KbError
from kb.base.files import read_whole
from kb.store.local.settings_file import stored_settings

_ADVICE = (
    'It should look like {"warehouse.orders": "7"}. Mend it, or name another with `kb config catalog FILE`.'
)


def load_catalog(state_dir: Path, strict: bool = True) -> dict[str, str] | None:
    """None where none is set. Hooks are not `strict`: to them a bad file is no catalog."""
    try:
        named = stored_settings(state_dir).get("catalog")
        return _read(state_dir.parent.parent / Path(str(named)).expanduser()) if named else None
    except KbError:
        if strict:
            raise
        return None


def _read(file: Path) -> dict[str, str]:
    def unusable(cause: str) -> KbError:
        return KbError(f"The catalog {file} cannot be used: {cause}. {_ADVICE}")

    try:
        if not file.is_file():
            raise unusable("there is no such file")
        # Numbers stay as written, so that revision 1.10 is not 1.1.
        catalog = json.loads(read_whole(file), parse_int=str, parse_float=str)
    except OSError as error:
        raise unusable(error.strerror or str(error)) from None
    except (ValueError, RecursionError) as error:
        raise unusable(f"it is not valid JSON ({error})") from None
    if not isinstance(catalog, dict):
        raise unusable("it is not one JSON object")
    for resource, revision in catalog.items():
        if not isinstance(revision, str):
            raise unusable(f"the revision of {resource[:80]!r} is not text or a number")
    return {resource.strip(): revision.strip() for resource, revision in catalog.items()}
