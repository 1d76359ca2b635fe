import pytest

import qtc
from tests.qtc.scenes import varied_scenes


@pytest.fixture(scope="session")
def model():
    """A small classifier of the drawn scenes. Tests must not change it."""
    return qtc.EncounterClassifier(n_states=4, epochs=10).fit(*varied_scenes(20))


@pytest.fixture(scope="session")
def default_model():
    return qtc.EncounterClassifier.default()


@pytest.fixture
def write(tmp_path):
    def write(content, name="walk.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
