import json
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import qtc
from tests.qtc.scenes import moved, scene

# Head on, each with the other on their left.
PASS_STATES = ["--++", "00++", "++++"]


def wandering(seed, frames=40, gaps=False):
    random = np.random.default_rng(seed)
    steps = random.normal(0, 0.1, (2, frames, 2)) * (random.random((2, frames, 1)) < 0.7)
    human, robot = steps.cumsum(axis=1) + np.array([[[0, 0]], [[1.2, 0]]])
    intervals = random.uniform(0.02, 0.3, frames)
    if gaps:
        human[random.random(frames) < 0.15] = np.nan
        robot[20 : 20 + random.integers(12)] = np.nan
        intervals[random.integers(frames)] = 2.0
    return human, robot, 1.7e9 + intervals.cumsum()


def test_every_sequence_that_qsrlib_gave(shared):
    cases = json.loads(shared("reference/qtc-cases.json").read_text())["cases"]
    assert cases
    for case in cases:
        for run in case["runs"]:
            settings = [run[key] for key in ("variant", "q", "collapse", "validate")]
            sequence = qtc.encode(case["k"], case["l"], None, *settings, run["distance_threshold"])
            assert sequence.labels == run["states"], (case["id"], settings)


def test_states_keep_their_times_and_an_inserted_one_lasts_none():
    human = [[0, 0], [1, 0], [2, 0], [1, 0]]
    sequence = qtc.encode(human, [[9, 0]] * 4, times=[10, 11, 13, 14])
    assert sequence.labels == ["-000", "0000", "+000"]
    assert sequence.numbers.tolist() == [14, 41, 68]
    assert sequence.symbols.tolist() == [13, 40, 67]
    assert sequence.start_times.tolist() == [10, 13, 13]
    assert sequence.end_times.tolist() == [13, 13, 14]


def test_the_dead_band_is_a_speed():
    human, robot = [[0, 0], [0.04, 0]], [[5, 0]] * 2
    assert qtc.encode(human, robot).labels == ["0000"]
    assert qtc.encode(human, robot, times=[0, 0.1]).labels == ["-000"]


def test_qtc_bc_adds_sides_only_when_near():
    sequence = qtc.encode([[4, 0], [2, 0], [1, 0]], [[0, 0]] * 3, variant="bc")
    assert sequence.labels == ["-0", "-000"]
    assert sequence.numbers.tolist() == [2, 9 + 14]


def test_a_missing_position_is_a_gap_and_not_standing_still():
    human = [[0, 0], [1, 0], [np.nan, np.nan], [3, 0], [2, 0]]
    sequence = qtc.encode(human, [[9, 0]] * 5)
    assert sequence.labels == ["-000", "+000"]
    assert sequence.gaps.tolist() == [[1, 3]]


def test_smoothing_does_not_bridge_a_long_gap():
    walk = scene("passing_left")
    kept = (walk.times < 1.01) | (walk.times > 2.99)
    sequence = qtc.Encounter(walk.times[kept], walk.human_xy[kept], walk.robot_xy[kept]).encode()
    assert sequence.gaps == pytest.approx(np.array([[1, 3]]))


@given(st.integers(0, 10_000), st.sampled_from(["b", "c", "bc"]))
def test_validated_sequences_are_legal_and_symmetric(seed, variant):
    human, robot, times = wandering(seed)
    sequence = qtc.encode(human, robot, times, variant)
    first, second = sequence.symbols[:-1], sequence.symbols[1:]
    assert (qtc.neighbourhood(variant)[first, second] | (first == second)).all()
    assert sequence.swapped().labels == qtc.encode(robot, human, times, variant).labels
    in_mirror = qtc.encode(human * [1, -1], robot * [1, -1], times, variant)
    assert sequence.mirrored().labels == in_mirror.labels


def lasting(encounter):
    sequence = encounter.encode()
    return sequence[sequence.durations > 0.4].labels


