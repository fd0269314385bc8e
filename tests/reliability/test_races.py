"""Twenty processes ingest, review, accept and reject beside a person's commits and `git gc`."""

import multiprocessing
import subprocess
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from threading import Event

import pytest

from kb import Conflict, KnowledgeBase
from tests.helpers import HARBOR, commit_note, run_git, write, write_runs
from tests.hook.client import eventually, fire, worker_held_back
from tests.reliability.form import LONG, chance, scaled
from tests.reliability.lessons import lesson
from tests.reliability.scenes import LESSON, OLD_NOTE
from tests.reliability.victim import RUNNING, Victim, kill_at

PROCESSES, ROUNDS = 20, scaled(1, 12)


def opened():
    return KnowledgeBase(approve=lambda _: True, project=HARBOR)


def work(number, home):
    """Each log is read by two processes, and each process may pick any waiting candidate."""
    rng, done = chance("worker", number), []
    for first in range(0, ROUNDS * PROCESSES, PROCESSES):
        with opened() as knowledge:
            logs = (home / f"logs/{first + each % PROCESSES}.jsonl" for each in (number, number + 1))
            done += [("added", "")] * knowledge.ingest(*logs).added
        with opened() as knowledge:
            done += [("proposed", id) for id in knowledge.review().candidates]
        for _ in range(2):
            with opened() as knowledge:
                if waiting := knowledge.candidates():
                    done.append(decide(knowledge, rng.choice(waiting[:4]).id, rng))
    return done


def decide(knowledge, id, rng):
    try:
        if rng.random() < 0.7:
            return "accepted", knowledge.accept(id).id
        knowledge.reject(id, "incorrect")
    except Conflict:
        return "refused", id
    return "rejected", id


def commit_by_hand(repo, stop):
    """As a person does, it tries again where Git says that it is busy.

    Gives the notes that Git committed, and what `git status` must say of one that it did not.
    """
    rng, made, left = chance("person"), [], ""

    def succeeds(*arguments):
        return subprocess.run(["git", "-C", repo, *arguments], capture_output=True).returncode == 0

    while not stop.wait(0.1):
        path = f"memories/by-hand/{len(made)}.md"
        write(repo / path, f"Note {len(made)}.\n")
        options = rng.choice([[], ["--no-verify"], ["-a", "--no-verify"], ["--no-verify", "--", path]])
        if not succeeds("add", path):
            left = left or f"?? {path}"
        elif succeeds("commit", "-m", f"Write {path}", *options):
            made.append(path)
            left = ""
        else:
            left = f"A  {path}"
    return made, left


def collect_garbage(repo, stop):
    completed = 0
    while not stop.wait(0.5):
        completed += subprocess.run(["git", "-C", repo, "gc", "-q"], capture_output=True).returncode == 0
    return completed


def test_nothing_is_lost_or_doubled(home, repo, git, count):
    lessons = [lesson(number) for number in range(PROCESSES * ROUNDS)]
    for number, text in enumerate(lessons):
        write_runs(home / f"logs/{number}.jsonl", {"id": f"r{number}", "request": text})
    stop = Event()
    with (
        ProcessPoolExecutor(PROCESSES, multiprocessing.get_context("fork")) as pool,
        ThreadPoolExecutor() as beside,
    ):
        workers = [pool.submit(work, number, home) for number in range(PROCESSES)]
        person, collector = (beside.submit(loop, repo, stop) for loop in (commit_by_hand, collect_garbage))
        try:
            done = [event for worker in workers for event in worker.result()]
        finally:
            stop.set()

    def ids(outcome):
        return sorted(id for each, id in done if each == outcome)

    with opened() as knowledge:
        while knowledge.status().unreviewed_runs:
            done += [("proposed", id) for id in knowledge.review().candidates]
        assert len(ids("added")) == len(knowledge.runs()) == len(lessons)
        records = knowledge.candidates("all")
        assert sorted(each.note.body for each in records) == sorted(lessons)
        assert sorted(each.id for each in records) == ids("proposed")
        for outcome in ("accepted", "rejected"):
            assert sorted(each.id for each in records if each.status == outcome) == ids(outcome)
        assert sorted(git("log", "--format=%(trailers:key=Candidate,valueonly)").split()) == ids("accepted")

        accepted = [each for each in records if each.status == "accepted"]
        undone = git("log", "--format=%h", "--grep=^Restores: ").split()
        assert knowledge.status().problems == []
    made, left = person.result()
    assert git("status", "--porcelain", "-uall") == left
    assert git("ls-tree", "-r", "--name-only", "main", "memories/by-hand").split() == sorted(made)
    assert all(git("show", f"main:{each.path}") == each.content.rstrip("\n") for each in accepted)
    by_hand = git("log", "--reverse", "--format=%s", "--grep=^Write memories/by-hand/").splitlines()
    assert by_hand == [f"Write {path}" for path in made]
    git("fsck", "--strict")

    # On a fast machine the quick form can end before Git gets a turn.
    assert accepted and (not LONG or (made and collector.result())), "nothing raced"
    for outcome in ("proposed", "accepted", "rejected", "refused"):
        count(f"in a race: candidates {outcome}", len(ids(outcome)))
    count("in a race: commits by the person", len(made))
    count("in a race: runs of git gc", collector.result())
    count("in a race: acceptances undone and restored", len(undone))


