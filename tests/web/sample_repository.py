"""An invented repository with something on every page, for browser tests and screenshots."""

from tests.helpers import HARBOR, commit_note, concluded, proposed

DEPLOYS = f"memories/{HARBOR}/deploys.md"
_DEPLOYS_BEFORE = f"""---
description: Deploy with make release
scope: {HARBOR}
origin: learned
---
Deploy from `main` with `make release`.
Deploys freeze on Fridays after 15:00.
Announce each one in the ops channel. See [[rollbacks]].
"""
_ROLLBACKS = """---
description: Roll back a bad release
keywords: [rollback, revert, incident]
---
## Steps

1. Find the last good tag with `git tag --sort=-creatordate`.
2. Run `make release TAG=<tag>`, as in [[deploys]].
3. Check [the status page](https://status.example.com).
"""


def fill(knowledge):
    """Returns the candidate that updates DEPLOYS, which is first in the queue."""
    commit_note(knowledge.path, DEPLOYS, _DEPLOYS_BEFORE)
    commit_note(knowledge.path, f"memories/{HARBOR}/rollbacks.md", _ROLLBACKS)
    for number, text in enumerate(
        ["Amounts are stored in cents, never as floats.", "Every migration needs a down step."]
    ):
        knowledge.accept(proposed(knowledge, text, run=f"9b1e04c{number}").id)
    knowledge.reject(proposed(knowledge, "Always skip the linter on feature branches.").id, "incorrect")
    for text, details in {
        "Run `npm test` inside `web/`. The repository root has no package.json.": {},
        "Write commit messages in the imperative mood.": {"kind": "profile", "everywhere": True},
        "An active berth is one with a booking in the last 30 days.": {
            "kind": "semantic",
            "term": "active berth",
        },
        "Use pnpm to install packages, never npm.": {},
    }.items():
        proposed(knowledge, text, **details)

    requests = {
        "7c41d9e2": "Stop, don't ship that yet. Deploys freeze on Thursdays after 12:00 now, so that support has "
        "a day to catch problems. Leave it for Monday.",
        "e08a55b1": "Tag the release but hold it. Remember, deploys freeze on Thursdays after 12:00.",
    }
    runs = [
        knowledge.record({"id": id, "request": request, "project": HARBOR, "agent": agent})
        for (id, request), agent in zip(requests.items(), ["claude", "codex"], strict=True)
    ]
    quotes = ["Deploys freeze on Thursdays after 12:00 now", "deploys freeze on Thursdays after 12:00"]
    update = {
        "text": _DEPLOYS_BEFORE.split("---\n")[2].replace("Fridays after 15", "Thursdays after 12"),
        "why": "You corrected the freeze in two sessions, and this note still has the old one.",
        "quotes": dict(zip(requests, quotes, strict=True)),
        "action": "update",
        "path": DEPLOYS,
        "description": "Deploys freeze on Thursdays after 12:00",
    }
    result = concluded(knowledge, runs, [update])
    assert result.candidates, result.dropped
    return knowledge.candidate(result.candidates[0])
