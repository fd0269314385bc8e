"""Three-way merges that never touch the work tree, so no agent can read a conflict marker."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from kb.base.git import git, git_list, try_git
from kb.store.git import history
from kb.store.git.commits import DURABLE
from kb.store.projects.lineage import NAMES_FILE
from kb.store.repository import Repository

Side = Literal["mine", "theirs"]


class Merged(NamedTuple):
    content: bytes
    is_clean: bool


def merge_text(base: bytes, sides: dict[str, bytes], prefer: Side | None = None) -> Merged:
    """`sides` has two entries, mine first; their keys label the markers of a conflict."""
    mine, theirs = sides
    favour = {"mine": ["--ours"], "theirs": ["--theirs"], None: []}[prefer]
    with tempfile.TemporaryDirectory() as folder:
        for name, content in {"base": base, **sides}.items():
            # Line endings, and a missing last one, would otherwise conflict and garble the markers.
            text = content.replace(b"\r\n", b"\n")
            if text and not text.endswith(b"\n"):
                text += b"\n"
            Path(folder, name).write_bytes(text)
        done = try_git(Path(folder), "merge-file", "-p", *favour, mine, "base", theirs)
    return Merged(
        done.stdout.replace(b"\n", b"\r\n") if b"\r\n" in sides[mine] else done.stdout, not done.returncode
    )


def merge_trees(
    repository: Repository,
    mine: str,
    theirs: str,
    is_valid: Callable[[str, bytes], bool],
    prefer: Side | None,
) -> tuple[str, list[str]]:
    """The merged tree of two commits, or "" and the paths that conflict. Hold the lock."""
    root, objects = repository.root, repository.objects
    base = try_git(root, "merge-base", mine, theirs).stdout.decode().strip() or objects.write_tree(None, {})
    (base, mine, theirs), conflicts = _with_moves_shared(repository, base, mine, theirs, prefer)
    with tempfile.TemporaryDirectory() as folder:
        aside = {"GIT_INDEX_FILE": f"{folder}/index"}
        git(root, "read-tree", "-i", "-m", "--aggressive", base, mine, theirs, env=aside)
        stages: dict[str, dict[str, tuple[str, str]]] = {}
        for entry in git_list(root, "ls-files", "--unmerged", "-z", env=aside):
            about, _, path = entry.partition("\t")
            mode, blob, stage = about.split()
            stages.setdefault(path, {})[stage] = (mode, blob)

        resolved = ""
        for path, held in stages.items():
            chosen = held.get("2" if prefer == "mine" else "3", ("0", "0" * 40)) if prefer else None
            if {"2", "3"} <= held.keys() and all(mode.startswith("100") for mode, _ in held.values()):
                texts = {stage: objects.read(blob) for stage, (_, blob) in held.items()}
                if path == NAMES_FILE:
                    merged = _merged_lines(texts.get("1", b""), texts["2"], texts["3"])
                else:
                    merged = merge_text(
                        texts.get("1", b""), {"mine": texts["2"], "theirs": texts["3"]}, prefer
                    )
                # A merge that Git finds clean can still give a key twice.
                if merged.is_clean and is_valid(path, merged.content):
                    chosen = (max(held["2"][0], held["3"][0]), objects.write_blob(merged.content))
            if chosen is None:
                conflicts.append(path)
            else:
                resolved += f"0 {'0' * 40}\t{path}\0{chosen[0]} {chosen[1]}\t{path}\0"
        if conflicts:
            return "", conflicts
        git(
            root,
            "update-index",
            "-z",
            "--index-info",
            stdin=resolved.encode(errors="surrogateescape"),
            env=aside,
        )
        return git(root, "write-tree", env=aside | DURABLE), []


def _merged_lines(base: bytes, mine: bytes, theirs: bytes) -> Merged:
    """For a list whose order means nothing: a line stays unless one side removed it."""
    removed = set(base.splitlines()) - (set(mine.splitlines()) & set(theirs.splitlines()))
    lines = dict.fromkeys([*mine.splitlines(), *theirs.splitlines()])
    return Merged(b"".join(line + b"\n" for line in lines if line not in removed), True)


def _with_moves_shared(
    repository: Repository, base: str, mine: str, theirs: str, prefer: Side | None
) -> tuple[list[str], list[str]]:
    """The three trees with each side's renames made in all, so that an edit or a removal follows its file.

    Also the files that the two sides gave different names.
    """
    root, objects = repository.root, repository.objects
    my_moves, their_moves = history.moves(root, base, mine), history.moves(root, base, theirs)
    if not (my_moves or their_moves):
        return [base, mine, theirs], []
    moves = their_moves | my_moves if prefer == "mine" else my_moves | their_moves
    disputed = [old for old, new in my_moves.items() if their_moves.get(old, new) != new]
    sides = [
        (objects.files_at(each), own) for each, own in ((base, {}), (mine, my_moves), (theirs, their_moves))
    ]
    # Where the other side has put a file of its own at the new path, the two are merged as they stand.
    moves = {
        old: new
        for old, new in moves.items()
        if all(new not in held or own.get(old) == new for held, own in sides)
    }
    trees = []
    for commit, (held, own) in zip((base, mine, theirs), sides, strict=True):
        changes: dict[str, tuple[int, str] | None] = {}
        for old, new in moves.items():
            if (now := own.get(old, old)) in held and now != new:
                changes |= {now: None, new: held[now]}
        trees.append(objects.write_tree(objects.tree_of(commit), changes) if changes else commit)
    return trees, [] if prefer else disputed
