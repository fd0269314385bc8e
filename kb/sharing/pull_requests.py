"""Offers a candidate as a pull request: one branch that holds exactly its acceptance commit."""

import re
import shutil
import subprocess
from dataclasses import dataclass, replace
from urllib.parse import quote, urlsplit

from kb import gate
from kb.base import project_names
from kb.base.errors import Conflict, KbError
from kb.base.git import environment, git, try_git
from kb.base.layout import GLOBAL
from kb.base.secrets import redact
from kb.candidates import revisions
from kb.candidates.branch import Step
from kb.candidates.decisions import acceptable, change_of
from kb.candidates.queue import Queue
from kb.candidates.record import Candidate, Folder
from kb.notes.change import Approver, Change
from kb.sharing import rewrites, shared_notes
from kb.sharing.remote import Behind, Remote, error_text

_GH_SECONDS = 60


@dataclass(frozen=True)
class Submission:
    candidate: str
    branch: str
    commit: str
    opened: bool
    """Whether `gh` opened the pull request, or found it open."""
    address: str
    """Of the pull request, or of the page that opens one. Empty where the remote has no web address."""
    description: str
    notice: str = ""


def submit(queue: Queue, prefix: str, approve: Approver | None, with_evidence: bool = False) -> Submission:
    """An accepted candidate can be submitted too, for when a protected main refused it."""
    named = queue.get(prefix)
    if named.status != "accepted":
        named = acceptable(queue, named.id)
    candidate = _for_its_team(queue, named)
    branch = queue.branch_of(candidate)
    repository, remote, name = branch.repository, Remote.of(branch.repository), f"learn/{candidate.id}"
    base = rewrites.fetch(remote)
    if base is None:
        raise KbError(f"{remote.name} has no {remote.branch} yet. Nothing was pushed. Run `kb sync` first.")
    _require_same_targets(remote, base, candidate)
    change = change_of(repository, candidate)
    gate.validate(change)
    gate.ask(change, approve)
    if candidate.repository != named.repository:
        candidate = _handed_over(queue, named, candidate)

    pushed_before = (
        try_git(repository.root, "rev-parse", "-q", "--verify", f"refs/kb/{name}").stdout.decode().strip()
    )
    with repository.locked():
        commit = gate.build_commit(repository, base, change)
    if pushed_before and _contents(remote, pushed_before) == _contents(remote, commit):
        commit = pushed_before
    # Recorded first: a merge must be noticed even if kb dies right after the push.
    _record_submission(queue, candidate, name)
    try:
        said = remote.push(commit, name, base, replacing=pushed_before if pushed_before != commit else None)
    except KbError as error:
        _record_submission(queue, candidate, candidate.submitted)
        if isinstance(error, Behind):
            raise Conflict(
                f"{error} Someone has edited or closed its pull request, so go on there."
            ) from None
        raise
    git(repository.root, "update-ref", f"refs/kb/{name}", commit)

    description = redact(_description(candidate, change, with_evidence))
    address, notice = _open_with_gh(remote, name, change.summary, description)
    return Submission(
        candidate.id,
        name,
        commit,
        bool(address),
        address or _pull_request_page(remote, name, said),
        description,
        notice,
    )


def _for_its_team(queue: Queue, candidate: Candidate) -> Candidate:
    """A project's lesson from before the project was attached goes to the team too. Nothing is stored yet."""
    own, scope = queue.repository, candidate.note.scope
    if candidate.team or candidate.action == "delete" or candidate.kind == "profile" or scope == GLOBAL:
        return candidate
    place = own.projects.named(scope)
    if not (team := own.keeper_of(place.names)).is_teams:
        return candidate
    if candidate.status == "accepted":
        return shared_notes.draft(queue, place, candidate.path)
    if candidate.action == "update" or candidate.removes or candidate.note.private:
        raise Conflict(
            f"{candidate.id} is about a note of your own, which the team does not have. Nothing was pushed. "
            f"Run `kb accept {candidate.id}`, then `kb share {candidate.path}`."
        )
    return queue.judged(revisions.placed(team, candidate, scope, candidate.note.name))


def _handed_over(queue: Queue, own: Candidate, teams: Candidate) -> Candidate:
    if own.status == "accepted":
        return shared_notes.store(queue, teams, own.path)
    with queue.repository.locked(), queue.branch_of(teams).repository.locked():
        queue.undecided(own.id, own.version)
        queue.branch_of(teams).write([Step("Share", teams, "pending")])
        queue.branch_of(own).write([Step("Move", own, None)])
    return queue.get(own.id)


