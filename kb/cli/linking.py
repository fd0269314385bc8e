"""The knowledge base as the commands open it: an agent has a skill as soon as main does."""

from pathlib import Path
from typing import Any

from kb.api import KnowledgeBase
from kb.store.local import connections


class LinkingKnowledgeBase(KnowledgeBase):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._linked_at = self._tips()

    def link_changed_skills(self) -> list[str]:
        """Returns what kept a skill from being linked."""
        before, self._linked_at = self._linked_at, self._tips()
        if not before:
            return []  # Nothing was connected, and `kb connect` makes the first links itself.
        if before.keys() == self._linked_at.keys() and not any(
            _skills_differ(root, before[root], tip) for root, tip in self._linked_at.items()
        ):
            return []
        from kb.hook.skills import relink

        return relink(self)

    def close(self) -> None:
        try:
            for problem in self.link_changed_skills():
                from kb.cli.terminal import say

                say(problem)
        finally:
            super().close()

    def _tips(self) -> dict[Path, str | None]:
        if not (self.repository.home.state_dir / connections.FILE).exists():
            return {}
        return {each.root: each.branches.tip(each.main) for each in self.repository.with_teams()}


def _skills_differ(root: Path, old: str | None, new: str | None) -> bool:
    if not old or not new or new == old:
        return False
    from kb.base.git import try_git

    return try_git(root, "diff-tree", "--quiet", "-r", old, new, "--", "skills").returncode == 1
