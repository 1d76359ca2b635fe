"""What every study is given, what it gives back, and the tools that they share."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pedpy
import shapely
from matplotlib.axes import Axes

import crowd

REAL, SIMULATED, BASELINE = "0.25", "tab:orange", "tab:blue"


@dataclass(frozen=True, slots=True)
class Setup:
    """The conditions of one validation run."""

    data: Path
    dt: float = 0.05  # s
    seed: int = 0
    quick: bool = False

    def crowd(self, area: shapely.Geometry, resolution: float = 0.05) -> crowd.Crowd:
        """An empty crowd on this floor."""
        return crowd.Crowd(crowd.GridMap.from_polygon(area, resolution), self.seed)

    def scatter(self, area: shapely.Geometry, count: int) -> np.ndarray:
        """Places spread evenly but irregularly over an area, clear of its edge."""
        inner, random = area.buffer(-0.21, join_style="mitre"), np.random.default_rng(self.seed)
        left, bottom, right, top = inner.bounds
        spacing = np.sqrt(inner.area / count) * 1.3
        while True:
            x = np.linspace(left, right, int((right - left) / spacing) + 2)
            y = np.linspace(bottom, top, int((top - bottom) / spacing) + 2)
            places = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
            places += random.uniform(-1, 1, places.shape) * max(0.4 * (spacing - 0.35), 0.02)
            places = places.clip((left, bottom), (right, top))
            places = places[shapely.intersects_xy(inner, places)]
            if len(places) >= count:
                return random.permutation(places)[:count]
            spacing *= 0.97


@dataclass(frozen=True, slots=True)
class Check:
    """A figure and the range that it must lie in."""

    name: str
    value: float
    low: float = -np.inf
    high: float = np.inf

    @property
    def passed(self) -> bool:
        return bool(self.low <= self.value <= self.high)


def crossing_times(trajectories: pedpy.TrajectoryData, line: list) -> np.ndarray:
    """When each person first crossed a line, in order, in seconds."""
    _, crossings = pedpy.compute_n_t(
        traj_data=trajectories, measurement_line=pedpy.MeasurementLine(line)
    )
    return np.sort(crossings.frame.to_numpy()) / trajectories.frame_rate


def flow(times: np.ndarray) -> float:
    """People a second, from the first crossing to the last."""
    return float((len(times) - 1) / (times[-1] - times[0]))


def density_and_speed(
    trajectories: pedpy.TrajectoryData, area: shapely.Polygon, start: float, end: float
) -> tuple[float, float]:
    """Mean head count per m² in an area between two times, and the speed of those heads."""
    rate, rows = trajectories.frame_rate, trajectories.data
    # PedPy is slow on people who never come near the area.
    nearby = rows[shapely.contains_xy(area.buffer(1.5), rows.x, rows.y)]
    near = pedpy.TrajectoryData(data=nearby[["id", "frame", "x", "y"]], frame_rate=rate)
    speeds = pedpy.compute_individual_speed(traj_data=near, frame_step=max(round(0.3 * rate), 1))
    rows = near.data.merge(speeds, on=["id", "frame"])
    rows = rows[rows.frame.between(start * rate, end * rate)]
    densities = pedpy.compute_classic_density(
        traj_data=near, measurement_area=pedpy.MeasurementArea(area)
    )
    steady = densities[densities.frame.between(start * rate, end * rate)]
    inside = shapely.contains_xy(area, rows.x, rows.y)
    return float(steady.density.mean()), float(rows.speed[inside].mean())


def last_positions(recording: crowd.Recording) -> np.ndarray:
    """Where each person was last seen, in order of id."""
    _, rows = np.unique(recording.ids[::-1], return_index=True)
    return recording.positions[::-1][rows]


def draw_paths(
    axes: Axes, area: shapely.Geometry, recording: crowd.Recording, most: int = 150
) -> None:
    """Draw a floor plan and a sample of the paths on it."""
    for ring in shapely.get_rings(area):
        axes.plot(*ring.xy, color=REAL, linewidth=1)
    ids = np.unique(recording.ids)
    for id in ids[:: -(-len(ids) // most)]:
        path = recording.positions[recording.ids == id]
        axes.plot(*path.T, color=SIMULATED, linewidth=0.5, alpha=0.6)
    axes.set(aspect="equal", xlabel="m")
