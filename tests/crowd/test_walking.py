"""How people walk, and the faults that users of pedestrian simulators know best."""

import numpy as np
import pytest
import shapely
from scipy.spatial.distance import pdist
from shapely import affinity, box

from crowd import Behaviour, Crowd, GridMap
from tests.crowd.floors import HALL, TWO_ROOMS, lattice, walk

every_step = pytest.mark.parametrize("dt", [0.02, 0.1])


@every_step
def test_someone_alone_walks_at_their_speed_within_human_acceleration_and_leaves(dt):
    people = Crowd(HALL)
    people.add((2, 5), goal=(18, 5), speed=1.2)
    path = walk(people, 20, dt)[0]
    speeds = np.hypot(*np.diff(path, axis=0).T) / dt
    assert np.median(speeds) == pytest.approx(1.2, abs=0.005)
    assert np.diff(speeds).max() / dt <= 2.0 + 1e-6
    assert not len(people)
    assert people.time == pytest.approx(15.75 / 1.2 + 0.4, abs=0.25)


def test_speeds_and_sizes_vary_with_the_seed():
    def drawn(seed):
        people = Crowd(HALL, seed)
        people.add(lattice(1, 1, 19, 9))
        return people.speeds, people.radii

    speeds, radii = drawn(1)
    assert (speeds.mean(), speeds.std()) == pytest.approx((1.34, 0.26), abs=0.04)
    assert (radii.mean(), radii.std()) == pytest.approx((0.2, 0.015), abs=0.003)
    assert np.array_equal(speeds, drawn(1)[0])
    assert not np.array_equal(speeds, drawn(2)[0])


@pytest.mark.parametrize(("side", "sign"), [("right", -1), ("left", 1)])
def test_people_meeting_head_on_step_early_to_their_countrys_side(side, sign):
    people = Crowd(HALL, side=side)
    people.add([(4, 5), (16, 5)], goal=[(16, 5), (4, 5)], speed=1.3)
    east, west = (path[:70] for path in walk(people, 12).values())
    apart = np.hypot(*(east - west).T)
    assert apart.min() > 0.45
    assert sign * (east - west)[np.argmax(apart < 1.2), 1] > 0.25


def test_a_fast_walker_overtakes_in_a_corridor():
    people = Crowd(GridMap.from_polygon(box(0, 0, 30, 2)))
    people.add([(1, 1), (4, 1)], goal=box(29, 0, 30, 2), speed=[1.6, 0.7])
    walk(people, 22)
    assert people.ids.tolist() == [1]


def test_opposite_streams_sort_themselves_into_lanes():
    people = Crowd(GridMap.from_polygon(box(0, 0, 50, 4), 0.1))
    east = people.add(lattice(2, 0.6, 23, 4, 1.4), goal=box(49, 0, 50, 4))
    people.add(lattice(27, 0.6, 48, 4, 1.4), goal=box(0, 0, 1, 4))
    walk(people, 12)
    x, y = people.positions.T
    middle = np.abs(x - 25) < 4
    y, heading = y[middle], np.where(np.isin(people.ids, east), 1, -1)[middle]
    in_line = (np.abs(y[:, None] - y) < 0.3) & ~np.eye(len(y), dtype=bool)
    assert abs(heading.mean()) < 0.3
    assert np.mean((in_line @ heading / in_line.sum(axis=1).clip(1)) ** 2) > 0.7  # the lane order


@every_step
def test_nobody_freezes_in_an_inner_corner(dt):
    cup = box(5, 2, 9, 8) - box(4, 2.2, 8.8, 7.8)
    people = Crowd(GridMap.from_polygon(box(0, 0, 14, 10) - cup))
    corners = [(8.77, 7.77), (8.77, 2.23), (0.03, 0.03), (8.7, 5)]
    people.add([*corners, *lattice(6, 3, 8, 7, 0.8)], goal=(12, 5))
    walk(people, 45, dt)
    assert not len(people)


@every_step
@pytest.mark.parametrize(("width", "length", "each"), [(0.8, 0.2, 20), (0.5, 5, 6), (0.9, 8, 20)])
def test_two_way_traffic_clears_a_door_or_a_narrow_corridor(dt, width, length, each):
    passage = box(0, 3, length, 3 + width)
    floor = box(-6, 0, 0, 6) | passage | box(length, 0, length + 6, 6)
    people = Crowd(GridMap.from_polygon(floor))
    people.add(lattice(-4, 1, -1, 5)[:each], goal=box(length + 5, 0, length + 6, 6))
    people.add(lattice(length + 2, 1, length + 5, 5)[:each], goal=box(-6, 0, -5, 6))
    walk(people, 120, dt)
    assert not len(people)


def test_people_too_wide_to_pass_take_turns():
    floor = box(-4, 0, 0, 4) | box(0, 2, 4, 2.42) | box(4, 0, 8, 4)
    people = Crowd(GridMap.from_polygon(floor, 0.02))
    people.add([(-1, 2.2), (-2, 2.2), (5, 2.2), (6, 2.2)], goal=[(7, 2)] * 2 + [(-3, 2)] * 2)
    walk(people, 60)
    assert not len(people)


