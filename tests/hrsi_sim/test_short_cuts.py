"""Whatever saves time in a step gives the results of the plain way."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from crowd import Crowd, GridMap
from crowd.layers import navigation
from hrsi_sim import Scenario
from hrsi_sim.bodies.route import LEFT, RIGHT, SHOULDER, Route
from hrsi_sim.randomness import choose, stream
from hrsi_sim.scenarios.site import Terrain
from hrsi_sim.sensors import laser
from hrsi_sim.world import stride, world
from hrsi_sim.world.collisions import Collisions
from hrsi_sim.world.world import World, step_together
from tracking.clusters import FEATURES
from tracking.scorers import SPLITS, BoostedTrees, sum_leaves

BUSY = Scenario.load("corridor").changed({"people.count": 40, "people.stay": 0})
NOTICING = BUSY.changed({"people.reaction_time": (0.3, 0.8), "robot.driving.swerve_chance": 1})
CAR = BUSY.changed({"robot.body.drive": "car", "step": 0.05})


def course(place, steps=600):
    """All that moved, and all that the laser read."""
    rows = []
    for _ in range(steps):
        (moment,), fleet = place.step(), place.fleet
        parts = moment.robot, moment.positions, moment.velocities, fleet.legs
        rows.append(np.concatenate([*map(np.ravel, parts), fleet.rovers[0].scan.ranges]))
    return np.array(rows)


@pytest.mark.parametrize("scenario", [BUSY, NOTICING, CAR])
def test_one_compiled_call_moves_a_world_as_its_stages_do(scenario, monkeypatch):
    endings = []

    def noted(*arguments):
        endings.append(result := stride.stride(*arguments))
        return result

    monkeypatch.setattr(world, "stride", noted)
    at_once = course(World(scenario, 1))
    kinds = {(has_moved, bodies is not None) for has_moved, bodies in endings}
    assert kinds == {
        (True, True),
        (True, False),
        (False, False),
    }  # to the end, part way, not at all
    monkeypatch.setattr(world, "stride", lambda *_: (False, None))
    monkeypatch.setattr(Collisions, "_are_clear", lambda *_: False)
    stepwise = World(scenario, 1)
    stepwise.crowd.layers["navigation"] = lambda *arguments: navigation(*arguments)
    assert np.array_equal(at_once, course(stepwise))


def test_one_compiled_call_reads_a_laser_as_its_stages_do(monkeypatch):
    at_once = course(World(BUSY, 1), 50)
    monkeypatch.setattr(laser, "distort", lambda _, ranges: ranges)
    stepwise = World(BUSY.changed({"robot.laser.distortion": [(0, 0), (30, 30)]}), 1)
    monkeypatch.setattr(laser._read, "call", None)
    assert np.array_equal(at_once, course(stepwise, 50))


@pytest.mark.parametrize("hundredths", [10, 5, 2])
def test_the_clock_reads_round_numbers_after_a_year(hundredths):
    step = hundredths / 100
    place = World(BUSY.changed({"step": step}), 1)
    for steps in range(round(3.2e7 / step), round(3.2e7 / step) + 100):
        place._set_clock(steps)
        assert place.time == float(f"{steps * hundredths}e-2")


@pytest.mark.parametrize("count", [3, 8, 21])
def test_trees_that_are_descended_together_give_the_sum_of_each_alone(count):
    trees = BoostedTrees.default().trees[0][:count]
    for row in np.random.default_rng(0).uniform(-1, 1, (20, FEATURES)).astype(np.float32):
        total = 0.0
        for tree in trees:
            node = 0
            while node < SPLITS:
                node = 2 * node + 1 + int(row[tree["feature"][node]] > tree["threshold"][node])
            total += float(tree["leaf"][node - SPLITS])
        assert sum_leaves(trees, row, -np.inf) == total


def test_companions_walk_alike_whether_the_layers_run_at_once_or_in_turn(room):
    at_once, in_turn = Crowd(room), Crowd(room)
    in_turn.layers["navigation"] = lambda *arguments: navigation(*arguments)
    for crowd in at_once, in_turn:
        crowd.layers["draught"] = lambda walkers, weight: np.add(
            walkers.wanted, 0.1, walkers.wanted
        )
        crowd.add([(1, 2), (1, 3), (1.5, 4)], goal=(8, 3), group=True)
        crowd.add([(8, 3)], goal=(1, 3))
        crowd.run(4.0)
    assert np.array_equal(at_once.positions, in_turn.positions)


def test_worlds_that_share_a_terrain_and_step_together_go_as_they_would_alone():
    terrain = Terrain(BUSY)
    together = [World(BUSY, seed, terrain) for seed in (1, 2, 3)]
    for _ in range(500):
        step_together(together)
    assert together[0].crowd.field((5, 1)) and together[1].crowd.field((25, 1))
    alone = World(BUSY, 3)
    course(alone, 500)  # which asks for every scan, and so has its beams cast
    assert np.array_equal(course(together[2], 50), course(alone, 50))
    assert len({id(each.fleet.rovers[0].laser.walls) for each in together}) == 1


def test_a_route_has_a_station_every_tenth_of_a_metre_and_a_smooth_heading():
    path = np.array([(0, 0), (3, 0), (3, 0), (3, 4.0)])
    route, along = Route(path, None), np.arange(71) / 10
    points = np.column_stack([along.clip(max=3), (along - 3).clip(0)])
    courses = gaussian_filter1d(np.gradient(points, axis=0), 5, axis=0, mode="nearest") @ (1, 1j)
    assert np.allclose([route.point(each) for each in along], points)
    assert np.allclose([route.heading(each) for each in along], np.angle(courses))
    assert route.locate(2.5, 3.5, near=3.0) == pytest.approx((6.5, 0.5))


def test_a_route_knows_the_room_on_either_side():
    grid = GridMap.from_polygon([(0, 0), (10, 0), (10, 2), (5, 2), (5, 6), (0, 6)])
    route = Route(np.array([(1.0, 1.0), (9.0, 1.0)]), grid)
    rooms = [route.room(LEFT, 0, 2), route.room(LEFT, 7, 2), route.room(RIGHT, 0, 8)]
    assert rooms == pytest.approx([3.0, 1 - SHOULDER, 1 - SHOULDER], abs=0.06)


@pytest.mark.parametrize("seed", [0, 7, np.int64(2**32), 2**63 - 1, 2**70])
def test_streams_and_choices_are_numpys(seed):
    ours, numpys = stream(seed, "a"), np.random.default_rng([0xE8B7BE43, seed])  # the CRC of "a"
    odds = {"x": 1.0, "y": 0.0, "z": 2.5, "w": 0.3}
    shares = np.array([*odds.values()]) / 3.8
    assert all(choose(ours, odds) == numpys.choice([*odds], p=shares) for _ in range(200))
