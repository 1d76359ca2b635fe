"""Companions stay together under every model of walking."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import crowd
from tests.crowd.floors import HALL, TWO_ROOMS, walk


@pytest.fixture(params=["FlowField", "SocialForce", "Orca"])
def model(request):
    if request.param == "Orca":
        pytest.importorskip("pyrvo", reason="needs the extra [orca]")
    return getattr(crowd, request.param)()


def frames(people, seconds):
    """(steps, people, 2)"""
    return np.stack(list(walk(people, seconds).values()), axis=1)


def spreads(steps):
    return np.array([pdist(step).max() for step in steps])


def test_a_couple_that_starts_in_file_ends_up_abreast(model):
    people = crowd.Crowd(HALL, model=model)
    people.add([(1, 5), (2, 5)], goal=(19, 5), speed=[1.0, 1.6], stay=True, group=True)
    steps = frames(people, 12)
    along, across = np.abs(steps[-1, 0] - steps[-1, 1])
    assert along < 0.2 and 0.55 < across < 1.15  # as four in five real companions are
    assert steps[-1, :, 0] == pytest.approx(13.5, abs=1)


def test_those_ahead_wait_for_someone_who_is_held_back(model):
    people = crowd.Crowd(HALL, model=model)
    people.add([(1, 4.6), (1, 5.4)], goal=(19, 5), speed=1.3, stay=True, group=True)
    people.steer(1, (0, 0))
    assert spreads(frames(people, 10)).max() < 2.5
    people.steer(1, None)
    assert (frames(people, 20)[-1, :, 0] > 18).all()


def test_a_group_between_two_doors_takes_one_in_file(model):
    people = crowd.Crowd(TWO_ROOMS, model=model)
    people.add([(2, 4.3), (2, 5.1), (2, 5.8)], goal=(18, 5), speed=1.2, stay=True, group=True)
    steps = frames(people, 28)
    at_wall = np.abs(steps[..., 0] - 10).argmin(axis=0)
    assert np.ptp(steps[at_wall, range(3), 1]) < 0.7
    assert np.ptp(at_wall) < 30  # steps from the first to the last
    assert (spreads(steps) < 2.5).mean() > 0.9
    assert (steps[-1, :, 0] > 17).all()


def test_a_group_passes_a_robot_on_one_side_or_splits_round_it_and_closes_up(model):
    sides = set()
    for offset in (-0.4, 0.0, 0.4, 1.3):
        people = crowd.Crowd(HALL, model=model)
        people.add([(2, 4.2), (2, 5), (2, 5.8)], goal=(19, 5), speed=1.2, stay=True, group=True)
        robot = np.array([10, 5 + offset])
        people.set_robots([robot], [(0, 0)], [0.3])
        steps = frames(people, 13)
        level = steps[np.abs(steps[..., 0] - 10).argmin(axis=0), range(3), 1]
        sides.add(len(set(level > robot[1])))
        assert np.linalg.norm(steps - robot, axis=2).min() > 0.45
        assert spreads(steps).max() < 3 and spreads(steps)[-1] < 2
    assert sides == {1, 2}


def test_people_gather_in_an_even_ring(model):
    people = crowd.Crowd(HALL, model=model)
    ids = people.add([(3, 3), (3, 4), (4, 3.5), (4, 5)], stay=True, group=True)
    people.gather(ids, (6, 5))
    offsets = (frames(people, 10)[-1] - (6, 5)) @ (1, 1j)
    assert 0.4 < np.abs(offsets).min() < np.abs(offsets).max() < 0.9
    assert np.diff(np.sort(np.angle(offsets))) == pytest.approx(np.pi / 2, abs=0.4)
