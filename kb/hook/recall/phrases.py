"""How notes are written out for an agent. Whatever comes from a note is made harmless here."""

import re

from kb.base.display import printable
from kb.index.index import Indexed

OPENING = "<kb-context>\nNotes that the user has accepted. Follow them where they apply.\n"
CLOSING = "</kb-context>"
_ASK_FOR_LESSONS = (
    "When the user corrects you in a way that will hold in later sessions, call kb's MCP tool `suggest` once,\n"
    "with the lesson and their exact words. It only queues the lesson for their review, so carry on.\n"
)
INDEX_HEADING = "\n## More notes and skills, to read when they apply\n"
_LONGEST_DESCRIPTION = 200


def asking_for_lessons(context: str) -> str:
    """The opening context, which may be empty, for an agent whose runs no model reviews."""
    notes = context.removesuffix(CLOSING) or "<kb-context>"
    return f"{notes}\n{_ASK_FOR_LESSONS}{CLOSING}"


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


def in_full(name: str, note: Indexed) -> str:
    return harmless(f"\n## {name}\n{_lead(note)}{note.body}".rstrip() + "\n")


def in_part(name: str, note: Indexed, text: str) -> str:
    return harmless(f"\n## {name} (part)\n{_lead(note)}{text.strip()}\n")


def index_line(name: str, note: Indexed) -> str:
    return harmless(f"- {name}: {_described(note)}\n")


def conflict_notice(term: str, names: list[str]) -> str:
    notice = f"`{term[:80]}` has conflicting definitions, so none is given ({', '.join(names)})."
    return harmless(f"\nNotice: {notice} Ask the user which holds.\n")


def way_to_more(root: object, left_out: str = "") -> str:
    cut = f"{left_out} did not fit. " if left_out else ""
    return harmless(
        f"\n{cut}Read a note in {root} or with `kb show PATH`; find others with `kb search WORDS`.\n"
    )


def _lead(note: Indexed) -> str:
    """What the front matter says and the body does not."""
    opening = " ".join(note.body[:2000].split()).lower()
    lead = [f"Term: {note.term}\n"] if note.term and note.term.lower() not in opening else []
    if note.description.rstrip("….").lower() not in opening:
        lead.append(f"{_described(note) if note.body else note.description}\n")
    return "".join(lead)


def _described(note: Indexed) -> str:
    if len(note.description) <= _LONGEST_DESCRIPTION:
        return note.description
    return note.description[:_LONGEST_DESCRIPTION].rsplit(" ", 1)[0] + "…"
