from concurrent.futures import ThreadPoolExecutor

import pytest

from kb.store.local import usage
from tests.helpers import HARBOR, all_local_state

pytestmark = pytest.mark.usefixtures("only_system_tools")


def give(knowledge, paths, session):
    usage.record_given(knowledge.repository.home.state_dir, paths, session, HARBOR)


def pairs(knowledge):
    return [(row.path, row.session) for row in usage.given(knowledge.repository.state)]


def test_a_note_counts_once_in_a_session(knowledge):
    give(knowledge, ["profile/a.md", "profile/b.md"], "one")
    assert len(pairs(knowledge)) == 2
    give(knowledge, ["profile/a.md"], "one")
    give(knowledge, ["profile/a.md"], "two")
    assert pairs(knowledge) == [("profile/a.md", "one"), ("profile/b.md", "one"), ("profile/a.md", "two")]


def test_nothing_is_lost_while_the_file_is_folded(knowledge):
    with ThreadPoolExecutor(4) as pool:
        writes = [pool.submit(give, knowledge, ["profile/a.md"], str(number)) for number in range(1000)]
        while not writes[-1].done():
            usage.fold(knowledge.repository.state)
    assert len(pairs(knowledge)) == 1000


def test_a_line_cut_short_costs_only_itself(knowledge, repo):
    (repo / ".git/kb/given.jsonl").write_text('[["profile/cu')
    give(knowledge, ["profile/a.md"], "one")
    assert pairs(knowledge) == [("profile/a.md", "one")]


def test_a_forgotten_path_is_nowhere_in_the_state(knowledge, repo):
    give(knowledge, ["memories/the-merger-date.md", "profile/a.md"], "one")
    usage.forget_path(knowledge.repository.state, "memories/the-merger-date.md")
    knowledge.repository.state.shred_deleted()
    assert b"merger" not in all_local_state(repo)
    assert pairs(knowledge) == [("profile/a.md", "one")]


def test_pruning_keeps_the_newest_rows_and_the_last_of_each_note(knowledge):
    give(knowledge, ["profile/rare.md"], "0")
    for session in "12345":
        give(knowledge, ["profile/a.md"], session)
    usage.prune(knowledge.repository.state, most=2)
    assert pairs(knowledge) == [("profile/rare.md", "0"), ("profile/a.md", "4"), ("profile/a.md", "5")]
