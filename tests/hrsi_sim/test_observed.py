"""How much of an encounter was seen, and what that does to the confidence in its label."""

import numpy as np
import pytest

import qtc
from hrsi_sim.perception import Perception
from hrsi_sim.perception.perceiver import Perceiver
from tracking import Track


class Sure:
    classes_ = ("a", "b")

    def predict_proba(self, encounters):
        return [[0.95, 0.05]] * len(encounters)


def walk(times):
    return qtc.Encounter(times, np.outer(4 - times, (1, 0)), np.zeros((len(times), 2)))


@pytest.mark.parametrize("rate", [1.4, 7.5, 40])
def test_a_slow_or_jittery_clock_is_no_gap(rate):
    times = (np.arange(30) + np.random.default_rng(0).uniform(-0.2, 0.2, 30)) / rate
    assert walk(times).observed == 1


def test_missing_rows_and_nan_are_the_same_gap():
    times = np.arange(41) / 10
    hidden, rows = (times > 1.05) & (times < 3.05), walk(times).rows()
    rows[hidden, 1:3] = np.nan
    for encounter in walk(times[~hidden]), qtc.Encounter.from_rows(rows):
        assert encounter.unobserved.tolist() == [[1.0, 3.1]]
        assert encounter.observed == pytest.approx(0.5)


@pytest.mark.parametrize(("hidden", "probability"), [(0, 0.95), (15, 0.725)])
def test_what_was_not_seen_draws_the_probability_towards_chance(hidden, probability):
    perceiver = Perceiver(Perception(), Sure())
    for tick in range(31):
        person = Track(1, np.array([4 - tick / 10, 1.0]), np.array([-1.0, 0.0]), np.eye(4))
        perceiver.follow(tick / 10, (0.0, 0.0, 0.0), [] if 5 < tick <= 5 + hidden else [person])
    (found,) = perceiver.finish()
    assert (found.label, found.probability) == ("a", pytest.approx(probability))
    assert found.probabilities[-1].tolist() == [0.95, 0.05]
