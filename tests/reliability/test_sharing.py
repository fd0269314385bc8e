"""Kills, full disks and races in a sync with a team, a sync in the background, and an export."""

import pytest

from tests.reliability.form import chance, scaled, some
from tests.reliability.sharing_scenes import NAMES, SharingScene
from tests.reliability.victim import RUNNING, Victim, disk_full_from, kill_at


@pytest.fixture(params=NAMES)
def scene(request, home, tmp_path):
    return SharingScene(request.param, home, tmp_path / "saved")


def assert_finished_by_the_next(scene):
    scene.check()
    assert scene.name != "background" or "npm install" in scene.told(), "a guard arrived untold"


def test_a_kill_or_a_full_disk_leaves_each_place_whole(scene, count):
    rng = chance(scene.name)
    for number in some(range(len(scene.steps)), 2, scene.name):
        with scene.trial(f"kill at step {number}, {scene.steps[number]}"):
            count("kills at a step", scene.start(fault=kill_at(number, rng.random() < 0.5)).wait().was_killed)
            assert_finished_by_the_next(scene)
    points = [number for number, step in enumerate(scene.steps) if not step.startswith(RUNNING)]
    for number in some(points, 1, scene.name, "disk"):
        with scene.trial(f"disk full from step {number}, {scene.steps[number]}"):
            ended = scene.start(fault=disk_full_from(number, can_create=rng.random() < 0.5)).wait()
            # Nobody reads what the worker prints.
            assert scene.name == "background" or "Traceback" not in ended.output, ended.output
            assert ended.code or scene.name != "export" or scene.seen() == scene.after
            assert_finished_by_the_next(scene)
            count("full disks, simulated")


@pytest.mark.parametrize("scene", scaled(["background", "export"], NAMES), indirect=True)
def test_several_at_once_end_as_one_does(scene, count):
    for round in range(scaled(1, 10)):
        with scene.trial(f"round {round}"):
            racing = [scene.start(), Victim(*scene.command), Victim(*scene.command)]
            for ended in [each.wait() for each in racing]:
                assert ended.code == 0 or "changed meanwhile" in ended.output, ended.output
            scene.check_finished()
            count("races of syncs or exports")
