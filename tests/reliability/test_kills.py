"""kill -9, at every step and at random moments. Afterwards a change is wholly there or wholly absent."""

import itertools
import time

import pytest

from kb.store.git.branches import Branches
from tests.helpers import write
from tests.reliability.form import chance, scaled, some
from tests.reliability.scenes import in_scenes
from tests.reliability.victim import RUNNING, Victim, kill_at


@in_scenes("accept", "answer", "learn", "review", "reject", "purge", "sync")
def test_a_kill_at_any_step_leaves_the_change_whole_or_absent(scene, count):
    steps, rng = scene.steps(), chance(scene.name)
    # The process and its group differ only while Git is running.
    points = [
        (number, group)
        for number, step in enumerate(steps)
        for group in ((False, True) if step.startswith(RUNNING) else (rng.random() < 0.5,))
    ]
    for number, group in some(points, 4, scene.name):
        with scene.trial(f"kill at step {number}, {steps[number]}, group={group}"):
            ended = Victim(*scene.command, fault=kill_at(number, group)).wait()
            count("kills at a step", ended.was_killed)
            scene.check(scene.next_command(rng))


@in_scenes("accept-update")
def test_so_does_a_kill_at_a_random_moment(scene, count):
    rng, kills = chance(scene.name, "moment"), 0
    scene.reset()
    started = time.monotonic()
    Victim(*scene.command).wait()
    longest = time.monotonic() - started
    while kills < scaled(3, 42):
        delay, group = rng.uniform(0, longest), rng.random() < 0.5
        with scene.trial(f"kill after {delay:.3f} s, group={group}"):
            ended = Victim(*scene.command).kill_after(delay, group).wait()
            scene.check(scene.next_command(rng))
        kills += ended.was_killed
        longest = longest * 1.02 if ended.was_killed else delay
    count("kills at a random moment", kills)


@in_scenes("learn")
def test_so_does_a_second_kill_during_the_recovery(scene, count):
    steps, rng = scene.steps(), chance(scene.name, "recovery")
    recover = scene.command if scene.name == "init" else ["status"]
    # Recovery has most to do just after a branch has moved.
    swaps = [number for number, step in enumerate(steps) if step == f"{RUNNING} update-ref"]
    for first in some(swaps[:1] or [len(steps) // 2], 1):
        scene.reset()
        Victim(*scene.command, fault=kill_at(first)).wait()
        recovery = Victim(*recover).wait().steps
        for second in some(range(len(recovery)), 3, scene.name):
            with scene.trial(f"kill at step {first}, then at {second} of recovery, {recovery[second]}"):
                Victim(*scene.command, fault=kill_at(first)).wait()
                ended = Victim(*recover, fault=kill_at(second, group=rng.random() < 0.5)).wait()
                count("kills during recovery", ended.was_killed)
                scene.check(scene.next_command(rng))


_KILL_EVERYTHING = """#!/bin/sh
[ "$1" = prepared ] || exit 0
echo >> "$TALLY"
[ "$(wc -l < "$TALLY")" -eq "$NTH" ] || exit 0
kill -9 "-$VICTIM" "$PPID"
"""


@in_scenes("accept")
def test_so_does_killing_git_too_while_it_holds_the_locks_of_a_ref(scene, count, tmp_path):
    """As when a container is stopped."""
    hook = write(tmp_path / "hooks/reference-transaction", _KILL_EVERYTHING)
    hook.chmod(0o755)
    env = {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "core.hooksPath",
        "GIT_CONFIG_VALUE_0": str(hook.parent),
    }
    for nth in itertools.count(1):
        with scene.trial(f"kill in change {nth} of a ref"):
            tally = {"NTH": str(nth), "TALLY": str(tmp_path / f"tally-{nth}")}
            if not Victim(*scene.command, env=env | tally).wait().was_killed:
                break
            assert list((scene.repo / ".git").rglob("refs/**/*.lock"))
            count("kills of kb and Git, with a ref locked")
            scene.check(["status"])
    assert nth > 1 or scene.name == "ingest"


@pytest.mark.parametrize("scene", ["accept"], indirect=True)
def test_the_harness_notices_a_recovery_that_does_not_work(scene, monkeypatch):
    swap = scene.steps().index(f"{RUNNING} update-ref")
    for broken, complaint in (("finish", "a lock is left"), ("_put_in_place", "half done")):
        scene.reset()
        assert Victim(*scene.command, fault=kill_at(swap)).wait().was_killed
        with monkeypatch.context() as patch, pytest.raises(AssertionError, match=complaint):
            patch.setattr(Branches, broken, lambda *_: None)
            scene.check(["search", "deploy"])