def test_of_answers_typed_in_several_sessions_at_once_one_decides(kb, knowledge, propose, repo, project, git):
    kb("connect", "codex", "--yes")
    shown, answers = propose(LESSON), dict(enumerate(["kb yes", "kb no", "kb everywhere", "kb yes"]))

    def send(session, event, **fields):
        return fire("codex", event, project, session_id=f"s{session}", **fields)

    with worker_held_back(repo), ThreadPoolExecutor(len(answers)) as pool:
        assert all(LESSON in send(session, "Stop")["systemMessage"] for session in answers)
        replies = list(pool.map(lambda each: send(each, "UserPromptSubmit", prompt=answers[each]), answers))
    assert all(reply["decision"] == "block" for reply in replies)
    eventually(lambda: not knowledge.candidates())  # On a busy machine, a hook stops waiting for its answer.
    outcomes = [reply["reason"].split()[1].rstrip(".") for reply in replies]
    status = knowledge.candidate(shown.id).status
    assert [each for each in outcomes if each in ("Accepted", "Rejected")] in ([status.title()], [])
    accepted = git("log", "--format=%(trailers:key=Candidate,valueonly)").split()
    assert accepted == ([shown.id] if status == "accepted" else [])
    assert git("status", "--porcelain") == ""


@pytest.fixture(params=["create", "update", "delete"])
def candidate(request, repo, propose):
    commit_note(repo, OLD_NOTE, "---\norigin: learned\n---\nWe deploy on Tuesdays.\n")
    if request.param == "create":
        return propose(LESSON)
    text = "We deploy on Tuesdays, and never after four."
    return propose(text, action=request.param, path=OLD_NOTE)


def assert_restored(kb, git, accepted_tree):
    assert git("rev-parse", "main^{tree}") != accepted_tree
    assert "undid" not in kb("status").output
    assert git("rev-parse", "main^{tree}") == accepted_tree and git("status", "--porcelain") == ""


def test_a_commit_of_the_index_as_it_was_before_is_mended(kb, git, repo, candidate):
    """What `git commit` does when it read the index just before kb replaced it."""
    before = (repo / ".git/index").read_bytes()
    kb("accept", candidate.id, "--yes")
    accepted_tree = git("rev-parse", "main^{tree}")
    write(repo / ".git/index", before)
    git("-c", "core.hooksPath=/dev/null", "commit", "-qm", "Unrelated work")
    assert_restored(kb, git, accepted_tree)


@pytest.mark.parametrize("scene", ["accept"], indirect=True)
def test_so_is_a_commit_made_after_deleting_the_lock_that_a_crash_left(kb, scene):
    swap = scene.steps().index(f"{RUNNING} update-ref")
    scene.reset()
    Victim(*scene.command, fault=kill_at(swap)).wait()
    (scene.repo / ".git/index.lock").unlink()
    run_git(scene.repo, "-c", "core.hooksPath=/dev/null", "commit", "-qm", "Unrelated work")
    kb("status")
    assert run_git(scene.repo, "grep", "-F", LESSON, "main")


@pytest.mark.parametrize("candidate", ["create"], indirect=True)
def test_a_note_that_the_person_removed_on_purpose_is_no_problem(knowledge, git, repo, candidate):
    knowledge.accept(candidate.id)
    git("rm", "-q", candidate.path)
    git("commit", "-qm", "Drop it")
    write(repo / candidate.path, "Something else.\n")
    assert knowledge.status().problems == []


@pytest.mark.parametrize("candidate", ["create"], indirect=True)
def test_a_note_that_the_person_takes_out_of_git_later_is_only_named(knowledge, git, repo, candidate):
    knowledge.accept(candidate.id)
    commit_note(repo, "memories/other.md", "Something else.\n")
    git("rm", "-q", "--cached", candidate.path)
    git("commit", "-qm", "Keep it to myself")
    assert f"undid the acceptance of {candidate.id}" in knowledge.status().problems[0]
    assert git("log", "-1", "--format=%s") == "Keep it to myself"
