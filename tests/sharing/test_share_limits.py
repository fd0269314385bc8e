"""A team's note stands for one's own only if it holds as widely, and guards as much."""

import pytest

from kb import KnowledgeBase
from tests.helpers import HARBOR, commit_note, run_git


@pytest.mark.parametrize("keys", ["paths: [api/**]", "paths: [web/**]\nguards: [{command: npm install}]"])
def test_the_same_words_with_other_paths_or_a_guard_can_be_shared(knowledge, repo, tmp_path, keys):
    with KnowledgeBase.init(tmp_path / "team") as team:
        commit_note(team.path, "memories/web.md", f"---\nscope: {HARBOR}\npaths: [web/**]\n---\nUse pnpm.\n")
    run_git(tmp_path, "clone", "-q", "--bare", "team", "team.git")
    commit_note(repo, "memories/mine.md", f"---\nscope: {HARBOR}\n{keys}\n---\nUse pnpm.\n")
    knowledge.attach(str(tmp_path / "team.git"))
    assert knowledge.share("memories/mine.md").team
