"""What must not be pushed: candidates, secrets, and what was removed as sensitive. Part of `outbound`."""

from collections.abc import Iterable, Iterator, Sequence

from kb.base.errors import Conflict
from kb.base.git import git
from kb.base.secrets import find_secrets, redact
from kb.base.secrets.file_text import text_in
from kb.store.git import history
from kb.store.repository import Repository

SENSITIVE_REMOVAL = "Remove a sensitive note"
"""The subject of that commit, by which any clone knows it."""
_SENSITIVE = "sensitive_blobs"
_RECORD_FOLDERS = ("pending", "possible", "accepted", "rejected")


def require_fit_to_push(repository: Repository, tip: str, there: str | None) -> None:
    """Looks at all that `tip` has and the remote's `there` lacks, since plain Git can commit anything."""
    root, span = repository.root, [tip, *([f"^{there}"] if there else [])]
    if merged := git(root, "rev-list", "-1", "--full-history", *span, "--", *_RECORD_FOLDERS):
        raise Conflict(
            f"Commit {merged[:7]} on {repository.main} holds candidate records, with quotes from your conversations. "
            "Nothing was pushed. The candidates branch was probably merged by accident: undo that with `git reset`."
        )
    # With -m, because a merge can add what neither parent has.
    commits = list(history.commits(root, "--topo-order", "-m", *span, "--"))
    new = history.objects_in(repository.root, *span)
    rebase = f"`git -C {root} rebase -i {there[:12] if there else '--root'}`"
    private = (_removed_as_sensitive(commits) | set(repository.state.get(_SENSITIVE, []))) & new
    if holders := _commits_with(
        commits, private and private - history.objects_in(repository.root, f"{tip}^{{tree}}")
    ):
        raise Conflict(
            f"A note that you removed as sensitive is still in unpushed history ({holders}). Nothing was pushed. "
            f"Drop what adds and removes it with {rebase}, then run `kb sync` again."
        )
    for commit in commits:
        for where, text in _texts_of(repository, commit, new):
            if found := find_secrets(text):
                line = text.count("\n", 0, found[0].start) + 1
                raise Conflict(
                    f"In commit {commit.id[:7]}, {redact(where)}:{line}: this looks like a secret ({found[0].kind}). "
                    f"Nothing was pushed. Take it out of that commit with {rebase}, or, if it is no secret, "
                    "push once with plain Git."
                )


def require_fit_to_pull(repository: Repository, mine: str, theirs: str, remote: str) -> None:
    """After the person has rewritten main, a merge would bring back the note and then push it."""
    if sensitive := set(repository.state.get(_SENSITIVE, [])):
        back = sensitive & history.objects_in(repository.root, theirs, f"^{mine}")
        if back and back - history.objects_in(repository.root, mine):
            raise Conflict(
                f"{remote} still has a note that you removed as sensitive, and pulling would bring it back. "
                f"Nothing was changed. Replace its history with `git -C {repository.root} push --force-with-lease "
                f"{remote} {repository.main}`, once you have any commits of others that you want to keep."
            )


def remember_sensitive(repository: Repository, saying: Iterable[str]) -> None:
    """Keep the ids of past files that say a purged text, and of every version of a note removed as sensitive.

    They outlast a rewrite of main.
    """
    tip = repository.main_tip()
    past = history.objects_in(repository.root, tip) - history.objects_in(repository.root, f"{tip}^{{tree}}")
    commits = list(history.commits(repository.root, "--topo-order", "--no-merges", tip, "--"))
    files = {blob for commit in commits for file in commit.files for blob in (file.before, file.after)}
    known = _removed_as_sensitive(commits) | (past & files).intersection(saying)
    repository.state.put(_SENSITIVE, sorted(known.union(repository.state.get(_SENSITIVE, []))))


def _removed_as_sensitive(newest_first: Sequence[history.Commit]) -> set[str]:
    """Each version of those files, followed back through renames to where it was added."""
    paths: set[str] = set()
    blobs: set[str] = set()
    for commit in (commit for commit in newest_first if len(commit.parents) < 2):
        for file in commit.files:
            if commit.subject == SENSITIVE_REMOVAL or file.path in paths:
                blobs |= {file.before, file.after} - {""}
                (paths.add if file.before else paths.discard)(file.path)
        paths |= {file.path for file in commit.files if not file.after and file.before in blobs}
    return blobs


def _commits_with(commits: Sequence[history.Commit], blobs: set[str]) -> str:
    found = (each.id[:7] for each in commits if any({file.before, file.after} & blobs for file in each.files))
    return ", ".join(dict.fromkeys(found))


def _texts_of(repository: Repository, commit: history.Commit, unread: set[str]) -> Iterator[tuple[str, str]]:
    yield "its message", commit.message
    yield "its author", f"{commit.author}\n{commit.committer}"
    for file in (file for file in commit.files if file.after):
        yield "a file's name", file.path
        if file.after in unread and repository.objects.has(file.after):
            unread.discard(file.after)
            yield file.path, text_in(repository.objects.read(file.after))
