"""A stored run."""

import math
import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import shapely
from pydantic import BaseModel, Field, ValidationError

from crowd import GridMap
from hrsi_sim.events import NO_ROBOT
from hrsi_sim.people.kinds import PLAIN
from hrsi_sim.people.register import ALONE
from hrsi_sim.runs import tables
from hrsi_sim.runs.older_people import people_in
from hrsi_sim.scenarios import Scenario
from qtc import EncounterClassifier
from qtc.storage import read_json
from tracking import LegDetector, Scan, StaticMap

if TYPE_CHECKING:  # slow to import, and a run is stored and summed up without them
    import pandas as pd

    from hrsi_sim.runs.footage import Footage
    from hrsi_sim.sensors import RgbdFrame
    from qtc import Dataset
    from qtc.files.listings import Progress


class Manifest(BaseModel):
    """The contents of run.json. It is written last, so it lists only complete chunks."""

    format: Literal["hrsi-run"] = "hrsi-run"
    version: int = tables.VERSION
    seed: int
    classes: list[str]
    packages: dict[str, str]
    robots: int = Field(default=1, ge=1)
    chunk_seconds: float = Field(ge=1, allow_inf_nan=False)
    chunks: int = Field(default=0, ge=0)
    simulated_seconds: float = Field(default=0.0, ge=0, allow_inf_nan=False)
    finished: bool = False
    chunks_without_people: int = Field(default=0, ge=0)  # written before version 3 had that table
    seats: int | None = Field(default=None, ge=1)  # of a live session: the most robots it may have

    @property
    def id_stride(self) -> int:
        """An encounter's id, divided by this, leaves that of its robot."""
        return self.seats or self.robots

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / tables.MANIFEST
        if not path.is_file():
            raise FileNotFoundError(
                f"{folder}: there is no {tables.MANIFEST}, so this is not a run. "
                "Give a folder that `hrsi run` wrote."
            )
        try:
            values = read_json(path, "run")
            version = _Header.model_validate(values).version
            if version > tables.VERSION:
                raise ValueError(
                    f"{path}: the run has format version {version}, and this release reads "
                    f"up to {tables.VERSION}. Upgrade hrsi-sim to open it."
                )
            manifest = cls.model_validate(values)
            if version < 3:
                manifest.chunks_without_people = manifest.chunks
            return manifest
        except ValidationError as error:
            fault = error.errors()[0]
            problem = ": ".join([*map(str, fault["loc"]), fault["msg"]])
            raise ValueError(f"{path} is damaged ({problem}). Restore it, or run again.") from None


class _Header(BaseModel):
    version: int


