"""Opens the person's editor, and never throws away what they typed."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

from kb import Candidate, Invalid, KbError, KnowledgeBase, Overtaken
from kb.base.git import environment, try_git
from kb.cli.terminal import is_interactive, say

T = TypeVar("T")
_UNATTENDED_TRIES = 5


def edit_candidate(knowledge: KnowledgeBase, candidate: Candidate) -> Candidate | None:
    """None where the edit was cancelled or changed nothing."""
    draft, version = knowledge.draft(candidate.id).encode(), candidate.version

    def save(content: bytes) -> Candidate | None:
        nonlocal version
        if content == draft and version == candidate.version and not candidate.obsolete_because:
            return None
        try:
            return knowledge.edit_candidate(candidate.id, content, version=version)
        except Overtaken as error:
            version = error.version
            raise

    return edit_until_saved(knowledge.path, os.path.basename(candidate.path), draft, save)


def edit_until_saved(repository: Path, name: str, draft: bytes, save: Callable[[bytes], T]) -> T | None:
    """Reopens a file that `save` finds invalid or overtaken. An emptied file cancels, and gives None."""
    editor = try_git(repository, "var", "GIT_EDITOR").stdout.decode().strip()
    if not editor:
        raise KbError("No editor is set. Set EDITOR or Git's core.editor, or give the text with --file.")
    # Outside the repository and its state, because a draft may hold a secret.
    file = Path(tempfile.mkdtemp(prefix="kb-edit-")) / name
    file.write_bytes(draft)
    try:
        saved = _rounds(editor, file, save)
    except BaseException:
        if file.exists() and file.read_bytes() != draft:
            say(f"Your text is kept in {file}. Go on from it by adding `--file {file}` to `kb edit`.")
        else:
            shutil.rmtree(file.parent)
        raise
    shutil.rmtree(file.parent)
    return saved


def _rounds(editor: str, file: Path, save: Callable[[bytes], T]) -> T | None:
    refused: list[bytes] = []
    while True:
        # As Git does it: the editor setting is a shell command, and the file is only ever an argument.
        if subprocess.run(["sh", "-c", f'{editor} "$@"', editor, file], env=environment()).returncode:
            raise KbError(f"The editor `{editor}` failed. Nothing was written.")
        content = file.read_bytes()
        if not content.strip():
            say("The file was emptied, so the edit is cancelled.")
            return None
        try:
            return save(content)
        except (Invalid, Overtaken) as error:
            if isinstance(error, Overtaken):
                file.write_bytes(error.text)
                # Saving again overrides the other change, and only a person may decide that.
                if not is_interactive():
                    raise
            if not is_interactive() and (content in refused or len(refused) == _UNATTENDED_TRIES):
                raise
            say(str(error))
            if is_interactive() and not click.confirm("Open it again?", default=True, err=True):
                raise KbError("Nothing was written.") from None
            refused.append(content)
