"""Doors that shut, goals that cannot be reached, bad input, and the field cache."""

import numpy as np
import pytest
from shapely import box

from crowd import Behaviour, Crowd, Go, Leave, UnreachableGoalWarning
from tests.crowd.floors import FAR_DOOR, HALL, NEAR_DOOR, TWO_ROOMS, lattice, walk

SHUT = TWO_ROOMS.with_obstacles([NEAR_DOOR, FAR_DOOR])


def test_when_a_door_shuts_people_take_the_other():
    people = Crowd(TWO_ROOMS)
    people.add((4, 1.5), goal=(14, 1.5))
    people.step(2)
    people.set_map(TWO_ROOMS.with_obstacles([NEAR_DOOR]))
    assert walk(people, 30)[0][:, 1].max() > 8
    assert not len(people)


@pytest.mark.parametrize("blocked", [SHUT, TWO_ROOMS.with_obstacles([box(13, 1, 15, 2)])])
@pytest.mark.parametrize(
    "plan", [{"goal": (14, 1.5)}, {"itinerary": [Go((14, 1.5)), Leave((18, 5))]}]
)
def test_someone_cut_off_is_reported_stands_and_goes_on_when_a_way_opens(blocked, plan):
    people = Crowd(TWO_ROOMS)
    people.add((4, 1.5), **plan)
    people.add((4, 8))
    with pytest.warns(UnreachableGoalWarning, match=r"\(14.00, 1.50\)"):
        people.set_map(blocked)
    assert walk(people, 5)[0][-1] == pytest.approx([4, 1.5])
    assert people.unreachable.tolist() == [True, False]
    people.set_map(TWO_ROOMS)
    walk(people, 30)
    assert people.ids.tolist() == [1]


def test_furniture_put_on_people_moves_them_to_their_own_side_of_the_wall():
    people = Crowd(TWO_ROOMS)
    people.add([(9.6, 5), (9.1, 5), (9.6, 5.4)])
    people.set_map(TWO_ROOMS.with_obstacles([box(8.5, 3.5, 9.9, 6.5)]))
    walk(people, 2)
    assert (people.positions[:, 0] < 9.9).all()


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda people: people.add([(1, 1), (10, 5)]), r"\(10.00, 5.00\) is not in free space"),
        (lambda people: people.add([(1, 1), (15, 5)], goal=(3, 3)), "cannot be reached"),
        (lambda people: people.add((1, np.nan)), "finite"),
        (lambda people: people.add((1, 1), velocity=(0, np.nan)), r"velocity\[0\]"),
        (lambda people: people.add([1, 2, 3]), "shape"),
        (lambda people: people.add((1, 1), speed=-1), "speed is -1"),
        (lambda people: people.add([(1, 1)] * 3, goal=[(2, 2), (3, 3)]), "2 goals for 3"),
        (lambda people: people.add(np.ones((2_000_001, 2))), "limit"),
        (lambda people: people.set_goal(0, (15, 5)), "cannot be reached"),
        (lambda people: people.remove([0, 7]), "Nobody has id 7"),
        (lambda people: people.remove(people.arrived), "mask"),
        (lambda people: people.steer(0, (np.inf, 0)), "finite"),
        (lambda people: people.set_robots([(np.nan, 0)], [(0, 0)], 0.3), "finite"),
        (lambda people: people.step(0), "dt is 0"),
        (lambda people: Behaviour(time_gap=0), "time_gap"),
        (lambda people: Crowd(SHUT, side="middle"), "'right' or 'left'"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(act, message):
    people = Crowd(SHUT)
    people.add((5, 5), goal=(2, 5))
    before = people.snapshot()
    with pytest.raises(ValueError, match=message):
        act(people)
    np.testing.assert_equal(people.snapshot(), before)


def test_a_map_without_floor_is_refused_and_no_jam_is_forgotten():
    people = Crowd(TWO_ROOMS)
    people.add(lattice(5, 0.5, 9, 4), goal=(13, 1.5))
    people.step(8)
    before = people.snapshot()
    assert before["jam"].any()
    with pytest.raises(ValueError, match="no room"):
        people.set_map(TWO_ROOMS.with_obstacles(box(0, 0, 20, 10)))
    np.testing.assert_equal(people.snapshot(), before)


def test_a_new_speed_is_taken_up():
    people = Crowd(HALL)
    ids = people.add([(1, 2), (1, 8)], goal=box(19, 0, 20, 10), speed=1.0)
    people.set_speed(ids[1], 0.5)
    people.step(2)
    assert people.velocities[:, 0] == pytest.approx([1.0, 0.5], abs=0.01)


def test_an_empty_crowd_steps():
    people = Crowd(HALL)
    assert not len(people.add(np.empty((0, 2)), goal=(1, 1)))
    people.step(0.3)
    assert people.time == pytest.approx(0.3)
    assert people.positions.shape == people.route_directions.shape == (0, 2)


def test_fields_are_shared_and_a_small_budget_drops_only_idle_ones():
    ends, goals = [], lattice(12, 2, 19, 9, 2.0)
    for budget in (1e9, 0):
        people = Crowd(TWO_ROOMS, field_memory=budget)
        ids = people.add(lattice(2, 2, 4, 4, 1.0), goal=goals[:4], stay=True)
        followed, idle = people.field(goals[1]), people.field((1, 9))
        for goal in goals[4:]:
            people.set_goal(ids[0], goal)
            people.step(0.5)
        assert people.field(goals[1]) is followed
        assert (people.field((1, 9)) is idle) == bool(budget)
        ends.append(people.positions)
    assert np.array_equal(*ends)