class Run:
    """The tables, map and scenario of one simulation, read as they are needed.

    Get one from `simulate`, or from `Run.open` with its folder.
    """

    def __init__(self, path: Path, manifest: Manifest) -> None:
        self.path = path
        self.seed = manifest.seed
        self.classes = manifest.classes
        self.simulated_seconds = manifest.simulated_seconds
        self.finished = manifest.finished
        self._manifest = manifest
        self._outlines: tuple[float, Any] = -1.0, None  # up to when those events were read
        self._latest: dict[str, tuple[int, pa.Table]] = {}

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        """Open the run in a folder. It may be unfinished, or still being written."""
        return cls(Path(path), Manifest.read(Path(path)))

    @cached_property
    def scenario(self) -> Scenario:
        """The scenario as it ran. With `seed`, it repeats the run."""
        return Scenario.load(self.path / tables.SCENARIO)

    @cached_property
    def grid(self) -> GridMap:
        """The robot's map."""
        return GridMap.load(self.path / tables.MAP)

    @cached_property
    def building(self) -> GridMap:
        """The walls that the laser met: `grid`, with the clutter that the robot's map lacks."""
        path = self.path / tables.CLUTTERED_MAP
        return GridMap.load(path) if self.scenario.dynamicness and path.exists() else self.grid

    @property
    def name(self) -> str:
        """The scenario's name."""
        return self.scenario.name

    @property
    def robot_radius(self) -> float:
        """The radius of the robot's body, in m."""
        return self.scenario.robot.body.radius

    @property
    def robot_radii(self) -> list[float]:
        """By id."""
        return [robot.body.radius for robot in self.scenario.robots]

    @property
    def whole(self) -> "Run":
        """The run with all of its robots."""
        return self

    def of_robot(self, robot: int) -> "Run":
        """The run as one robot had it: only that robot's rows, and its scenario."""
        whole, count = self.whole, self._manifest.robots
        if robot not in range(count):
            raise ValueError(f"{self.path} has no robot {robot}. Their ids are 0 to {count - 1}.")
        return whole if count == 1 else _RobotsShare(whole, robot)

    def by_robot(self) -> list["Run"]:
        """This run as `of_robot` gives it, for each robot in turn."""
        return [self.of_robot(robot) for robot in range(self._manifest.robots)]

    @property
    def goals(self) -> np.ndarray:
        """The places that people walk to."""
        return np.array(list(self.scenario.places.values()))

    @property
    def fixtures(self) -> dict[str, np.ndarray]:
        """The corners of each door or movable piece. The events say when it is present."""
        return {
            name: np.array(each.shape) for name, each in self.scenario.calendar.fixtures.items()
        }

    def furniture_at(self, time: float) -> list[np.ndarray]:
        """The corners of each piece of the scenario's furniture, and of its scenes' at a time."""
        own = [piece.corners for piece in self.scenario.furniture]
        if not self.scenario.scenes:
            return own
        if self._outlines[0] != self.simulated_seconds:  # a live run grows
            self._outlines = self.simulated_seconds, self.table("events").query("kind == 'outline'")
        times, outlines = (self._outlines[1][name].to_numpy() for name in ("time", "value"))
        latest = outlines[times == times[times <= time].max(initial=0.0)]
        return own + [shapely.get_coordinates(each)[:-1] for each in shapely.from_wkt(latest)]

    def table(
        self, name: str, start: float | None = None, end: float | None = None
    ) -> "pd.DataFrame":
        """The rows of a table, in a range of time.

        Args:
            name: "truth", "robot", "tracks", "scans", "states", "encounters", "events",
                "readings", "people" or "postures".
            start: in s since the run began, and included. By default, the beginning.
            end: likewise. By default, the end.

        Returns:
            A table. An encounter is included if any of it lies in the range, and
            "people" has everyone who had come by `end`.
        """
        if name not in tables.COLUMNS:
            raise ValueError(f'There is no table "{name}". Use {", ".join(tables.COLUMNS)}.')
        start = None if name == "people" else start
        start, end = -np.inf if start is None else start, np.inf if end is None else end
        last = self._chunk_at(end) + (name in tables.WRITTEN_LATE)
        parts = [self._schema(name).empty_table()]
        for chunk in range(self._chunk_at(start), min(last + 1, self._manifest.chunks)):
            rows = self._read(name, chunk)
            begins, ends = ("start", "end") if name == "encounters" else ("time", "time")
            wanted = (rows[ends].to_numpy() >= start) & (rows[begins].to_numpy() <= end)
            parts.append(rows if wanted.all() else rows.filter(wanted))
        found = pa.concat_tables(parts).to_pandas(use_threads=False)
        # Older chunks, and the first that follows them, list again those who are still there.
        return found.drop_duplicates("id", ignore_index=True) if name == "people" else found

    def dataset(
        self, *, label_column: str = "true_label", progress: "Progress | None" = None
    ) -> "Dataset":
        """Its encounters in the order of their starts, to train on or to score against.

        The paths are those that the robot perceived, and `truths` has the exact ones. People whom
        perception never found are not among them.

        Args:
            label_column: "true_label", or "variant" or "outcome" to learn those instead.
            progress: is called with the fraction done.
        """
        from hrsi_sim.runs.encounters import dataset_of  # needs pandas

        return dataset_of(self, label_column, progress)

    def kinds_and_groups(self) -> "pd.DataFrame":
        """The rows of "people", by id, of those who are of a kind or in a group.

        It is quick on older runs too, which have nobody of the sort.
        """
        chunks = range(self._manifest.chunks_without_people, self._manifest.chunks)
        parts = [self._schema("people").empty_table(), *(self._read("people", n) for n in chunks)]
        people = pa.concat_tables(parts).to_pandas(use_threads=False).set_index("id")
        return people[(people["kind"] != PLAIN) | (people["group"] != ALONE)]

    def scan_at(self, time: float, robot: int = 0) -> Scan | None:
        """The last scan that the robot with this id recorded up to `time`, in s, or else None."""
        here = self._chunk_at(time)
        for chunk in (here, here - 1):
            if not 0 <= chunk < self._manifest.chunks:
                continue
            rows = self._read("scans", chunk)
            count = int(np.searchsorted(rows["time"].to_numpy(), time + 1e-6))
            if len(own := np.flatnonzero(rows["robot"].to_numpy()[:count] == robot)):
                row = rows.slice(own[-1], 1).to_pylist()[0]
                counts = np.frombuffer(row["ranges"], tables.RANGE_TYPE)
                ranges = np.where(counts, counts * tables.RANGE_UNIT, np.inf)
                pose = (row["x"], row["y"], row["yaw"])
                return self.scenario.robots[robot].laser.scan(row["time"], ranges, pose)
        return None

    @property
    def cameras(self) -> list[tuple[int, str]]:
        """The robot and the name of each rendered camera that `frame_at` can draw."""
        record, robots = self.scenario.record, enumerate(self.scenario.robots)
        if record.truth is None or record.robot is None:
            return []
        return [(id, model.name) for id, robot in robots for model in robot.sensors.rgbd]

    def frame_at(
        self, time: float, robot: int = 0, camera: str | None = None
    ) -> "RgbdFrame | None":
        """A rendered camera's last frame up to `time`, drawn again from the tables.

        Args:
            time: in s.
            robot: its id.
            camera: its name. By default, the robot's first.

        Returns:
            None before the first frame, and while the robot sleeps or is absent.
        """
        if not math.isfinite(time):
            raise ValueError(f"The time is {time}. Give seconds from the start.")
        models = self.of_robot(robot).scenario.robot.sensors.rgbd
        if not (found := [model for model in models if camera in (None, model.name)]):
            raise ValueError(
                f"Robot {robot} of {self.path} has no such camera. Its `sensors.rgbd` lists: "
                f"{', '.join(model.name for model in models) or 'none'}."
            )
        return self._footage.frame_at(time, robot, found[0])

    @cached_property
    def _footage(self) -> "Footage":
        from hrsi_sim.runs.footage import Footage  # needs pandas

        return Footage(self)

    def stored_model(self) -> EncounterClassifier | None:
        """The classifier that the run used, unless that was a predictor of a user's."""
        path = self.path / tables.MODEL
        return EncounterClassifier.load(path) if path.is_file() else None

    def legs_in(self, scan: Scan) -> np.ndarray:
        """What the robot's detector finds in a scan. A user's detector is never run for this."""
        return self._detector.detect(scan) if self._detector else np.empty((0, 2))

    @cached_property
    def _detector(self) -> LegDetector | None:
        choice, grid = self.scenario.robot.perception.detector, self.grid
        static_map = StaticMap(grid.free, grid.resolution, grid.origin)
        return choice.build(static_map=static_map) if choice.is_built_in else None

    def _rows(self, name: str) -> list[dict[str, Any]]:
        """Those of a small table, for all robots, without waiting for pandas to load."""
        chunks = (self._read(name, chunk) for chunk in range(self._manifest.chunks))
        return [row for chunk in chunks for row in chunk.to_pylist()]

    def _schema(self, name: str) -> pa.Schema:
        return tables.schema(name, self.classes, self._manifest.id_stride)

    def _chunk_at(self, time: float) -> int:
        """A chunk holds the times after its start, up to and including its end."""
        chunk = np.ceil(time / self._manifest.chunk_seconds) - 1
        return int(np.clip(chunk, 0, max(self._manifest.chunks - 1, 0)))

    def _read(self, name: str, chunk: int) -> pa.Table:
        if self._latest.get(name, (None,))[0] != chunk:
            path = tables.chunk_path(self.path, name, chunk)
            if name == "people" and chunk < self._manifest.chunks_without_people:
                return people_in(self._read("truth", chunk), self._read("events", chunk))
            if name in tables.SPARSE and not path.exists():
                return self._schema(name).empty_table()
            with path.open("rb") as file:
                try:
                    stored = pq.ParquetFile(file, page_checksum_verification=True)
                    rows = stored.read(use_threads=False)
                    if (added := tables.ADDED.get(name)) and added not in rows.column_names:
                        rows = rows.append_column(added, pa.nulls(len(rows), pa.float64()))
                    if rows.schema != self._schema(name):
                        rows = rows.cast(self._schema(name))
                except (pa.ArrowException, ValueError, OSError) as error:
                    raise ValueError(
                        f"{path} is damaged ({str(error).strip()}). Restore it, or run again."
                    ) from None
            self._latest[name] = chunk, rows
        return self._latest[name][1]


class _RobotsShare(Run):
    def __init__(self, whole: Run, robot: int) -> None:
        super().__init__(whole.path, whole._manifest)
        self._whole, self._robot = whole, robot
        alone = {"robot": whole.scenario.robots[robot], "other_robots": ()}
        self.scenario = whole.scenario.model_copy(update=alone)

    @property
    def whole(self) -> Run:
        return self._whole

    def by_robot(self) -> list[Run]:
        return [self]

    def table(
        self, name: str, start: float | None = None, end: float | None = None
    ) -> "pd.DataFrame":
        rows = self._whole.table(name, start, end)
        if name in ("truth", "people", "postures"):
            return rows
        if name == "states":
            owners = rows["encounter"] % self._manifest.id_stride
        else:
            owners = rows["id" if name == "robot" else "robot"]
        return rows[owners.isin([self._robot, NO_ROBOT])].reset_index(drop=True)

    def scan_at(self, time: float, robot: int = 0) -> Scan | None:
        return self._whole.scan_at(time, self._robot)

    def frame_at(
        self, time: float, robot: int = 0, camera: str | None = None
    ) -> "RgbdFrame | None":
        return self._whole.frame_at(time, self._robot, camera)
