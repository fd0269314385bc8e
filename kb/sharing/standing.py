"""How each repository stands with its remote, as of the last fetch. Nothing here uses the network."""

from dataclasses import dataclass

from kb.base.clock import now
from kb.base.display import counted
from kb.base.git import git, try_git
from kb.sharing import consent
from kb.sharing.remote import Remote
from kb.store.git import history
from kb.store.repository import Repository

_LAST = "last_sync"


@dataclass(frozen=True)
class Standing:
    repository: str
    remote: str
    """Its address, without any password."""
    background: bool | None
    """Whether it syncs in the background. None where the person has not said, for this address."""
    ahead: int
    behind: int
    held: int
    """Automatic acceptances among those ahead. They, and so all the rest, wait for `kb sync` by hand."""
    stuck: str
    """Why the last sync stopped short. Empty where it did not."""
    tried_at: str | None

    @property
    def summary(self) -> str:
        parts = [
            (self.stuck, "stuck"),
            (self.ahead, f"ahead by {counted(self.ahead, 'commit')}"),
            (self.behind, f"behind by {counted(self.behind, 'commit')}"),
            (self.held, f"waiting for `kb sync` with {counted(self.held, 'automatic acceptance')}"),
        ]
        state = ", ".join(text for applies, text in parts if applies) or "in step"
        how = "in the background" if self.background else "by hand"
        return f"{self.remote}: {state}; syncs {how}" + (f" ({self.tried_at})" if self.tried_at else "")

    @property
    def needs_a_hand(self) -> bool:
        return bool(self.stuck or self.held or ((self.ahead or self.behind) and not self.background))


def standings(repository: Repository) -> list[Standing]:
    return [_standing(remote) for remote in consent.remotes_of(repository)]


def record_outcome(remote: Remote, problem: str) -> None:
    remote.repository.state.put(_LAST, {"remote": remote.address, "at": now(), "problem": problem})


def count_commits(repository: Repository, without: str | None, tip: str) -> int:
    return int(git(repository.root, "rev-list", "--count", tip, *([f"^{without}"] if without else [])))


def count_automatic(repository: Repository, without: str | None, tip: str) -> int:
    """The acceptances that no person has seen."""
    span = [
        "--fixed-strings",
        "--grep=Accepted: automatically",
        tip,
        *([f"^{without}"] if without else []),
        "--",
    ]
    return sum(
        bool(each.trailer("Accepted")) for each in history.commits(repository.root, *span, files=False)
    )


def _standing(remote: Remote) -> Standing:
    repository, allowed = remote.repository, consent.answer_for(remote)
    mine = repository.main_tip()
    theirs = try_git(repository.root, "rev-parse", "-q", "--verify", remote.tracking).stdout.decode().strip()
    ahead = count_commits(repository, theirs, mine)
    last = repository.state.get(_LAST, {})
    if last.get("remote") != remote.address:
        last = {}
    return Standing(
        repository=str(repository.root),
        remote=remote.address,
        background=allowed,
        ahead=ahead,
        behind=count_commits(repository, mine, theirs) if theirs else 0,
        held=count_automatic(repository, theirs, mine) if ahead and allowed else 0,
        stuck=last.get("problem", ""),
        tried_at=last.get("at"),
    )
