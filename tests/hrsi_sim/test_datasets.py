import numpy as np
import pytest

from hrsi_sim import Perception, Scenario, make_dataset
from qtc import EncounterClassifier

SIDED = ["passing", "crossing", "robot_overtaking", "human_overtaking"]
LABELS = {f"{kind}_{side}" for kind in SIDED for side in ("left", "right")} | {"blocking", "none"}


def staged_as(dataset, kind):
    """Label and true path, in the robot's frame as ahead + left * 1j, of each such encounter."""
    for label, variant, truth in zip(
        dataset.labels, dataset.details["variant"], dataset.truths, strict=True
    ):
        if label.startswith(kind) and variant != "ignoring" and truth:
            yield label, (truth.human_xy - truth.robot_xy) @ [1, 1j] * np.exp(-1j * truth.robot_yaw)


def test_every_label_and_type_of_blocker_occurs(staged):
    assert len(staged) == 300
    assert set(staged.labels) == LABELS
    assert {"head_on", "late", "mirror", "doorway", "close", "pausing", "ignoring"} <= set(
        staged.details["variant"]
    )


def test_the_robots_stop_does_not_give_the_answer_away(staged):
    kinds = np.array([label.split("_")[0] for label in staged.labels])
    stopped = np.array(staged.details["robot_stopped"])
    assert stopped[kinds == "passing"].mean() >= 0.3
    assert (~stopped[kinds == "blocking"]).mean() >= 0.3


@pytest.mark.parametrize("kind", ["passing", "robot_overtaking", "human_overtaking"])
def test_people_go_by_on_the_side_that_they_meant_to(staged, kind):
    def level(path):
        return path[(np.abs(path.real) + 0.2 * np.abs(path.imag)).argmin()]

    as_meant = [
        (level(path).imag > 0) == label.endswith("left") for label, path in staged_as(staged, kind)
    ]
    assert np.mean(as_meant) >= 0.9


def test_crossers_go_from_their_side_to_the_other(staged):
    as_meant = [
        (path[0].imag > path[-1].imag) == label.endswith("left")
        for label, path in staged_as(staged, "crossing")
    ]
    assert np.mean(as_meant) >= 0.9


def test_blockers_get_into_the_robots_way(staged):
    in_the_way = [
        ((path.real > 0) & (path.real < 3.5) & (np.abs(path.imag) < 0.5)).sum() >= 8
        for _, path in staged_as(staged, "blocking")
    ]
    assert np.mean(in_the_way) >= 0.9


def test_positions_come_through_the_tracker(staged):
    errors = [
        np.nanmedian(
            np.abs(seen.human_xy[:, 0] - np.interp(seen.times, true.times, true.human_xy[:, 0]))
        )
        for seen, true in zip(staged.encounters, staged.truths, strict=True)
        if seen and true
    ]
    assert 0.002 < np.median(errors) < 0.1


def test_the_default_model_reads_encounters_with_a_new_seed(staged):
    seen = [index for index, encounter in enumerate(staged.encounters) if encounter]
    predicted = EncounterClassifier.default().predict([staged.encounters[index] for index in seen])
    assert (predicted == np.array(staged.labels)[seen]).sum() / len(staged) >= 0.88


def test_the_same_seed_gives_the_same_encounters():
    first, again, other = (make_dataset(3, [Scenario.load("hall")], seed) for seed in (5, 5, 6))
    assert [e.to_csv() for e in first.encounters] == [e.to_csv() for e in again.encounters]
    assert first.details["intention_start"] != other.details["intention_start"]


@pytest.mark.parametrize("given", ["hall", ["hall"], Scenario.load("hall")])
def test_one_scenario_or_its_name_will_do(given):
    assert list(make_dataset(1, given).details["map"]) == ["hall"]


def test_an_encounter_that_perception_closes_late_is_not_missed():
    slow = Perception(monitor={"lost_after": 10.0, "parted_by": 99.0})
    assert make_dataset(8, "hall", perception=slow).encounters.count(None) <= 1


def test_a_map_with_no_room_is_refused():
    with pytest.raises(ValueError, match="no stretch of free space"):
        make_dataset(1, Scenario(floor={"rooms": [[0, 0, 3, 0.6]]}))


def test_a_scenario_in_which_nobody_meets_the_robot_is_given_up(monkeypatch):
    monkeypatch.setattr("hrsi_sim.datasets.sampling.LONGEST_DROUGHT", 120.0)
    nobody_is_near = Perception(monitor={"start_distance": 0.1})
    with pytest.raises(ValueError, match="no encounter can be simulated"):
        make_dataset(1, "hall", perception=nobody_is_near)


def test_varied_robots_differ_in_speed():
    data = make_dataset(4, ["hall"] * 4, varied=True)
    speeds = [np.abs(np.gradient(e.robot_xy @ (1, 1j), e.times)).max() for e in data.truths]
    assert max(speeds) > 1.5 * min(speeds)


def test_hard_encounters_are_those_that_the_model_gets_wrong():
    model = EncounterClassifier.default().set_params(unknown_rate=0)
    hard = make_dataset(5, open_ground=True, hard_for=model)
    assert len(hard) == 5
    assert model.score(hard.encounters, hard.labels) == 0
