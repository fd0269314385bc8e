"""How notes are written out for an agent. Whatever comes from a note is made harmless here."""

import re
from collections.abc import Iterable
from pathlib import Path
from shlex import quote

from kb.base.display import printable
from kb.base.layout import chosen_root
from kb.index.index import Indexed

OPENING = "<kb-context>\nThe user's accepted notes. Follow them where they apply.\n"
CLOSING = "</kb-context>"
_ASK_FOR_LESSONS = (
    "When a correction will hold in later sessions, pass it with the user's exact words to kb's MCP tool "
    "`suggest`, and carry on.\n"
)
INDEX_HEADING = "\nMore notes and skills, to read when they apply:\n"
_RULE = "\n---\n"
_FEWEST_WORDS, _MOST_PLACES = 4, 8
_LONGEST_DESCRIPTION = 200


def asking_for_lessons(context: str) -> str:
    """The opening context, which may be empty, for an agent whose runs no model reviews."""
    notes = context.removesuffix(CLOSING) or "<kb-context>\n"
    return f"{notes}{_ASK_FOR_LESSONS}{CLOSING}"


def size(text: str) -> int:
    return len(text.encode())


def harmless(text: str) -> str:
    """With nothing hidden from the person who accepted it, and nothing that passes for the wrapper's tags."""
    # Most text has only these characters, and the full pattern takes milliseconds to compile.
    if re.search("[^\t\n -~\xa0-\xac\xae-\xff]", text.replace("—", "").replace("’", "").replace("…", "")):
        text = printable(text)
    return (
        re.sub(r"(?i)[<＜﹤](?=[\s/／\\]*+kb\W?context)", "&lt;", text) if "context" in text.lower() else text
    )


def lesson(note: Indexed) -> str:
    """A note in full, with as little around it as sets it apart: an item of a list, or a block between rules."""
    if "\n" in note.body:
        return _block([limit(note), *_titles(note), note.body])
    return harmless(f"- {': '.join(filter(None, [limit(note), *_titles(note), note.body.strip()]))}\n")


def in_part(name: str, note: Indexed, text: str) -> str:
    return _block([f"{name} (part)", limit(note), *_titles(note), text.strip()])


def joined(texts: Iterable[str]) -> str:
    """Two blocks in a row share one rule, and the first and the last need none at their outer end."""
    parts = [_RULE]
    for text in texts:
        parts.append(text.removeprefix(_RULE) if parts[-1].endswith(_RULE) else text)
    return "".join(parts[1:]).removesuffix(_RULE)


def in_full(name: str, note: Indexed) -> str:
    """A note that the agent has asked for, under its name."""
    return harmless("\n".join(filter(None, [f"## {name}", limit(note), *_titles(note), note.body])) + "\n")


def index_line(name: str, note: Indexed) -> str:
    return harmless(f"- {': '.join(filter(None, [name, limit(note), _described(note)]))}\n")


def limit(note: Indexed) -> str:
    """Where a note with `paths` holds. It goes wherever the note does."""
    within = ", ".join(f"`{glob}`" for glob in note.paths if not glob.startswith("!"))
    outside = ", ".join(f"`{glob[1:]}`" for glob in note.paths if glob.startswith("!"))
    if within and outside:
        return f"Only in {within}, except {outside}"
    if outside:
        return f"Except in {outside}"
    return f"Only in {within}" if within else ""


def way_to_places(root: Path, paths: Iterable[str]) -> str:
    """For an agent that may come to work where other notes hold before its next prompt."""
    within = [f"`{glob[:60]}`" for glob in dict.fromkeys(paths) if not glob.startswith("!")]
    places = ", ".join(within[:_MOST_PLACES]) + (" and more" if len(within) > _MOST_PLACES else "")
    return harmless(
        f"Before you work in {places or 'a subfolder'}, get its notes with `{_kb(root)} recall PATH`.\n"
    )


def conflict_notice(term: str, names: list[str]) -> str:
    notice = f"`{term[:80]}` has conflicting definitions, so none is given ({', '.join(names)})."
    return harmless(f"Notice: {notice} Ask the user which holds.\n")


def way_to_more(root: Path, left_out: str = "") -> str:
    cut = f"{left_out} did not fit. " if left_out else ""
    return harmless(
        f"{cut}Read one with `{_kb(root)} show NAME`, or find others with `{_kb(root)} search WORDS`.\n"
    )


def _kb(root: Path) -> str:
    """The command that reaches this repository from the agent's shell."""
    return "kb" if root == chosen_root() else f"kb -C {quote(str(root))}"


def _block(parts: Iterable[str]) -> str:
    return harmless(_RULE + "\n".join(filter(None, parts)) + "\n" + _RULE)


def _titles(note: Indexed) -> list[str]:
    """What the front matter or the file's name says, and the body does not."""
    opening = " ".join(note.body[:2000].split()).lower()
    titles = [note.term] if note.term and note.term.lower() not in opening else []
    # A reviewer writes a lesson to stand alone, and its description only names it.
    stands_alone = note.origin == "learned" and note.body and "\n" not in note.body
    if not stands_alone and note.description.rstrip("….").lower() not in opening:
        titles.append(_described(note) if note.body else note.description)
    # A bare address or command means nothing without the name that it was saved under.
    is_bare = opening.isascii() and len(opening.split()) < _FEWEST_WORDS and not opening.endswith((".", "!"))
    return titles or ([note.name] if is_bare and note.name.lower() not in opening else [])


def _described(note: Indexed) -> str:
    if len(note.description) <= _LONGEST_DESCRIPTION:
        return note.description
    return note.description[:_LONGEST_DESCRIPTION].rsplit(" ", 1)[0] + "…"
