"""A scenario packed with its map, for a worker that cannot see our disk."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from crowd import GridMap
from hrsi_sim.scenarios import Scenario

MAP = "map.yaml"

Files = tuple[tuple[str, bytes], ...]


@dataclass(frozen=True, slots=True)
class Parcel:
    scenario: Scenario
    files: Files

    @classmethod
    def pack(cls, scenarios: list[Scenario]) -> list[Self]:
        """Scenarios on one map share one copy of it."""
        maps = {path: _map_files(path) for path in dict.fromkeys(each.map for each in scenarios)}
        return [cls(scenario, maps[scenario.map]) for scenario in scenarios]

    @contextmanager
    def opened(self) -> Iterator[Scenario]:
        if not self.files:
            yield self.scenario
            return
        with tempfile.TemporaryDirectory(prefix="hrsi-map-") as folder:
            for name, content in self.files:
                Path(folder, name).write_bytes(content)
            copy = Path(folder, MAP)
            try:
                yield self.scenario.model_copy(update={"map": copy})
            except ValueError as error:
                raise ValueError(str(error).replace(str(copy), str(self.scenario.map))) from error


def _map_files(path: Path | None) -> Files:
    if path is None:
        return ()
    with tempfile.TemporaryDirectory(prefix="hrsi-map-") as folder:
        GridMap.load(path).save(Path(folder, MAP))
        return tuple((file.name, file.read_bytes()) for file in sorted(Path(folder).iterdir()))
