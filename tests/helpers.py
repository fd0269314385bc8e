import json
import subprocess
import sys

from kb.candidates.evidence import Evidence
from kb.review.bounds import ledger
from kb.review.proposal import Proposal
from kb.review.review import Review
from kb.store.local.connections import Connection, save_connections

HARBOR = "github.com/acme/harbor"


def timestamp(time):
    """A UTC time as logs and kb's own format spell it."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ")


def run_git(folder, *arguments, stdin=None, check=True):
    done = subprocess.run(
        ["git", "-C", folder, *map(str, arguments)], input=stdin, capture_output=True, text=True
    )
    assert not check or done.returncode == 0, done.stderr
    return done.stdout.rstrip("\n")


def run_kb(*arguments, **options):
    """The command line in a process of its own."""
    command = [sys.executable, "-m", "kb", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_runs(path, *runs):
    """A log in kb's own format. A string is a run's request."""
    rows = ({"project": HARBOR, **({"request": run} if isinstance(run, str) else run)} for run in runs)
    return write(path, "".join(json.dumps(row) + "\n" for row in rows))


def commit_note(repo, path, content):
    write(repo / path, content)
    run_git(repo, "add", "--", path)
    run_git(repo, "-c", "core.hooksPath=/dev/null", "commit", "-qm", f"Add {path}", "--", path)


def make_project(folder, remote=f"https://{HARBOR}.git", files=None):
    folder.mkdir(parents=True)
    run_git(folder, "init", "-q")
    for path, content in (files or {"README.md": f"# {folder}\n"}).items():
        write(folder / path, content)
    run_git(folder, "add", ".")
    run_git(folder, "commit", "-qm", "Start")
    if remote:
        run_git(folder, "remote", "add", "origin", remote)
    return folder


def reviewed(knowledge, text, *, said=None, quote=None, run=None, project=HARBOR, tools=(), **proposal):
    """The result of a review whose reviewer proposes `text`, from a run in which the person `said` it."""
    fields = {"request": said or text, "project": project, "agent": "atlas", "tools": list(tools)}
    fields |= {key: proposal.pop(key) for key in ("session", "headless") if key in proposal}
    stored = knowledge.record(fields | ({"id": run} if run else {}))
    lesson = {"text": text, "quotes": {stored.id: quote or said or text}, **proposal}
    return concluded(knowledge, [stored], [lesson])


def concluded(knowledge, runs, lessons, *reviewer):
    """The scripted reviewer: proposes `lessons`, each with its `quotes` by run, and gives the review's result."""
    proposals = []
    for lesson in lessons:
        fields = {"kind": "memory", "why": "You said so.", **lesson}
        evidence = tuple(Evidence(run, quote) for run, quote in fields.pop("quotes").items())
        proposals.append(Proposal(**fields, evidence=evidence))
    review = Review(knowledge.queue(), *reviewer)
    review.conclude(runs, proposals)
    return review.result


def proposed(knowledge, text, **options):
    result = reviewed(knowledge, text, **options)
    assert result.candidates, result.dropped
    return knowledge.candidate(result.candidates[0])


def spend(knowledge, model, dollars, tokens):
    """Books a request as a paid review does."""
    ledger.reserve(knowledge.repository.state, "a-review", model, dollars, tokens, None)


def connected_since(repo, **times):
    """As if each client had been connected at that time in the past."""
    connections = {client: Connection(client, time, "python", str(repo)) for client, time in times.items()}
    save_connections(repo / ".git/kb", connections)


def all_git_objects(repo):
    listing = ["git", "-C", repo, "cat-file", "--batch-all-objects", "--batch"]
    return subprocess.run(listing, capture_output=True, check=True).stdout


def all_local_state(repo):
    # Through `cat`, because closing a database's file in this process would drop SQLite's locks on it.
    files = [file for file in (repo / ".git/kb").rglob("*") if file.is_file()]
    return subprocess.run(["cat", *files], capture_output=True, check=True).stdout