def _require_same_targets(remote: Remote, base: str, candidate: Candidate) -> None:
    repository = remote.repository
    for path, blob in {candidate.path: candidate.base, **candidate.removes}.items():
        there = (
            try_git(repository.root, "rev-parse", "-q", "--verify", f"{base}:{path}").stdout.decode().strip()
        )
        if there != blob:
            raise Conflict(
                f"Cannot submit {candidate.id}: {path} at {remote.name} is not what it was proposed against. "
                f"Nothing was pushed. Run `kb sync`; if it is then obsolete, `kb edit {candidate.id}` rebases it."
            )


def _contents(remote: Remote, commit: str) -> str:
    return git(remote.repository.root, "log", "-1", "--no-show-signature", "--format=%T %P %B", commit)


def _record_submission(queue: Queue, seen: Candidate, submitted: str) -> None:
    branch = queue.branch_of(seen)
    with branch.repository.locked():
        present = queue.get(seen.id) if seen.status == "accepted" else queue.undecided(seen.id, seen.version)
        if present.submitted != submitted:
            folder: Folder = "accepted" if present.status == "accepted" else "pending"
            branch.write([Step("Submit", replace(present, submitted=submitted), folder)])


def _description(candidate: Candidate, change: Change, with_evidence: bool) -> str:
    parts = ["A lesson proposed by kb. Merging accepts it; edit the file here first if it needs changes."]
    if with_evidence:
        quotes = "\n\n".join([candidate.why, *(f"{item.run}:\n{item.quote}" for item in candidate.evidence)])
        # Indented as code, so that a quote cannot mention people, close issues or pose as a trailer.
        parts += ["Evidence:", "\n".join(f"    | {line}" for line in quotes.splitlines())]
    # Some forges build a squashed commit's message from this text, and the trailer then survives.
    return "\n\n".join([*parts, f"Candidate: {dict(change.trailers)['Candidate']}"]) + "\n"


def _open_with_gh(remote: Remote, branch: str, title: str, description: str) -> tuple[str, str]:
    """The pull request's address, or else why `gh` could not open it."""
    if not shutil.which("gh"):
        return "", ""
    command = [
        "gh",
        "pr",
        "create",
        f"--head={branch}",
        f"--base={remote.branch}",
        f"--title={title}",
        "--body-file=-",
    ]
    # Left alone, gh prefers a remote called upstream. It is never pointed at a host that it may not know,
    # since it would send that host its token; there it is only told which remote to choose.
    project = project_names.from_remote(remote.url) or ""
    env = environment() | {
        "GH_REPO": project if project.startswith("github.com/") else "",
        "GH_PROMPT_DISABLED": "1",
    }
    env |= _default_remote_setting(remote.name, int(env.get("GIT_CONFIG_COUNT") or 0))
    try:
        done = subprocess.run(
            command,
            input=description.encode(),
            capture_output=True,
            cwd=remote.repository.root,
            env=env,
            timeout=_GH_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return "", f"`gh` did not answer within {_GH_SECONDS} seconds."
    address = re.search(r"https?://\S{1,500}/pull/\d+", (done.stdout + done.stderr).decode(errors="replace"))
    if address:
        return address[0], ""
    return "", f"`gh` could not open the pull request: {error_text(done)}"


def _default_remote_setting(remote: str, position: int) -> dict[str, str]:
    """The setting that `gh repo set-default` would store, for this one command."""
    return {
        "GIT_CONFIG_COUNT": str(position + 1),
        f"GIT_CONFIG_KEY_{position}": f"remote.{remote}.gh-resolved",
        f"GIT_CONFIG_VALUE_{position}": "base",
    }


def _pull_request_page(remote: Remote, branch: str, forge_said: str) -> str:
    if offered := re.search(r"^remote:\s+(https?://\S*(?:pull|merge_requests|compare)\S*)", forge_said, re.M):
        return offered[1]
    project = project_names.from_remote(remote.url)
    if project is None:
        return ""
    parts = urlsplit(remote.url)
    is_web = parts.scheme in ("http", "https")
    site = (
        f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        if is_web
        else f"https://{project.partition('/')[0]}"
    )
    home, head = f"{site}/{project.partition('/')[2]}", quote(branch, safe="")
    if "gitlab" in site:
        return f"{home}/-/merge_requests/new?merge_request%5Bsource_branch%5D={head}"
    if "bitbucket" in site:
        return f"{home}/pull-requests/new?source={head}"
    return f"{home}/compare/{quote(remote.branch)}...{branch}?expand=1"
