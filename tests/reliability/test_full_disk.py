"""A disk that fills at any step gives a message, and a change that is wholly there or wholly absent."""

import os
import re
import shutil

import pytest

from tests.reliability.form import chance, some
from tests.reliability.scenes import in_scenes
from tests.reliability.victim import RUNNING, Victim, disk_full_from


@in_scenes("accept", "answer", "learn", "purge")
def test_a_disk_that_fills_at_any_step_leaves_the_change_whole_or_absent(scene, count):
    steps, rng = scene.steps(), chance(scene.name, "disk")
    # A Git that is running already is not reached, so such a step equals the next.
    points = [number for number, step in enumerate(steps) if not step.startswith(RUNNING)]
    for number in some(points, 3, scene.name, "disk"):
        with scene.trial(f"disk full from step {number}, {steps[number]}"):
            ended = Victim(*scene.command, fault=disk_full_from(number, can_create=rng.random() < 0.5)).wait()
            assert_whole_or_absent(scene, ended, rng)
            count("full disks, simulated")


@pytest.mark.parametrize("scene", ["reject"], indirect=True)
def test_an_object_that_could_not_be_written_leaves_no_draft(scene):
    first = next(number for number, step in enumerate(scene.steps()) if re.search(r"/\w{38}\.lock", step))
    scene.reset()
    assert Victim(*scene.command, fault=disk_full_from(first, can_create=True)).wait().code == 1
    assert not list(scene.repo.glob(".git/objects/*/*.lock"))


@pytest.fixture
def ballast(tmp_path):
    if shutil.disk_usage(tmp_path).total > 64 * 2**20:
        pytest.skip("needs a --basetemp on a file system of its own, of at most 64 MB")
    return tmp_path / "ballast"


@in_scenes("accept")
def test_so_does_a_real_disk_with_any_number_of_blocks_free(ballast, scene, count):
    rng, block = chance(scene.name, "real disk"), os.statvfs(scene.repo).f_frsize
    for free in range(1000):
        with scene.trial(f"{free} blocks free"):
            ballast.write_bytes(bytes(shutil.disk_usage(scene.repo).free - free * block))
            ended = Victim(*scene.command).wait()
            ballast.unlink()
            assert_whole_or_absent(scene, ended, rng)
        count("full disks, real")
        if ended.code == 0 or "the history of" in ended.output:  # Of main, after `kb rm --sensitive`.
            break
    assert 0 < free < 999


def assert_whole_or_absent(scene, ended, rng):
    assert ended.code in (0, 1) and "Traceback" not in ended.output, ended.output
    assert ended.code == 0 or ended.output.strip()
    took_effect = scene.check(scene.next_command(rng))
    assert took_effect or ended.code == 1, "it reported a change that was not made"
