"""Replay, recording and snapshots."""

import copy
import io

import numpy as np
import pytest
from shapely import box

from crowd import Choose, Counter, Crowd, Go, Leave, Queue, Wait
from tests.crowd.floors import FAR_DOOR, HALL, TWO_ROOMS, lattice


def test_recorded_people_come_move_and_go_as_recorded():
    times = 1.7e9 + np.array([4, 0, 1, 2, 2, 3])
    positions = [(6, 5), (2, 5), (8, 1), (np.nan, np.nan), (8, 2), (9, 2)]
    people = Crowd(HALL)
    people.replay(times, [70, 70, 3, 70, 3, 3], positions)
    assert people.recorded_ids.tolist() == [70]
    people.step(2.5)
    assert people.recorded_ids.tolist() == [70, 3]
    assert people.positions == pytest.approx(np.array([(4.5, 5), (8.5, 2)]))
    assert people.velocities == pytest.approx(np.array([(1, 0), (1, 0)]))
    people.step(1)
    assert people.recorded_ids.tolist() == [70]
    people.step(1)
    assert not len(people)


def test_a_simulated_person_avoids_a_recorded_one():
    people = Crowd(HALL)
    people.replay([0, 12], 0, [(16, 5), (4, 5)])
    people.add((4, 5), goal=(16, 5), speed=1.0)
    walk = people.run(10)
    recorded, simulated = walk.positions[walk.ids == 0], walk.positions[walk.ids == 1]
    assert (recorded[:, 1] == 5).all()
    assert np.hypot(*(recorded - simulated).T).min() > 0.4


@pytest.mark.parametrize(
    ("times", "ids", "message"),
    [([0, 0], [1, 1], "two samples"), ([0], [1], "one of each"), ([0, 1], ["a", "b"], "whole")],
)
def test_a_bad_recording_is_refused(times, ids, message):
    with pytest.raises(ValueError, match=message):
        Crowd(HALL).replay(times, ids, [(1, 1), (2, 2)])


def test_pedpy_measures_the_speed_that_was_walked():
    pedpy = pytest.importorskip("pedpy")
    people = Crowd(HALL)
    people.add([(1, 3), (1, 7)], goal=box(19, 0, 20, 10), speed=[1.0, 1.5])
    trajectories = people.run(60, dt=0.05, frame_rate=16).to_pedpy()
    speeds = pedpy.compute_individual_speed(traj_data=trajectories, frame_step=5)
    assert speeds.groupby("id").speed.median().tolist() == pytest.approx([1.0, 1.5], abs=0.01)
    assert people.time < 20


def busy_crowd():
    people, desk = Crowd(TWO_ROOMS, seed=5), Counter((18, 6), (14, 6), (2, 5))
    steps = [Choose([Go(box(2, 6, 6, 9)), Queue(desk)]), Wait((1, 4)), Leave((19, 1))]
    people.set_map(TWO_ROOMS.with_obstacles([FAR_DOOR]))
    people.add(lattice(5, 0.5, 9, 4), goal=box(12, 0, 13, 3))
    people.add_arrivals(box(11, 7, 13, 9), np.arange(0, 40, 2), steps, [1, 2] * 10)
    people.replay([0, 30, 20, 40], [1, 1, 2, 2], [(1, 5), (8, 5), (1, 9), (1, 1)])
    people.set_robots([(15, 3)], [(0, 0)], 0.3)
    people.layers.weights["physical"] = 0.9
    return people


def test_a_restored_crowd_continues_bit_for_bit():
    unbroken, file = busy_crowd(), io.BytesIO()
    unbroken.run(14.05, frame_rate=20)
    np.savez(file, **unbroken.snapshot())
    file.seek(0)
    resumed, stored = Crowd(TWO_ROOMS, seed=5), np.load(file, allow_pickle=False)
    assert any(name.startswith("detour") for name in stored)
    resumed.restore(stored)
    first, second = unbroken.run(30), resumed.run(30)
    assert np.array_equal(first.ids, second.ids)
    assert np.array_equal(first.positions, second.positions)


@pytest.mark.parametrize("kind", [np.random.MT19937, np.random.Philox, np.random.SFC64])
def test_any_generator_carries_on_from_a_snapshot(kind):
    first, second = (Crowd(HALL, np.random.Generator(kind(seed))) for seed in (0, 1))
    second.restore(first.snapshot())
    first.add((5, 5))
    second.add((5, 5))
    assert first.speeds == second.speeds


def test_a_deep_copy_goes_its_own_identical_way():
    people = busy_crowd()
    people.step(3)
    twin = copy.deepcopy(people)
    assert np.array_equal(people.run(8).positions, twin.run(8).positions)


@pytest.mark.parametrize(
    ("grid", "change", "message"),
    [(HALL, {}, "another map"), (TWO_ROOMS, {"version": np.array(99)}, "Upgrade")],
)
def test_a_snapshot_that_does_not_fit_is_refused(grid, change, message):
    with pytest.raises(ValueError, match=message):
        Crowd(grid).restore(Crowd(TWO_ROOMS).snapshot() | change)
