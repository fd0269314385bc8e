"""A note as the Markdown that an export writes."""

from collections.abc import Sequence

from markdown_it import MarkdownIt

from kb.base import globs
from kb.base.display import one_line, with_line_feeds
from kb.notes.note import Note
from kb.notes.note_text import with_keys

_MARKDOWN = MarkdownIt().disable("inline")
_MOST_REPAIRS = 5


def lesson(note: Note) -> str:
    """A list item, or a section where the note has several lines."""
    body = contained(note.body or note.description)
    where = f"In {_named(note.paths)}" if note.paths else ""
    if "\n" not in body and note.kind != "skill":
        return f"- {where}: {body}" if where else f"- {body}"
    if body.startswith("#") and note.kind != "skill" and not where:
        return body
    return f"### {_unmarked(one_line(_title(note, where)))}\n\n{body}"


def _title(note: Note, where: str) -> str:
    if note.kind == "skill":
        return f"{note.name}: {note.description} {where}"
    # A description that is only the body's first sentence would say that twice.
    is_repeated = note.body.startswith(note.description.rstrip("…"))
    return where or (note.name.replace("-", " ").capitalize() if is_repeated else note.description)


def as_released(note: Note) -> str:
    """What a block without marks holds for the note."""
    if "\n" not in note.body and note.kind != "skill":
        return _unmarked(f"- {note.body or note.description}")
    if note.body.startswith("#") and note.kind != "skill":
        return _unmarked(note.body)
    title = f"{note.name}: {note.description}" if note.kind == "skill" else note.description
    return _unmarked(f"### {title}\n\n{note.body}")


def rule(note: Note, header: str) -> str:
    """The limit is in the text too, since a client's globs may say less than kb's."""
    return f"---\n{header}---\n\nIn {_named(note.paths)}:\n\n{contained(note.body or note.description)}"


def skill(note: Note) -> str:
    """Without the keys that tell of this machine's files."""
    return with_keys("skill", note.text, {"source": "", "source_digest": "", "included_by": ""}).removeprefix(
        "\ufeff"
    )


def pointer_to_rule(note: Note, file: str) -> str:
    return f"- Before you work in {_named(note.paths)}, read `{file}`, unless you were given it."


def pointer_to_skill(note: Note, file: str) -> str:
    return f"- The skill `{note.name}` is in `{file}`. {_unmarked(one_line(note.description))}"


def client_globs(paths: Sequence[str]) -> list[str]:
    """Clients match a file's whole path, where `web` and `*.ts` would match nothing below a folder."""
    found = []
    for glob in [glob for glob in paths if not glob.startswith("!")] or ["**"]:
        stem = glob.strip("/").removeprefix("./")
        if "/" not in glob.rstrip("/") and stem != "**":
            stem = f"**/{stem}"
        names = [choice.rpartition("/")[2] for choice in globs.choices(stem)]
        if glob.endswith("/"):
            found.append(f"{stem}/**")
        elif all(name == "**" or name.startswith("*.") for name in names):
            found.append(stem)
        else:
            found += [stem, f"{stem}/**"]
    return found


def contained(text: str) -> str:
    """With nothing left open that would swallow what follows: a code fence, a comment, a `<pre>`."""
    text = _unmarked(with_line_feeds(text)).strip()
    for _ in range(_MOST_REPAIRS):
        last = _MARKDOWN.parse(f"{text}\n\nend\n")[-1]
        if last.type == "fence":
            return f"{text}\n{last.markup}"
        if last.type != "html_block" or last.map is None:
            return text
        lines = text.split("\n")
        lines[last.map[0]] = lines[last.map[0]].replace("<", "\\<", 1)
        text = "\n".join(lines)
    return text.replace("<", "&lt;")


def _named(paths: Sequence[str]) -> str:
    inside = ", ".join(f"`{glob}`" for glob in paths if not glob.startswith("!")) or "any file"
    outside = ", ".join(f"`{glob[1:]}`" for glob in paths if glob.startswith("!"))
    return _unmarked(f"{inside}, except {outside}" if outside else inside)


def _unmarked(text: str) -> str:
    return text.replace("<!-- kb:", "<!-- kb :")
