"""When a rule applies, as each tool writes it: always, for some files, or only when it is called."""

from pathlib import Path

from kb.base.errors import Invalid
from kb.clients.instruction_files import globs_under
from kb.notes.front_matter import Document
from kb.notes.key_readers import checked_glob
from kb.sharing.importing.search import holds_rules

_GLOB_KEYS = ("paths", "globs", "applyto")


def globs_of(document: Document, text: str, folder: str) -> tuple[str, ...]:
    """From the project's root. `folder` is the one that the file's rules are for."""
    written: list[str] = []
    for key in () if _always_applies(document) else _GLOB_KEYS:
        if entry := document.entries.get(key):
            value = text[entry.start : entry.end].partition(":")[2].replace("\r\n", "\n").replace("\r", "\n")
            written += globs_under(key, f"---\n{key}:{value}\n---")
    try:
        globs = [checked_glob(glob) for glob in dict.fromkeys(written)]
    except ValueError as error:
        raise Invalid(f"its limit cannot be kept: {error}. Mend the glob") from None
    if not folder:
        return tuple(globs)
    whole = [f"{folder}/**"] if not globs or globs[0].startswith("!") else []
    return (*whole, *(_below(folder, glob) for glob in globs))


def waits_to_be_called(file: Path, document: Document) -> bool:
    """Cursor and Copilot load a rule with no globs only when the person names it or its description fits."""
    has_globs = any(
        document.entries[key].written.strip(" \n[]\"'") not in ("", "null", "~")
        for key in _GLOB_KEYS
        if key in document.entries
    )
    if has_globs or _always_applies(document):
        return False
    if file.name.endswith(".mdc"):
        return bool(document.entries) or holds_rules(file.parent)
    return file.name.endswith(".instructions.md") or "alwaysapply" in document.entries


def _always_applies(document: Document) -> bool:
    entry = document.entries.get("alwaysapply")
    return entry is not None and str(entry.value).lower() in ("true", "yes")


def _below(folder: str, glob: str) -> str:
    if glob.startswith("!"):
        return f"!{_below(folder, glob[1:])}"
    if glob.startswith(f"{folder}/"):
        return glob
    if "/" not in glob.rstrip("/"):
        return f"{folder}/**/{glob}"
    return f"{folder}/{glob.removeprefix('./').lstrip('/')}"
