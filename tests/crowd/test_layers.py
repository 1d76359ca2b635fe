import numpy as np
import pytest

from crowd import Crowd
from tests.crowd.floors import HALL, TWO_ROOMS, lattice, walk


def test_each_layer_answers_to_its_own_subject():
    people = Crowd(TWO_ROOMS)
    people.add((16, 5))
    open_floor, behind_wall, by_person, by_wall, in_wall = range(5)
    points = [(18, 8), (7, 4), (15, 5), (16, 0.15), (10, 5)]
    layers = people.sample_layers(points, goal=(18, 5))
    size = {name: np.hypot(*velocities.T) for name, velocities in layers.items()}
    assert list(layers) == ["individual", "navigation", "occupancy", "physical"]
    assert layers["individual"][open_floor] == pytest.approx([0, -1.34], abs=0.01)
    assert size["navigation"][open_floor] < 0.05 < 0.5 < size["navigation"][behind_wall]
    assert size["occupancy"][open_floor] < 0.01 < 0.2 < size["occupancy"][by_person]
    assert size["physical"][open_floor] == 0 < layers["physical"][by_wall, 1]
    assert not sum(size.values())[in_wall]


def test_the_layers_sum_to_the_velocity_that_is_walked():
    people = Crowd(TWO_ROOMS)
    people.add((2, 4), goal=(18, 5))
    people.step(2)
    assert sum(people.layer_velocities().values()) == pytest.approx(people.velocities, abs=0.02)


def test_inspecting_changes_nothing():
    ends = []
    for inspect in (False, True):
        people = Crowd(TWO_ROOMS)
        people.add(lattice(6, 1, 9, 4), goal=(18, 5))
        for _ in range(100):
            people.step(0.05)
            if inspect:
                people.layer_velocities()
                people.sample_layers((5, 5), (1, 1))
                assert people.route_directions.any()
        ends.append(people.positions)
    assert np.array_equal(*ends)


def test_without_navigation_people_walk_at_the_wall():
    people = Crowd(TWO_ROOMS)
    people.layers.weights["navigation"] = 0
    people.layers.weights["occupancy"] = 0
    people.add((7, 5), goal=(13, 5))
    assert walk(people, 5)[0][-1] == pytest.approx([9.7, 5], abs=0.15)


def test_a_layer_can_be_added_weighted_replaced_and_removed():
    def wind(walkers, weight):
        walkers.wanted += weight * np.array([0.0, 0.4])

    people = Crowd(HALL)
    people.layers["wind"] = wind
    people.layers.weights["wind"] = 0.5
    people.steer(people.add((5, 5))[0], (1, 0))
    people.step(2)
    assert list(people.layers)[2:] == ["wind", "occupancy", "physical"]
    assert people.velocities[0] == pytest.approx([1, 0.2], abs=0.01)
    del people.layers["wind"]
    people.layers["individual"] = wind
    people.step(2)
    assert people.velocities[0] == pytest.approx([0, 0.4], abs=0.01)


def test_a_layer_that_gives_nan_is_named():
    def broken(walkers, weight):
        walkers.wanted = np.nan

    people = Crowd(HALL)
    people.layers["broken"] = broken
    people.add((5, 5), goal=(9, 5))
    with pytest.raises(ValueError, match="'broken'"):
        people.step(0.1)


def test_a_misspelt_weight_is_refused():
    people = Crowd(HALL)
    people.layers.weights["ocupancy"] = 0
    with pytest.raises(ValueError, match="ocupancy"):
        people.step(0.1)
