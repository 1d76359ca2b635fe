"""Small files that would grow huge. `benchmarks/limits.py` times every limit."""

import zipfile

import pytest

import hrsi_sim
import qtc
from hrsi_sim.pipeline import Pipeline
from hrsi_sim.runs.checkpoint import Checkpoints
from qtc import storage

ROOM = "floor: {rooms: [[0, 0, 9, 9]]}\n"
ROUTINE = "{count: 10000, timetable: {'08:00': leave}}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"name: &a {'x' * 100_000}\nplaces: [{'*a, ' * 60}]", "line 2.*5,000,000 characters"),
        ("calendar: {visitors: [{per_hour: 5000}]}", "a day has 120,000 people"),
        (
            "calendar:\n routines:\n" + "".join(f"  r{n}: {ROUTINE}\n" for n in range(11)),
            "a day has 110,000 people",
        ),
        ("duration: 1e300", "31 years"),
    ],
    ids=["aliases", "visitors", "routines", "duration"],
)
def test_a_scenario_past_a_limit(tmp_path, text, message):
    (tmp_path / "big.yaml").write_text(ROOM + text)
    with pytest.raises(ValueError, match=message):
        hrsi_sim.Scenario.load(tmp_path / "big.yaml")


def test_own_keys_win_over_merged_ones_and_earlier_merges_over_later(tmp_path):
    merged = "people: {<<: [{count: 1, stay: 2}, {stay: 3, speed: 1}], count: 4}"
    (tmp_path / "merged.yaml").write_text(ROOM + merged)
    people = hrsi_sim.Scenario.load(tmp_path / "merged.yaml").people
    assert (people.count, people.stay, people.speed) == (4, (2, 2), (1, 1))


def test_checks_count_their_runs_together(tmp_path):
    check = "- {scenario: office, seeds: 60000, expect: {no_contact: true}}\n"
    (tmp_path / "checks.yaml").write_text("checks:\n" + 2 * check)
    with pytest.raises(ValueError, match="120,000 runs"):
        hrsi_sim.check(tmp_path / "checks.yaml", tmp_path / "out")


def test_json_with_too_many_values_is_neither_read_nor_written(tmp_path, monkeypatch):
    (tmp_path / "run.json").write_text("[" + "[]," * 1_100_000 + "[]]")
    for read in qtc.EncounterClassifier.load, lambda path: hrsi_sim.Run.open(path.parent):
        with pytest.raises(ValueError, match=r"run\.json is over the limit"):
            read(tmp_path / "run.json")
    monkeypatch.setattr(storage, "MAX_JSON_VALUES", 5)
    with pytest.raises(ValueError, match="over the limit"):
        storage.write_document(tmp_path / "new.json", "model", 1, {"values": [0] * 9})
    assert not (tmp_path / "new.json").exists()


def test_half_a_surrogate_pair_becomes_text(tmp_path):
    (tmp_path / "a.json").write_text(r'["\ud83d\ude00", "a\ud800"]')
    assert storage.read_json(tmp_path / "a.json", "model") == ["\U0001f600", "a?"]


def test_a_checkpoint_is_not_inflated(tmp_path):
    with zipfile.ZipFile(tmp_path / "checkpoint.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("state.json", " " * 100_000)
    pipeline = Pipeline(hrsi_sim.Scenario.load("corridor"), 0, predict=False)
    with pytest.raises(ValueError, match="unpacks to more"):
        Checkpoints(pipeline).load(tmp_path / "checkpoint.zip")
