import numpy as np
import pytest
import shapely
from scipy.spatial.distance import pdist
from shapely import box

from crowd import Choose, Counter, Crowd, Go, Leave, Queue, Wait
from tests.crowd.floors import HALL, TWO_ROOMS, lattice, walk

DESK = Counter(head=(15, 5), tail=(10, 5), service_time=6)


def seconds_near(path, place):
    return np.flatnonzero(np.hypot(*(path - place).T) < 0.25) * 0.1


def test_someone_waits_goes_waits_and_leaves():
    people = Crowd(HALL)
    steps = [Wait(3), Go((8, 5)), Wait(1, until=20), Leave((8, 9))]
    people.add((2, 5), speed=1.3, itinerary=steps)
    path = walk(people, 30)[0]
    assert seconds_near(path, (2, 5)).max() == pytest.approx(3.4, abs=0.25)
    assert seconds_near(path, (8, 5))[[0, -1]] == pytest.approx([8, 20.4], abs=0.5)
    assert not len(people)


def test_a_time_means_the_same_as_text_or_in_an_array():
    assert Wait("12") == Wait(12)
    assert Wait(np.array([1, 2])) == Wait((1, 2))


def test_choices_follow_their_weights():
    people = Crowd(HALL)
    choice = Choose([Leave(box(0, 0, 1, 10)), [Wait(0), Leave(box(19, 0, 20, 10))]], [3, 1])
    people.add(lattice(4, 1, 16, 9), itinerary=[choice])
    people.step(0.2)
    assert np.mean(people.route_directions[:, 0] < 0) == pytest.approx(0.75, abs=0.07)


def test_people_spread_over_an_area_that_they_wait_in():
    people, lounge = Crowd(TWO_ROOMS), box(13, 2, 19, 8)
    people.add(lattice(3, 1, 6, 4), itinerary=[Go(lounge)])
    walk(people, 60)
    assert people.arrived.all()
    assert shapely.contains_xy(lounge.buffer(0.15), people.positions).all()
    assert np.ptp(people.positions, axis=0).min() > 4


def test_a_counter_serves_one_at_a_time_in_order_even_when_its_line_overflows():
    people = Crowd(HALL)
    people.add_arrivals((1, 5), np.arange(12) * 1.5, [Queue(DESK), Leave((15, 9))])
    people.step(0.1)
    paths = walk(people, 150)
    served = np.array([seconds_near(path, DESK.head)[[0, -1]] for path in paths.values()])
    assert len(served) == 12
    assert not len(people)
    assert (np.diff(served) >= 5.9).all()
    assert np.diff(served).max() < 8


def test_a_line_is_straight_and_evenly_spaced_and_closes_up_when_someone_is_taken_out():
    people, slow = Crowd(HALL), Counter((15, 5), (10, 5), service_time=1000)
    people.add([(8 - 2 * i, 5) for i in range(4)], speed=1.3, itinerary=[Queue(slow)])
    places = np.array([(15 - 0.7 * i, 5) for i in range(4)])
    walk(people, 20)
    assert people.positions == pytest.approx(places, abs=0.13)
    people.remove([0, 2])
    walk(people, 5)
    assert people.positions == pytest.approx(places[:2], abs=0.13)


def test_people_join_the_shortest_line():
    people = Crowd(HALL)
    desks = [Counter((15, y), (11, y), service_time=1000) for y in (3, 7)]
    people.add(lattice(2, 4, 4, 5), itinerary=[Queue(desks)])
    walk(people, 30)
    assert np.bincount(people.positions[:, 1] > 5).tolist() == [4, 4]


def test_a_group_arrives_chooses_queues_and_leaves_together():
    people = Crowd(HALL, seed=1)
    spots = Choose([Go(box(4, 0, 8, 3)), Go(box(4, 7, 8, 10))])
    people.add_arrivals(box(0, 3, 2, 7), [0], [spots, Wait(5), Queue(DESK), Leave((19, 9))], 3)
    paths = list(walk(people, 90).values())
    together = np.array([path[: min(map(len, paths))] for path in paths])
    assert len(paths) == 3
    assert not len(people)
    assert max(pdist(moment).max() for moment in together.swapaxes(0, 1)) < 3


def test_a_full_entrance_holds_arrivals_back_and_loses_nobody():
    people = Crowd(HALL)
    people.add_arrivals((1, 5), np.zeros(10), [Leave((6, 5))])
    early = walk(people, 4)
    assert len(early) < 10
    assert {*early, *people.run(60).ids} == set(range(10))


def test_a_new_goal_or_itinerary_replaces_the_old_one():
    people = Crowd(HALL)
    ids = people.add([(2, 2), (2, 8)], itinerary=[Wait(2), Leave((3, 5))])
    people.set_goal(ids[0], (9, 2), stay=True)
    people.set_itinerary(ids[1], [Go((9, 8))])
    walk(people, 15)
    assert people.positions == pytest.approx(np.array([(9, 2), (9, 8)]), abs=0.13)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: [Go((10, 5))], "in a wall"),
        (lambda: [Choose([Wait(1), Leave((30, 5))])], "off the map"),
        (lambda: [Queue(Counter((12, 5), (8, 5), 1))], "runs into a wall"),
        (lambda: [Queue(Counter((1e12, 5), (8, 5), 1))], "runs into a wall"),
        (lambda: [Wait((5, 2))], "least, most"),
        (lambda: [Choose([Wait(1)], [1, 2])], "weight"),
        (lambda: [(3, 4)], "not a step"),
    ],
)
def test_a_bad_itinerary_is_refused_before_anyone_is_added(make, message):
    people = Crowd(TWO_ROOMS)
    with pytest.raises(ValueError, match=message):
        people.add((2, 2), itinerary=make())
    assert not len(people)
