import numpy as np
import pytest
import shapely

import hrsi_sim
from crowd import GridMap
from tests.hrsi_sim.cluster import one_worker_cluster


@pytest.fixture(scope="session")
def room():
    """An empty room from (0, 0) to (12, 6)."""
    return GridMap.from_polygon(shapely.box(0, 0, 12, 6))


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def office_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("office") / "run"
    return hrsi_sim.simulate(hrsi_sim.Scenario.load("office"), seed=3, duration=700.0, out=folder)


@pytest.fixture(scope="session")
def staged():
    return hrsi_sim.make_dataset(300, seed=77)


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """A Dask scheduler with one worker."""
    pytest.importorskip("distributed", reason="needs the extra [cluster]")
    with one_worker_cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster
