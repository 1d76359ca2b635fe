import sys

import numpy as np
import pytest
from shapely import box

import crowd
from tests.crowd.floors import HALL, lattice, walk

ONE_DOOR = crowd.GridMap.from_polygon(
    box(0, 0, 12, 6) - box(5.9, 0, 6.1, 2.65) - box(5.9, 3.35, 6.1, 6)
)


@pytest.fixture(params=[crowd.FlowField, crowd.SocialForce, crowd.Orca])
def model(request):
    if request.param is crowd.Orca:
        pytest.importorskip("pyrvo")
    return request.param()


class Own:
    def __init__(self, avoid):
        self.avoid = avoid


def head_on(model, **options):
    people = crowd.Crowd(HALL, model=model, **options)
    people.add([(4, 5), (16, 5)], goal=[(17, 5), (3, 5)], speed=1.3, radius=0.2)
    return people


@pytest.mark.parametrize(("side", "sign"), [("right", -1), ("left", 1)])
def test_two_who_meet_head_on_pass_on_their_side_without_touching(model, side, sign):
    people = head_on(model, side=side)
    east, west = (path[:90] for path in walk(people, 12).values())
    apart = np.hypot(*(east - west).T)
    assert apart.min() > 0.4
    assert sign * (east - west)[apart.argmin(), 1] > 0
    assert len(people) == 0


@pytest.mark.parametrize("radius", [0.13, 0.35])
def test_a_steered_person_keeps_their_course_and_others_mind_their_size(model, radius):
    people = crowd.Crowd(HALL, model=model)
    people.add([(4, 5), (16, 5.1)], goal=[None, (3, 5)], speed=1.2, radius=radius)
    people.steer(0, (0.8, 0))
    steered, other = (path[:100] for path in walk(people, 12).values())
    assert np.hypot(*(steered - other).T).min() > 2 * radius
    assert people.velocities[0] == pytest.approx((0.8, 0), abs=0.03)


def test_each_passes_a_robot_by_their_own_margin(model):
    gaps = []
    for margin in (0.0, 0.2, 0.8):
        people = crowd.Crowd(HALL, model=model)
        people.add((3, 5.3), goal=(17, 5.3), speed=1.3, radius=0.2)
        people.set_robot_margin(0, margin)
        people.set_robots([(10, 5)], [(0, 0)], [0.3])
        gaps.append(np.hypot(*(walk(people, 16)[0] - (10, 5)).T).min() - 0.5)
        assert len(people) == 0
    assert gaps[0] == pytest.approx(0, abs=0.02)
    assert 0.1 < gaps[1] < gaps[2] - 0.1


def test_companions_stay_abreast_and_those_who_stand_come_to_rest(model):
    people = crowd.Crowd(HALL, model=model)
    people.add([(2, 4.6), (2, 5.4)], goal=(17, 5), speed=1.2, group=True, stay=True)
    people.add([(5, 9), (5.7, 9), (5.3, 8.4)])
    paths = walk(people, 30)
    assert 0.4 < np.hypot(*(paths[0] - paths[1])[80]) < 1.1
    assert people.arrived[:2].all()
    assert np.abs(people.velocities).max() < 0.02


def test_a_narrow_door_used_both_ways_does_not_lock_up(model):
    people = crowd.Crowd(ONE_DOOR, model=model)
    people.add(lattice(2, 2, 4, 4), goal=box(11, 0, 12, 6))
    people.add(lattice(8, 2, 10, 4), goal=box(0, 0, 1, 6))
    walk(people, 150)
    assert len(people) == 0


def test_a_restored_crowd_goes_on_exactly_and_looking_changes_nothing(model):
    people, twin = head_on(model), crowd.Crowd(HALL, model=model)
    people.run(4)
    twin.restore(people.snapshot())
    assert np.abs(people.layer_velocities()["occupancy"]).max() > 0.01
    ahead = people.positions[1] - (1.5, 0.1)
    alone = people.sample_layers([ahead], (19, 5))["occupancy"]
    together = people.sample_layers([ahead, ahead + 0.1], (19, 5))["occupancy"]
    assert np.array_equal(alone[0], together[0])
    assert np.array_equal(people.run(3).positions, twin.run(3).positions)


def test_the_driving_force_relaxes_speed_exponentially():
    people = crowd.Crowd(HALL, model=crowd.SocialForce(relaxation_time=2.0))
    people.add((2, 5), goal=(19, 5), speed=1.0)
    people.run(2.0)
    assert people.velocities[0, 0] == pytest.approx(1 - np.exp(-1), abs=0.02)


def test_a_model_of_ones_own_can_build_on_the_default():
    wrapped = head_on(Own(crowd.FlowField().avoid)).run(8).positions
    assert wrapped == pytest.approx(head_on(None).run(8).positions)
    slow = head_on(Own(lambda walkers: walkers.wanted / 2))
    slow.run(3)
    assert np.hypot(*slow.velocities.T) == pytest.approx(0.65, abs=0.01)


@pytest.mark.parametrize("answer", [None, [1, 2], [[0, 0], [np.nan, 0]]])
def test_a_wrong_answer_names_the_model(answer):
    with pytest.raises(ValueError, match=r"Own.avoid gave .* shape \(2, 2\)"):
        head_on(Own(lambda _: answer)).step(0.1)


def test_orca_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyrvo", None)
    with pytest.raises(ValueError, match=r"hrsi-sim\[orca\]"):
        crowd.Orca()
