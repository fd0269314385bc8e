"""Names each place that still has a purged text."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from kb.base.git import try_git
from kb.candidates.purge.plan import PurgePlan, Texts
from kb.runs.store import RunStore
from kb.store import outbound
from kb.store.git import shredder
from kb.store.repository import Repository

_CHUNK = 8 * 1024 * 1024


def copies_left(repository: Repository, plan: PurgePlan) -> Iterator[str]:
    if not plan.texts.plain:
        return
    for each, note in plan.notes:
        yield f"the note {each.root / note.path}; `kb rm --sensitive {note.path}` purges it"
    for record in plan.spared.values():
        if record.status != "accepted":
            yield f"candidate {record.id}, which says more; `kb reject {record.id} --reason sensitive` purges it"
    for record in plan.purged.values():
        if record.submitted:
            yield f"the branch {record.submitted} at the remote of {record.repository}, and its pull request"
    for run in RunStore(repository.state).all():
        if plan.texts.occur_in(run.request):
            yield f"run {run.id}, which says more or spells it otherwise; `kb clear runs` removes all runs"
    for each in repository.with_teams():
        yield from _in_repository(each, plan.texts)
    for file in outbound.exported_files(repository):
        if _file_holds(file, plan.texts):
            yield f"{file}; `kb export` in its project rewrites kb's block"
        if plan.texts.occur_in(_history_of(file)):
            yield f"the Git history of {file}"


def _in_repository(repository: Repository, texts: Texts) -> Iterator[str]:
    objects = shredder.objects_where(repository, texts.occur_in)
    held = shredder.refs_holding(repository, objects)
    yield from (f"the history of {ref} in {repository.root}" for ref in held)
    for remote in try_git(repository.root, "remote").stdout.decode(errors="replace").split():
        if any(ref.startswith(f"{remote}/") for ref in held):
            yield f"the remote {remote} of {repository.root}, and every clone of it"
    for name in set(objects).difference(*held.values()):
        yield f"Git object {name[:12]} in {repository.root}, which a reflog, a stash or a kept pack holds"
    state_files = (file for file in repository.home.state_dir.rglob("*") if file.is_file())
    yield from (str(file) for file in state_files if _file_holds(file, texts))


def _history_of(file: Path) -> bytes:
    patches = ("--all", "--format=", "--patch", "--no-color", "--no-ext-diff", "--no-textconv")
    # An exported skill's folder goes with the skill, and its history stays.
    folder = next(each for each in file.parents if os.path.isdir(each))
    return try_git(folder, "log", *patches, "--", str(file.relative_to(folder))).stdout


def _file_holds(file: Path, texts: Texts) -> bool:
    tail = b""
    for chunk in _chunks(file):
        if texts.occur_in(tail + chunk):
            return True
        tail = chunk[-65536:]
    return False


def _chunks(file: Path) -> Iterator[bytes]:
    # In another process, because closing a database's file here would drop SQLite's locks on it.
    with subprocess.Popen(["cat", "--", file], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as reader:
        assert reader.stdout is not None
        while chunk := reader.stdout.read(_CHUNK):
            yield chunk
