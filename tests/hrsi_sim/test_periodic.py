import json

import numpy as np
import pandas as pd
import pytest

from hrsi_sim import PeriodicModel

HOUR, DAY, WEEK = 3600, 86_400, 604_800
NEXT_WEEK = np.arange(4 * WEEK, 5 * WEEK, 600.0)


def chance(times):
    return 0.5 + 0.3 * np.cos(2 * np.pi * times / DAY) + 0.15 * np.sin(2 * np.pi * times / WEEK)


def office_hours(times):
    return (times % DAY >= 9 * HOUR) & (times % DAY < 17 * HOUR) & (times % WEEK < 5 * DAY)


@pytest.fixture(scope="module")
def door():
    times = np.random.default_rng(0).uniform(0, 4 * WEEK, 1500)
    return PeriodicModel().fit(times, office_hours(times))


def test_it_finds_the_periods_in_irregular_observations(random):
    times = random.uniform(0, 4 * WEEK, 3000)
    model = PeriodicModel().fit(times, random.random(3000) < chance(times))
    assert model.periods_[:2].tolist() == [DAY, WEEK]
    assert np.abs(model.predict(NEXT_WEEK) - chance(NEXT_WEEK)).mean() < 0.035


@pytest.mark.parametrize("per_second", [1, 10**3, 10**6, 10**9])
def test_unix_times_may_be_in_any_unit(per_second):
    start = 2800 * WEEK  # in 2023
    times = start + np.random.default_rng(0).integers(0, 4 * WEEK, 1500)
    model = PeriodicModel().fit(times * per_second, office_hours(times))
    noon_and_night = start + np.array([5 * WEEK + 12 * HOUR, 5 * WEEK + 2 * HOUR])
    assert model.predict(noon_and_night * per_second) == pytest.approx([1, 0], abs=0.15)
    assert model.predict(noon_and_night) == pytest.approx([1, 0], abs=0.15)


def test_milliseconds_since_the_start_get_a_warning_unless_the_periods_are_in_them_too():
    times = np.random.default_rng(0).uniform(0, 4 * WEEK, 1500)
    with pytest.warns(UserWarning, match="milliseconds"):
        PeriodicModel().fit(times * 1e3, office_hours(times))
    model = PeriodicModel(longest_period=WEEK * 1e3, shortest_period=HOUR * 1e3)
    assert model.fit((times + 2800 * WEEK) * 1e3, office_hours(times)).periods_[0] == DAY * 1e3


def test_it_finds_no_rhythm_in_noise_that_lingers(random):
    times = np.arange(0, 4 * WEEK, 600.0)
    states = np.repeat(random.random(len(times) // 12) < 0.3, 12)
    assert PeriodicModel().fit(times, states).predict(NEXT_WEEK).std() < 0.06


def test_an_observer_who_looks_only_by_day_does_not_bend_the_curve(random):
    times = random.uniform(0, 4 * WEEK, 12_000)
    times, later = times[office_hours(times)], NEXT_WEEK[office_hours(NEXT_WEEK)]
    model = PeriodicModel().fit(times, random.random(len(times)) < chance(times))
    assert np.abs(model.predict(later) - chance(later)).mean() < 0.035


def test_a_door_open_at_night_or_shut_at_noon_is_an_anomaly(door):
    night, noon = 4 * WEEK + 3 * HOUR, 4 * WEEK + DAY + 13 * HOUR
    flagged = door.anomalies([night, night, noon, noon], [1, 0, 1, 0], confidence=0.9)
    assert flagged.tolist() == [True, False, False, True]


def test_a_rate_is_learnt_from_counts_over_unequal_spans(random):
    times, minutes = random.uniform(0, 4 * WEEK, 800), random.uniform(1, 10, 800)
    counts = random.poisson(4 * chance(times) * minutes)
    model = PeriodicModel("rate").fit(times, counts, minutes)
    assert model.predict(NEXT_WEEK) == pytest.approx(4 * chance(NEXT_WEEK), abs=0.25)
    ordinary = random.poisson(4 * chance(NEXT_WEEK) * 5)
    assert 0.01 < model.anomalies(NEXT_WEEK, ordinary, 5).mean() < 0.07
    assert model.anomalies([0, 0, 0], [0, 16, 40], 5).tolist() == [True, False, True]


def test_order_dates_and_missing_values_change_nothing(random):
    times = np.arange(0, 2 * WEEK, 1800)
    states = (random.random(len(times)) < chance(times)).astype(float)
    plain = PeriodicModel(order=2).fit(times, states)
    shuffle = random.permutation(len(times) + 1)
    dates = pd.to_datetime(np.append(times, 5)[shuffle], unit="s").tz_localize("Asia/Tokyo")
    untidy = PeriodicModel(order=2).fit(dates, np.append(states, np.nan)[shuffle])
    assert untidy.order_ == 2
    assert untidy.predict(times.astype("datetime64[s]")) == pytest.approx(plain.predict(times))


@pytest.mark.parametrize("kind", ["state", "rate"])
@pytest.mark.parametrize("count", [1, 4, 50])
@pytest.mark.parametrize("state", [0, 1])
def test_what_never_changes_is_predicted_to_stay(kind, count, state):
    model = PeriodicModel(kind).fit(np.arange(count) * 5000, np.full(count, state))
    assert model.order_ == 0
    assert model.predict(NEXT_WEEK) == pytest.approx(state, abs=1e-6)


def test_a_saved_model_predicts_the_same(door, tmp_path):
    path = tmp_path / "door.json"
    door.save(path)
    assert (PeriodicModel.load(path).predict(NEXT_WEEK) == door.predict(NEXT_WEEK)).all()
    path.write_text(json.dumps(json.loads(path.read_text()) | {"curves": [["log", [1], [0]]]}))
    with pytest.raises(ValueError, match="damaged"):
        PeriodicModel.load(path)


@pytest.mark.parametrize(
    ("times", "states", "message"),
    [
        ([], [], "no observations"),
        ([0, 1], [0], "shapes"),
        ([0, np.nan], [0, 1], r"times\[1\] is nan"),
        ([0, 6e14], [0, 1], r"times\[1\] is 6.*neither seconds"),
        ([0, 1], [0, 3], r"states\[1\] is 3.0.*rate"),
        ([0, 1], ["open", "shut"], "must be numbers"),
    ],
)
def test_bad_observations_are_named(times, states, message):
    with pytest.raises(ValueError, match=message):
        PeriodicModel().fit(times, states)


@pytest.mark.parametrize(("log", "with_hindsight"), [("door", 0.0667), ("aruba", 0.0844)])
def test_real_logs_are_predicted_as_well_as_by_fremen_with_hindsight(shared, log, with_hindsight):
    train, test = (
        pd.read_csv(shared(f"data/periodic/{log}/{n}.csv.gz")) for n in ("train", "test")
    )
    predicted = PeriodicModel().fit(train["time_s"], train["state"]).predict(test["time_s"])
    assert ((predicted - test["state"]) ** 2).mean() < 1.02 * with_hindsight