def test_someone_standing_in_a_narrow_door_steps_aside():
    people = Crowd(GridMap.from_polygon(box(-4, 0, 0, 4) | box(0, 2, 1, 2.5) | box(1, 0, 5, 4)))
    people.add([(0.5, 2.25), (-3, 2)], goal=[None, (4, 2)], speed=1.3)
    walk(people, 15)
    assert people.ids.tolist() == [0]


@every_step
def test_a_crowd_takes_turns_through_half_a_metre_at_the_measured_flow(dt):
    people = Crowd(GridMap.from_polygon(box(-3, 0, 3, 6) | box(-0.25, -2, 0.25, 0)))
    people.add(lattice(-2, 0.5, 2, 4)[:41], goal=box(-1, -2, 1, -1.5))
    left = sorted(len(path) * dt for path in walk(people, 60, dt).values())
    assert not len(people)
    assert 40 / (left[-1] - left[0]) == pytest.approx(1.15, rel=0.15)  # Juelich's figure


@pytest.mark.parametrize("degrees", range(3, 180, 14))
def test_half_a_metre_passes_that_flow_at_any_angle_to_the_grid(degrees):
    def turned(shape):
        return affinity.rotate(shape, degrees, (0, 0))

    people = Crowd(GridMap.from_polygon(turned(box(-3, 0, 3, 6) | box(-0.25, -2, 0.25, 0))))
    starts = turned(shapely.MultiPoint(lattice(-2, 0.5, 2, 4)[:41]))
    people.add(shapely.get_coordinates(starts), goal=turned(box(-1, -2, 1, -1.5)))
    left = sorted(len(path) * 0.1 for path in walk(people, 60).values())
    assert not len(people)
    assert 40 / (left[-1] - left[0]) == pytest.approx(1.15, rel=0.15)


@every_step
@pytest.mark.parametrize("slope", [0, 0.37, 1])
def test_no_push_gets_anyone_through_a_thin_wall(dt, slope):
    wall = shapely.LineString([(3 - 4 * slope, -2), (3 + 4 * slope, 6)]).buffer(0.002)
    people = Crowd(GridMap.from_polygon(box(-2, 0, 8, 4) - wall, 0.02))
    people.layers.weights.update(physical=0, occupancy=0)
    for id in people.add(lattice(-1.5, 0.5, 0.5, 3.6)):
        people.steer(id, (30, -5))
    walk(people, 4, dt)
    x, y = people.positions.T
    assert (x < 3 + slope * (y - 2)).all()


def test_people_put_on_one_spot_spread_out():
    people = Crowd(HALL)
    people.add([(5, 5)] * 4, goal=(15, 5), stay=True)
    people.step(3)
    assert pdist(people.positions).min() > 0.3


def test_many_who_stay_at_one_point_all_come_to_rest_near_it():
    people = Crowd(HALL)
    people.add(lattice(2, 3, 5, 6), goal=(12, 5), stay=True)
    walk(people, 60)
    assert people.arrived.all()
    assert np.hypot(*(people.positions - (12, 5)).T).max() < 2.5
    assert np.abs(people.velocities).max() < 0.05


def test_a_group_walks_abreast_fits_through_a_door_and_stands_in_a_circle():
    people = Crowd(TWO_ROOMS, seed=3)
    people.add([(1, 1), (1, 2.5), (2.5, 2)], goal=(17, 3), stay=True, group=True)
    paths = np.array(list(walk(people, 35).values()))
    assert pdist(paths[:, np.argmax(paths[0, :, 0] > 7)]).max() < 1.6
    assert people.arrived.all()
    assert pdist(people.positions) == pytest.approx([0.7] * 3, abs=0.15)


def test_a_jam_at_the_near_door_sends_some_to_the_far_one():
    def share_by_far_door(behaviour):
        people = Crowd(TWO_ROOMS, behaviour=behaviour)
        people.add(lattice(1, 0.5, 9, 4.5, 0.45), goal=box(12, 0, 13, 3))
        paths = walk(people, 200).values()
        assert not len(people)
        return np.mean([path[np.argmax(path[:, 0] > 10), 1] > 5 for path in paths])

    assert (
        share_by_far_door(Behaviour(jam_aversion=0)) + 0.05 < share_by_far_door(Behaviour()) < 0.5
    )


def test_two_threads_give_the_same_result_as_one():
    grid, ends = GridMap.from_polygon(box(0, 0, 50, 40), 0.2), []
    for threads in (1, 2):
        people = Crowd(grid, threads=threads)
        people.add(lattice(1, 1, 45, 39, 0.8), goal=(48, 20))
        people.step(2)
        ends.append(people.positions)
    assert np.array_equal(*ends)


def test_a_maps_name_is_not_a_map():
    with pytest.raises(ValueError, match=r"GridMap\.load"):
        Crowd("office.yaml")
