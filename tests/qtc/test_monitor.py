import numpy as np
import pytest

import qtc
from tests.qtc.scenes import scene

TIMES = np.arange(150) / 10


def passer(time, offset=0.9):
    return [9 - 1.1 * time, offset]


def follow(monitor, people, times=TIMES):
    """`people(time)` gives positions by track. The robot drives along +x at 0.5 m/s."""
    finished = []
    for time in times:
        seen = people(time)
        finished += monitor.update(time, (time / 2, 0.0), 0.0, list(seen), list(seen.values()))
    return finished


def test_each_person_gets_an_encounter_from_arriving_to_leaving(model):
    def people(time):
        return {4: passer(time), 7: passer(time - 1, -1.0), 9: passer(time, 8.0)}

    left, right = follow(qtc.EncounterMonitor(model), people)
    assert [(each.id, each.track, each.label) for each in (left, right)] == [
        (0, 4, "passing_left"),
        (1, 7, "passing_right"),
    ]
    assert (left.start, left.end) == pytest.approx((2.6, 9.0))
    assert left.least_distance == pytest.approx(0.9, abs=0.01)
    assert left.probabilities.shape == (len(left.times), len(model.classes_))


def test_without_a_model_it_only_finds_encounters():
    (found,) = follow(qtc.EncounterMonitor(None), lambda time: {1: passer(time)})
    assert found.label == "unknown"
    assert str(qtc.State.from_number(found.states[-1])) == "++++"


@pytest.mark.parametrize("resumed", [5.8, 4.6], ids=["after a gap", "overlapping"])
def test_a_broken_track_is_joined(resumed):
    def people(time):
        return {track: passer(time) for track, seen in ((1, time < 5), (2, time > resumed)) if seen}

    (found,) = follow(qtc.EncounterMonitor(), people)
    assert (found.tracks, found.start, found.end) == ((1, 2), 2.6, 9.0)


def test_someone_else_does_not_continue_a_lost_track():
    found = follow(
        qtc.EncounterMonitor(), lambda t: {1: passer(t)} if t < 5 else {2: passer(t, -1.5)}
    )
    assert [each.tracks for each in found] == [(1,), (2,)]


def test_someone_who_leaves_and_comes_back_is_met_twice():
    def people(time):
        return {1: [time / 2 + 4 - abs(time - 6), 1.0]}  # 4 m ahead at 6 s

    monitor = qtc.EncounterMonitor()
    first, second = follow(monitor, people, TIMES[:120]) + monitor.finish()
    assert (first.start, first.end, second.start) == (0, 6, 6.1)


def test_flickers_are_dropped_and_length_is_bounded():
    monitor = qtc.EncounterMonitor(settings=qtc.MonitorSettings(max_duration=6))
    found = follow(monitor, lambda t: {1: [t / 2, 2]} | ({2: [1, -1]} if 1 < t < 1.5 else {}))
    found += monitor.finish()
    assert [each.track for each in found] == [1, 1, 1]
    assert max(each.end - each.start for each in found) <= 6


def test_active_probabilities_are_those_of_the_timeline(model):
    monitor, walk, seen = qtc.EncounterMonitor(model), scene("blocking", speed=0.8), []
    for time, human, robot in zip(walk.times, walk.human_xy, walk.robot_xy, strict=True):
        monitor.update(time, robot, None, np.array([3]), human[None])
        seen.append(monitor.active[3])
    (found,) = monitor.finish()
    np.testing.assert_array_equal(seen[-len(found.times) :], found.probabilities)
    assert monitor.active == {}


@pytest.mark.parametrize("cut", [0, 52, 70])
def test_a_restored_monitor_carries_on_identically(model, cut, tmp_path):
    def people(time):
        return {5: passer(time - 1, -1.0)} | (
            {1 + (time > 5): passer(time)} if abs(time - 5) > 0.3 else {}
        )

    unbroken = follow(qtc.EncounterMonitor(model), people)
    first, second = qtc.EncounterMonitor(model), qtc.EncounterMonitor(model)
    resumed = follow(first, people, TIMES[:cut])
    np.savez(tmp_path / "state.npz", **first.snapshot())
    second.restore(np.load(tmp_path / "state.npz"))
    resumed += follow(second, people, TIMES[cut:])
    assert [(each.id, each.tracks) for each in resumed] == [(0, (1, 2)), (1, (5,))]
    for one, other in zip(unbroken, resumed, strict=True):
        np.testing.assert_array_equal(one.probabilities, other.probabilities)


def test_time_may_not_go_back():
    with pytest.raises(ValueError, match="Time goes from 1"):
        follow(qtc.EncounterMonitor(), lambda _: {}, [1.0, 0.5])
