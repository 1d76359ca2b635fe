"""Files from the first release, which every later one has to open. Never make them again."""

from pathlib import Path

import qtc

STORED = Path(__file__).with_name("stored")


def test_the_first_model_format_labels_the_first_data_set_format():
    model = qtc.EncounterClassifier.load(STORED / "model-1.json")
    dataset = qtc.Dataset.load(STORED / "dataset-1")
    assert dataset.labels == ["passing_left", "blocking", "blocking"]
    assert dataset.encounters[2] is None
    assert model.predict(dataset.encounters[:2]).tolist() == dataset.labels[:2]
