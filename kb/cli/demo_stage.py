"""Where `kb demo` plays: an invented project, and a HOME in which the real hook finds nothing of the person's."""

import json
import os
import subprocess
from pathlib import Path
from typing import Self

from kb.base.errors import KbError
from kb.base.git import git
from kb.base.launcher import python_command
from kb.base.layout import shipped


class Stage:
    def __init__(self, home: Path, repository: str, project: str) -> None:
        self._home, self._repository = home, repository
        self._events = json.loads(shipped("templates/demo/events.json").read_bytes())
        self._checkout = home / project.rpartition("/")[2]
        self._checkout.mkdir()
        git(self._checkout, "init", "-q")
        git(self._checkout, "remote", "add", "origin", f"https://{project}.git")
        (home / ".gitconfig").write_text("[user]\nname = You\nemail = you@example.com\n")

    def __enter__(self) -> Self:
        """kb puts questions only to a connected client."""
        self._kb("connect", self._events["turn ends"]["client"], "--yes")
        return self

    def __exit__(self, *_: object) -> None:
        self._kb("disconnect", "--yes")

    def send(self, event: str) -> dict[str, str]:
        """Gives `kb hook` one of the scripted events, as a client would. Returns each text of the reply by its key."""
        client, payload = self._events[event]["client"], self._events[event]["payload"]
        printed = self._kb("hook", client, stdin=json.dumps(payload | {"cwd": str(self._checkout)}))
        reply = json.loads(printed or "{}")
        return {**reply, **reply.get("hookSpecificOutput", {})}

    def _kb(self, *arguments: str, stdin: str = "") -> bytes:
        done = subprocess.run(
            python_command("kb", "-C", self._repository, *arguments),
            input=stdin.encode(),
            env={"HOME": str(self._home), "PATH": os.environ.get("PATH", os.defpath)},
            cwd=self._checkout,
            capture_output=True,
            check=False,
        )
        if done.returncode:
            raise KbError(
                f"The demo's `kb {arguments[0]}` failed: {done.stderr.decode(errors='replace').strip()}"
            )
        return done.stdout
