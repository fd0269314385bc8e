"""The person's own slash commands for Codex."""

from pathlib import Path

from kb.clients.codex import CLIENT
from kb.clients.readers.templates import Template, command_files, markdown_body, parse_templates

_SLOT = r"(?<!\$)\$(?:[1-9]|[A-Z][A-Z0-9_]*+)"


def codex_templates(client_folder: str) -> list[Template]:
    folders = {CLIENT.folder(), Path(client_folder or CLIENT.folder())}
    bodies = (markdown_body(file) for folder in folders for file in command_files(folder / "prompts", "*.md"))
    return [
        template._replace(fixed=list(dollars))
        for template in parse_templates(bodies, _SLOT)
        # Versions differ in whether `$$` becomes one dollar sign.
        for dollars in {tuple(template.fixed), tuple(piece.replace("$$", "$") for piece in template.fixed)}
    ]
