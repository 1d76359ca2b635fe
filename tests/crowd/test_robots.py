import numpy as np
import pytest
from shapely import box

from crowd import Crowd, GridMap
from tests.crowd.floors import HALL, TWO_ROOMS, lattice, walk

RADIUS = 0.3


def gaps_to_robot(people, start, velocity, seconds, dt=0.1):
    gaps = []

    def drive():
        place = np.add(start, np.multiply(velocity, people.time + dt))
        before = place - np.multiply(velocity, dt)
        gaps.append((np.hypot(*(people.positions - before).T) - people.radii).min(initial=9))
        people.set_robots([place], [velocity], [RADIUS])

    paths = walk(people, seconds, dt, drive)
    return np.array(gaps) - RADIUS, paths


@pytest.mark.parametrize(
    ("margin", "least", "most"), [(None, 0.3, 0.55), (0.9, 0.65, 1), (0, 0, 0.02)]
)
def test_a_person_passes_an_oncoming_robot_by_their_margin(margin, least, most):
    people = Crowd(HALL)
    (id,) = people.add((2, 5.05), goal=(18, 5), speed=1.3)
    people.set_robot_margin(id, margin)
    gaps, _ = gaps_to_robot(people, (14, 5), (-0.5, 0), 25)
    assert least - 1e-9 <= gaps.min() <= most
    assert not len(people)


def test_a_robot_behind_is_not_noticed_and_one_in_front_is():
    def sidestep(robot_x, robot_speed):
        people = Crowd(HALL)
        people.add((10, 5), goal=(18, 5), speed=0.5, velocity=(0.5, 0))
        people.set_robots([(robot_x, 5)], [(robot_speed, 0)], RADIUS)
        return np.hypot(*people.layer_velocities()["occupancy"][0])

    assert sidestep(8.5, 1.5) < 1e-6
    assert sidestep(11.5, -0.5) > 0.1


@pytest.mark.parametrize("dt", [0.02, 0.1])
@pytest.mark.parametrize("speed", [0, 0.5])
def test_a_pressing_crowd_never_enters_the_robot(dt, speed):
    people = Crowd(HALL)
    for id in people.add(lattice(3, 3, 7, 7), goal=(16, 5))[::2]:
        people.set_robot_margin(id, 0)
    gaps, _ = gaps_to_robot(people, (13, 5), (-speed, 0), 14, dt)
    assert gaps.min() > (-0.02 if speed else -1e-9)


def test_a_robot_by_a_wall_is_passed_on_the_open_side():
    people = Crowd(GridMap.from_polygon(box(0, 0, 14, 1.6)))
    people.add((1, 0.4), goal=(13, 0.4), speed=1.3)
    gaps_to_robot(people, (7, 0.5), (0, 0), 12)
    assert not len(people)


def test_a_robot_parked_in_a_door_sends_people_to_the_other():
    people = Crowd(TWO_ROOMS)
    people.add((7, 1.5), goal=(13, 1.5))
    _, paths = gaps_to_robot(people, (10, 1.5), (0, 0), 45)
    assert not len(people)
    assert paths[0][:, 1].max() > 8


def test_steering_replaces_the_route_until_it_is_released():
    people = Crowd(HALL)
    (id,) = people.add((5, 5), goal=(15, 5), stay=True)
    people.steer(id, (0, 1))
    people.step(2)
    assert people.velocities[0] == pytest.approx([0, 1], abs=0.01)
    way = (15, 5) - people.positions[0]
    assert people.route_directions[0] == pytest.approx(way / np.hypot(*way), abs=0.03)
    people.steer(id, None)
    people.step(20)
    assert people.arrived[0]
    assert people.positions[0] == pytest.approx([15, 5], abs=0.1)
