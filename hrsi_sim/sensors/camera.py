"""A semantic camera: it reports what is in view, and makes no picture."""

import math
from collections.abc import Iterator, Sequence
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from hrsi_sim.bodies.robot import Pose
from hrsi_sim.bodies.walls import Walls
from hrsi_sim.sensors.mounting import Mount, Name, SensorModel, Surroundings, Things, mounted
from hrsi_sim.sensors.panning import Panning
from hrsi_sim.sensors.response import Rate, distort
from hrsi_sim.settings import Chance

WALL_TOLERANCE = 0.05  # m; what hangs on a wall is not behind it


class CameraModel(SensorModel):
    """`distortion` maps the true distance to the one that is read."""

    name: Name = "Camera"
    rate: Rate = 5.0
    mount: Mount = (0.0, 0.0, 0.0)
    field_of_view: Annotated[float, Field(gt=0, le=math.tau + 1e-3)] = 1.0  # rad
    min_range: Annotated[float, Field(ge=0, le=1)] = 0.0  # m
    max_range: Annotated[float, Field(gt=1, le=200)] = 6.0  # m
    range_noise: Annotated[float, Field(ge=0, le=1)] = 0.01  # one deviation, as a share of it
    bearing_noise: Annotated[float, Field(ge=0, le=1)] = 0.005  # rad, one standard deviation
    dropout: Chance = 0.0  # that something in view is missed
    max_pan: Annotated[float, Field(ge=0, le=math.pi + 1e-3)] = math.pi  # rad to either side
    pan_rate: Annotated[float, Field(gt=0, le=100)] = 1.0  # rad/s
    sweeps: bool = False  # it pans from side to side by itself


class Sighting(NamedTuple):
    id: int
    label: str
    distance: float  # m
    bearing: float  # rad to the left of where the camera looks


class CameraFrame(NamedTuple):
    time: float  # s
    pan: float  # rad
    sightings: list[Sighting]  # the nearest first
    mount: Pose  # the camera on the robot, with its pan

    def positions(self, pose: Sequence[float]) -> np.ndarray:
        """Where the sightings are on the map, if the robot is at `pose`."""
        x, y, yaw = mounted(pose, self.mount)
        distances, bearings = np.reshape([each[2:] for each in self.sightings], (-1, 2)).T
        return np.column_stack(
            [x + distances * np.cos(yaw + bearings), y + distances * np.sin(yaw + bearings)]
        )

    def rows(self) -> Iterator[tuple[str, Sequence[float]]]:
        for each in self.sightings:
            yield each.label, (each.id, each.distance, each.bearing, self.pan)


class Camera(Panning):
    """Sees a thing if its centre is in range, in the field of view and behind nothing.

    Args:
        model: its settings.
        seed: a seed or a generator, for its noise.
    """

    model: CameraModel

    def __init__(
        self, model: CameraModel | None = None, seed: int | np.random.Generator = 0
    ) -> None:
        super().__init__(model or CameraModel(), seed)

    def see(
        self, time: float, pose: Sequence[float], things: Things, walls: Walls | None = None
    ) -> CameraFrame:
        """Pan for the time since the last view, and look.

        Args:
            time: in s.
            pose: the robot's x and y in m, and its yaw in rad.
            things: what there is to see.
            walls: which hide what is behind them.

        Returns:
            The sightings, with their distances in m and bearings in rad.
        """
        model = self.model
        self._turn_until(time)
        mount = (*model.mount[:2], model.mount[2] + self.pan)
        rows, distances, bearings = self.in_view(mounted(pose, mount), things, walls)
        normal = self.random.standard_normal((2, len(rows)))
        distances = distort(model.distortion, distances) * (1 + model.range_noise * normal[0])
        bearings = bearings + model.bearing_noise * normal[1]
        found = self.random.random(len(rows)) >= model.dropout
        sightings = [
            Sighting(int(things.ids[row]), things.labels[row], max(distance, 0.0), bearing)
            for row, distance, bearing in zip(
                rows[found], distances[found].tolist(), bearings[found].tolist(), strict=True
            )
        ]
        return CameraFrame(time, self.pan, sightings, mount)

    def read(self, around: Surroundings) -> CameraFrame:
        """Look at the world `around` the robot."""
        return self.see(around.time, around.pose, around.things, around.walls)

    def in_view(
        self, eye: Pose, things: Things, walls: Walls | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows, true distances and true bearings of what a camera at `eye` can see."""
        model = self.model
        places = (things.positions @ [1, 1j] - complex(*eye[:2])) * np.exp(-1j * eye[2])
        distances, bearings = np.abs(places), np.angle(places)
        in_range = (model.min_range <= distances) & (distances <= model.max_range)
        rows = np.flatnonzero(in_range & (np.abs(bearings) <= model.field_of_view / 2))
        if walls is not None:
            directions = np.column_stack([np.cos(bearings[rows]), np.sin(bearings[rows])])
            free = walls.cast(eye, directions, model.max_range)
            rows = rows[distances[rows] <= free + WALL_TOLERANCE]
        screens = np.flatnonzero((things.radii > 0) & (distances < model.max_range))
        along_sight = places[screens] * np.exp(-1j * bearings[rows, None])
        radii = things.radii[screens]
        between = (along_sight.real > 0) & (along_sight.real < distances[rows, None] - radii)
        rows = rows[~(between & (np.abs(along_sight.imag) < radii)).any(axis=1)]
        rows = rows[np.argsort(distances[rows], kind="stable")]
        return rows, distances[rows], bearings[rows]
