import numpy as np

from hrsi_sim.bodies.gait import Gait

DT = 0.02


def walk(speed, random, seconds=20.0):
    """Legs by time, leg and coordinate, for someone who walks along the x axis."""
    gait, velocity = Gait(random), np.array([[speed, 0.0]])
    times = np.arange(0, seconds, DT)
    return np.array([gait.step(np.array([7]), velocity * time, velocity, DT) for time in times])


def test_cadence_at_the_usual_speed_is_that_of_people(random):
    legs = walk(1.35, random, seconds=62)[100:]
    steps_per_minute = np.count_nonzero(np.diff(legs[:, 0, 0] > legs[:, 1, 0]))
    assert 100 <= steps_per_minute <= 125


def test_each_leg_is_slow_for_three_fifths_of_the_time_and_then_swings(random):
    # The ranges are those of three captured walks, 0.3 m above the floor, widened a little.
    shares = np.diff(walk(1.35, random)[100:, 0, 0]) / DT / 1.35
    assert 0.57 <= (shares < 1).mean() <= 0.63
    assert 0.35 <= (shares < 0.4).mean() <= 0.5
    assert 2.4 <= shares.max() <= 2.9


def test_slow_walkers_take_shorter_steps(random):
    slow, fast = (np.ptp(np.diff(walk(speed, random)[100:, :, 0])) for speed in (0.4, 1.6))
    assert slow < 0.65 * fast


def test_standing_legs_are_still_and_side_by_side(random):
    legs = walk(0.0, random)
    assert (legs == legs[0]).all()
    assert 0.14 <= np.hypot(*(legs[0, 0, :2] - legs[0, 1, :2])) <= 0.26


def test_people_keep_their_legs_when_others_come_and_go(random):
    gait, still = Gait(random), np.zeros((2, 2))
    before = gait.step(np.array([0, 1]), still, still, DT)
    after = gait.step(np.array([1, 2]), still, still, DT)
    assert (after[:2] == before[2:]).all()
