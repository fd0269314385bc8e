"""Builds commits for main as Git would: through the repository's filters, and signed if it signs."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kb.base.display import one_line
from kb.base.errors import KbError
from kb.base.git import git
from kb.store.git import objects
from kb.store.repository import Repository

# By default Git flushes no loose object, and after a power cut main could name one that is empty.
DURABLE = {"GIT_CONFIG_PARAMETERS": "'core.fsync=loose-object'"}


class File(NamedTuple):
    content: bytes
    executable: bool = False


def identity(name: str, email: str) -> str:
    """`name <email>`, with nothing in the name that could end it early."""
    return f"{one_line(name.replace('<', '(').replace('>', ')'), 200)} <{email}>"


def message(subject: str, trailers: Sequence[tuple[str, str]] = ()) -> str:
    """Each part stays on its line, so no text can pose as a trailer."""
    block = "".join(f"\n{key}: {one_line(value)}" for key, value in trailers)
    return one_line(subject, 72) + (f"\n{block}" if block else "")


def build(
    repository: Repository,
    parent: str | None,
    files: Mapping[str, File | None],
    text: str,
    author: str | None = None,
) -> str:
    """A commit on `parent` that sets or removes `files`. No ref moves. Hold the lock."""
    store, root = repository.objects, repository.root
    listed = "\0".join(files).encode()
    attributes = git(root, "check-attr", "-z", "--stdin", "filter", stdin=listed).split("\0")
    filtered = {
        path for path, value in zip(attributes[::3], attributes[2::3], strict=False) if value != "unspecified"
    }

    def entry(path: str, file: File) -> tuple[int, str]:
        mode = objects.EXECUTABLE if file.executable else objects.REGULAR
        if path in filtered or b"\r" in file.content:
            return mode, git(
                root, "hash-object", "-w", "--stdin", f"--path={path}", stdin=file.content, env=DURABLE
            )
        return mode, store.write_blob(file.content)

    changes = {path: entry(path, file) if file else None for path, file in files.items()}
    tree = store.write_tree(store.tree_of(parent) if parent else None, changes)
    return commit_tree(repository, tree, [parent] if parent else [], text, author)


def signs(repository: Repository) -> bool:
    return repository.git_config.get("commit.gpgsign", "").lower() in ("true", "yes", "on", "1")


def commit_tree(
    repository: Repository, tree: str, parents: Sequence[str], text: str, author: str | None = None
) -> str:
    people: dict[str, str] = {}
    for role, who in (("AUTHOR", author or repository.person), ("COMMITTER", repository.person)):
        name, _, email = who.removesuffix(">").rpartition(" <")
        people |= {f"GIT_{role}_NAME": name, f"GIT_{role}_EMAIL": email}
    options = [f"-p{parent}" for parent in parents]
    if signs(repository):
        options.append("-S")
    arguments = ["commit-tree", *options, tree]
    try:
        return git(repository.root, *arguments, stdin=text.encode() + b"\n", env=people | DURABLE)
    except KbError as error:
        if not signs(repository):
            raise
        raise KbError(
            f"{str(error).rstrip('.')}. Nothing was committed. `commit.gpgsign` is on, so check that your "
            "signing key is there and unlocked, and try again."
        ) from None
