"""The skill that makes `/kb` a command. The hook answers it, so no model reads it, and none can invoke it."""

from pathlib import Path

NAME = "kb"
MARK = "# Made by `kb connect claude`, and removed by `kb disconnect claude`."
TEXT = f"""---
{MARK}
name: {NAME}
description: Answer kb's question about a lesson
argument-hint: yes | everywhere | yes no guard | no | later
disable-model-invocation: true
---
kb's hook takes this command before it reaches you. As you are reading this, the hook did not run, and nothing
was decided. Do not decide for the person. Tell them to run `kb status` in a terminal.
"""


def file_in(skills_folder: Path) -> Path:
    return skills_folder / NAME / "SKILL.md"


def is_installed(skills_folder: Path) -> bool:
    """False too where the person has a `/kb` of their own."""
    try:
        return MARK.encode() in file_in(skills_folder).read_bytes()
    except OSError:
        return False
