"""Writes a run folder, so that it opens whenever the writing stops."""

import shutil
from importlib import metadata
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from hrsi_sim.experiments import tables
from hrsi_sim.experiments.run import Manifest
from hrsi_sim.files import written_whole
from hrsi_sim.scenarios import Scenario
from hrsi_sim.scenarios.site import Site
from qtc import EncounterClassifier

PACKAGES = ("hrsi-sim", "numba", "numpy", "scipy")  # whose versions can change a result


def check_vacant(folder: Path, force: bool) -> None:
    """Refuse a folder that holds anything but a run that may be replaced."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not (folder / tables.MANIFEST).is_file():
        raise FileExistsError(f"{folder} exists and is not a run. Choose a new or empty folder.")
    if not force:
        raise FileExistsError(
            f"{folder} already holds a run. Choose another folder, or replace it with --force."
        )


class RunFolder:
    def __init__(self, path: Path, seed: int, classes: list[str]) -> None:
        self.path = path
        self.manifest = Manifest(seed=seed, classes=classes, packages=_package_versions())

    def begin(self, scenario: Scenario, site: Site, model: EncounterClassifier) -> None:
        """Store all that is needed to repeat the run. Files that are not ours are left alone."""
        self._write_manifest()
        for table in tables.COLUMNS:
            if (self.path / table).exists():
                shutil.rmtree(self.path / table)
        site.building.save(self.path / tables.MAP)
        model.save(self.path / tables.MODEL)
        resolved = scenario.changed(
            {
                "map": tables.MAP,
                "floor": None,
                "places": site.places,
                "robot.waypoints": site.waypoints.tolist(),
            }
        )
        with written_whole(self.path / tables.SCENARIO) as file:
            file.write(resolved.to_yaml().encode())

    def append(self, rows: dict[str, pa.Table], time: float, finished: bool) -> None:
        manifest = self.manifest
        for name, table in rows.items():
            with written_whole(tables.chunk_path(self.path, name, manifest.chunks)) as file:
                pq.write_table(table, file, use_dictionary=["time", "id", "robot"])
        manifest.chunks += 1
        manifest.simulated_seconds, manifest.finished = time, finished
        self._write_manifest()

    def _write_manifest(self) -> None:
        with written_whole(self.path / tables.MANIFEST) as file:
            file.write(self.manifest.model_dump_json(indent=2).encode())


def _package_versions() -> dict[str, str]:
    return {name: found.version for name in PACKAGES for found in metadata.distributions(name=name)}