@pytest.mark.parametrize("rate", [5, 25, 100])
def test_lasting_states_do_not_depend_on_rate_noise_or_origin(rate):
    walk = scene("passing_left", rate, offset=1.0, noise=0.01, seed=rate)
    assert lasting(moved(walk, 2.0, (5e5, 6e6), 1.7e9)) == PASS_STATES[::2]


def test_lasting_states_are_the_same_on_separate_irregular_clocks():
    walk, random = scene("blocking", 200), np.random.default_rng(0)
    human, robot = (
        qtc.Trajectory(walk.times[kept], xy[kept])
        for xy, share in ((walk.human_xy, 0.06), (walk.robot_xy, 0.2))
        for kept in [random.random(len(xy)) < share]
    )
    assert lasting(qtc.Encounter.from_trajectories(human, robot)) == lasting(walk)
    assert lasting(walk)[-1] == "0000"


def test_tracker_noise_on_someone_standing_does_not_flicker():
    times = np.arange(0, 20, 0.04)
    human = np.random.default_rng(1).normal([3, 0], 0.02, (len(times), 2))
    robot = np.zeros_like(human)
    assert len(qtc.encode(human, robot, times)) > 100
    steady = qtc.encode(human, robot, times, smoothing=qtc.Smoothing())
    assert len(steady) <= 3
    assert steady.durations[steady.numbers == 41].sum() > 19


@given(st.integers(0, 10_000), st.booleans(), st.booleans(), st.booleans())
def test_streaming_equals_batch(seed, collapse, validate, smooth):
    human, robot, times = wandering(seed, gaps=True)
    settings = {"variant": "bc", "collapse": collapse, "validate": validate}
    settings["smoothing"] = qtc.Smoothing() if smooth else None
    encoder = qtc.StreamingEncoder(**settings)
    parts = [*map(encoder.update, times, human, robot), encoder.finish()]
    batch = qtc.encode(human, robot, times, **settings)
    for name in ("symbols", "start_times", "end_times"):
        streamed = np.concatenate([getattr(part, name) for part in parts])
        np.testing.assert_array_equal(streamed, getattr(batch, name))


@pytest.mark.parametrize("smoothing", [None, qtc.Smoothing()])
def test_a_crowd_gives_what_each_nearby_pair_gives(smoothing):
    first, second, times = wandering(1)
    crowd = np.stack([first, second, wandering(2)[0], first + 100], axis=1)
    pairs = qtc.encode_pairs(crowd, times, max_distance=20, smoothing=smoothing)
    assert list(pairs) == list(combinations(range(3), 2))
    for (one, other), sequence in pairs.items():
        alone = qtc.encode(crowd[:, one], crowd[:, other], times, smoothing=smoothing)
        assert sequence.labels == alone.labels


def test_a_pair_is_encoded_only_while_near():
    times = np.arange(11.0)
    walker = qtc.Trajectory(times, np.outer(times, [1, 0]))
    late = qtc.Trajectory(times[2:], [[10, 0]] * 9)
    (sequence,) = qtc.encode_pairs({"a": walker, "b": late}, max_distance=3).values()
    assert (sequence.labels, sequence.start_times[0]) == (["-000"], 7)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"human_xy": [[0, 0]]}, "2 positions for 1 frames"),
        ({"human_xy": [0, 0]}, "shape"),
        ({"times": [1, 1]}, "must increase"),
        ({"times": [0, np.nan]}, "finite"),
        ({"variant": "d"}, "variant"),
        ({"dead_band": -1}, "dead_band"),
    ],
)
def test_bad_arguments_are_named(change, message):
    with pytest.raises(ValueError, match=message):
        qtc.encode(**{"human_xy": [[0, 0], [1, 0]], "robot_xy": [[5, 0], [5, 0]], **change})


def test_an_encounter_knows_its_distance_and_time_to_collision():
    times = np.arange(0, 2.01, 0.1)
    head_on = qtc.Encounter(times, np.outer(5 - times, [1, 0]), np.outer(times, [0.5, 0]))
    assert head_on.measures() == pytest.approx(
        {"duration": 2, "least_distance": 2, "least_time_to_collision": (2 - 0.5) / 1.5}
    )
    assert scene("passing_left").least_time_to_collision() == np.inf
