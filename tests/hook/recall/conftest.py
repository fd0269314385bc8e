import json

import pytest

from kb import KnowledgeBase
from kb.base.layout import locate
from kb.clients.registry import client_named
from kb.hook.replies import reply_to
from tests.helpers import HARBOR, make_project, write
from tests.hook.client import context_of


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A checkout of HARBOR, which is the working directory."""
    folder = make_project(tmp_path / "harbor", files={"package.json": '{\n  "packageManager": "pnpm"\n}\n'})
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def opened(repo, project):
    with KnowledgeBase() as knowledge:
        yield knowledge


@pytest.fixture
def note(repo):
    """Saves a note. A bare name is a memory of HARBOR."""

    def save(name, body, root=repo, **keys):
        path = f"{name}.md" if "/" in name else f"memories/{HARBOR}/{name}.md"
        header = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items())
        return write(root / path, f"---\n{header}---\n{body}\n" if keys else f"{body}\n")

    return save


@pytest.fixture
def team(opened, tmp_path):
    """A team's repository, attached to HARBOR."""
    folder = tmp_path / "team"
    KnowledgeBase.init(folder).close()
    write(opened.repository.home.state_dir / "settings.json", json.dumps({"teams": {HARBOR: str(folder)}}))
    return folder


@pytest.fixture
def hook(repo, project):
    """What a client's model gets for an event, without starting the hook's process."""

    def reply(client, event, folder=project, **fields):
        client = client_named(client)
        event = client.read_event(event, {"session_id": "s1", "cwd": str(folder), **fields})
        return context_of(client.format_reply(event, reply_to(locate(repo), client, event)[0]))

    return reply
