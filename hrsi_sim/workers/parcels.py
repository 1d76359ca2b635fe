"""A scenario packed with its map and its recording, for a worker that cannot see our disk."""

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
        """Scenarios share one copy of each map and each recording."""
        maps = {path: _map_files(path) for path in dict.fromkeys(each.map for each in scenarios)}
        recordings = {
            path: ((_packed_name(path), path.read_bytes()),) if path else ()
            for path in dict.fromkeys(map(_recording, scenarios))
        }
        return [cls(each, maps[each.map] + recordings[_recording(each)]) for each in scenarios]

    @contextmanager
    def opened(self) -> Iterator[Scenario]:
        if not self.files:
            yield self.scenario
            return
        with tempfile.TemporaryDirectory(prefix="hrsi-map-") as folder:
            for name, content in self.files:
                Path(folder, name).write_bytes(content)
            scenario, copies = self.scenario, {}
            if scenario.map:
                copies[scenario.map] = Path(folder, MAP)
                scenario = scenario.model_copy(update={"map": copies[scenario.map]})
            if replay := scenario.people.replay:
                copies[replay.file] = Path(folder, _packed_name(replay.file))
                replay = replay.model_copy(update={"file": copies[replay.file]})
                people = scenario.people.model_copy(update={"replay": replay})
                scenario = scenario.model_copy(update={"people": people})
            try:
                yield scenario
            except ValueError as error:
                message = str(error)
                for original, copy in copies.items():
                    message = message.replace(str(copy), str(original))
                raise ValueError(message) from error


def _recording(scenario: Scenario) -> Path | None:
    return scenario.people.replay.file if scenario.people.replay else None


def _packed_name(recording: Path) -> str:
    return "recording" + "".join(recording.suffixes)


def _map_files(path: Path | None) -> Files:
    if path is None:
        return ()
    with tempfile.TemporaryDirectory(prefix="hrsi-map-") as folder:
        GridMap.load(path).save(Path(folder, MAP))
        return tuple((file.name, file.read_bytes()) for file in sorted(Path(folder).iterdir()))
