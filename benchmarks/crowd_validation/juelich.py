"""Laboratory experiments from the Pedestrian Dynamics Data Archive, Forschungszentrum Juelich."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pedpy
import shapely
from matplotlib.axes import Axes
from shapely import box

import crowd
from benchmarks.crowd_validation.study import (
    REAL,
    SIMULATED,
    Check,
    Setup,
    crossing_times,
    density_and_speed,
    flow,
    last_positions,
)

NOT_FITTED = (
    "uo-060-180-180",
    "uo-070-180-180",
    "uo-145-180-180",
    "uo-180-180-095",
    "uni_corr_500_01",
)
_LANE_WIDTH = 0.3  # m to each side


def _experiment(setup: Setup, run: str) -> tuple[dict, pedpy.TrajectoryData]:
    folder = setup.data / "juelich"
    geometry = json.loads((folder / "geometry.json").read_text(encoding="utf-8"))[run]
    rows = pd.read_csv(folder / f"{run}.csv.gz")
    return geometry, pedpy.TrajectoryData(data=rows, frame_rate=geometry["fps"])


def filled_corridor(setup: Setup, width: float, density: float) -> crowd.Recording:
    """Half a minute in a corridor so long that its ends are not felt from 0 to 40 m."""
    people = setup.crowd(box(-55, 0, 80, width), 0.05)
    places = setup.scatter(box(-55, 0, 75, width), round(density * width * 130))
    people.add(places, goal=box(79, 0, 80, width))
    return people.run(30, setup.dt, frame_rate=10 / 3)


def corridors(setup: Setup, axes: Axes) -> list[Check]:
    """Jülich corridors: speed against density"""
    runs = pd.read_csv(setup.data / "juelich" / "speed_density.csv")
    runs = runs[~runs.run.str.startswith("bi")].sort_values("density")
    samples = pd.read_csv(setup.data / "juelich" / "speed_density_samples.csv")
    samples = samples[samples.run.isin(runs.run)]
    checks, found = [], []
    for run in runs.itertuples():
        seeds = range(setup.seed, setup.seed + (1 if setup.quick else 3))
        walks = (filled_corridor(replace(setup, seed=s), run.width_m, run.density) for s in seeds)
        middle = box(0, 0, 40, run.width_m)
        found.append(np.mean([density_and_speed(w.to_pedpy(), middle, 10, 30) for w in walks], 0))
        name = f"speed at {run.density:.2f}/m²{' (not fitted)' * (run.run in NOT_FITTED)}, m/s"
        checks.append(Check(name, found[-1][1], run.speed - 0.15, run.speed + 0.15))
    axes.plot(samples.density, samples.speed, ".", color="0.8", markersize=3)
    axes.errorbar(runs.density, runs.speed, 0.15, fmt="o", color=REAL, label="real, ±0.15")
    axes.plot(*np.transpose(found), "s-", color=SIMULATED, label="simulated", zorder=3)
    axes.set(xlabel="people/m²", ylabel="m/s")
    axes.legend()
    return checks


def through_bottleneck(setup: Setup, geometry: dict, starts: np.ndarray) -> crowd.Recording:
    """The real floor and the real starting places. The way round the barriers is shut."""
    floor = shapely.from_wkt(geometry["walkable_wkt"]) & box(-2.8, -2, 2.8, 6.7)
    people = setup.crowd(floor)
    people.add(starts, goal=box(-2.8, -2, 2.8, -1.7))
    return people.run(200, setup.dt, frame_rate=5)


def bottleneck(setup: Setup, axes: Axes) -> list[Check]:
    """Jülich 0.5 m bottleneck"""
    geometry, real = _experiment(setup, "bottleneck_050")
    starts = real.data.groupby("id")[["x", "y"]].first().to_numpy()
    flows, pauses, left_behind = [], [], 0
    for seed in range(setup.seed, setup.seed + (5 if setup.quick else 50)):
        walk = through_bottleneck(replace(setup, seed=seed), geometry, starts)
        times = crossing_times(walk.to_pedpy(), geometry["line"])
        flows.append(flow(times))
        pauses.append(np.diff(times).max())
        left_behind += np.sum(last_positions(walk)[:, 1] > -1.1)
        axes.plot(times, np.arange(len(times)) + 1, color=SIMULATED, linewidth=0.5)
    times = crossing_times(real, geometry["line"])
    axes.plot(times, np.arange(len(times)) + 1, color=REAL, linewidth=2, label="real")
    axes.set(xlabel="s", ylabel="people through")
    axes.legend()
    limits = 0.85 * flow(times), 1.15 * flow(times)
    return [
        Check("mean flow, /s", np.mean(flows), *limits),
        Check("lowest flow, /s", min(flows), *limits),
        Check("highest flow, /s", max(flows), *limits),
        Check("longest pause, s", max(pauses), high=10),
        Check("people left behind", left_behind, high=0),
    ]


def lane_order(rows: pd.DataFrame) -> float:
    """The mean of ((same - opposite) / (same + opposite))² among people in line with each other."""
    orders = []
    for _, frame in rows[rows.x.abs() < 4].groupby("frame"):
        y, heading = frame.y.to_numpy(), frame.heading.to_numpy()
        in_line = (np.abs(y[:, None] - y) < _LANE_WIDTH) & ~np.eye(len(y), dtype=bool)
        counted = in_line.any(axis=1)
        if counted.any():
            orders.append(
                np.mean(((in_line @ heading)[counted] / in_line.sum(axis=1)[counted]) ** 2)
            )
    return float(np.mean(orders))


def with_headings(rows: pd.DataFrame, start: float, end: float) -> pd.DataFrame:
    """The rows between two frames, with each person's direction of travel as 1 or -1."""
    heading = -np.sign(rows.groupby("id").x.transform("first"))
    return rows.assign(heading=heading)[rows.frame.between(start, end)]


def two_way_walk(setup: Setup, geometry: dict, real: pedpy.TrajectoryData) -> crowd.Recording:
    """Everyone enters when and where they really did, and makes for the far end."""
    people = setup.crowd(box(-6.5, 0, 5.5, 4.1))
    ends = {True: crowd.Leave(box(4.5, 0, 5.5, 4.1)), False: crowd.Leave(box(-6.5, 0, -5.6, 4.1))}
    for entry in real.data.groupby("id").first().itertuples():
        place = entry.x + 0.5 * np.sign(entry.x), np.clip(entry.y, 0.25, 3.85)
        people.add_arrivals(place, [entry.frame / geometry["fps"] - 1.0], [ends[entry.x < 0]])
    return people.run(200, setup.dt, frame_rate=10 / 3)


def two_way(setup: Setup, axes: Axes) -> list[Check]:
    """Jülich two-way corridor"""
    geometry, real = _experiment(setup, "bi_corr_400_b_03")
    start, end = np.divide(geometry["steady_frames"], geometry["fps"])
    area = shapely.Polygon(geometry["area"])
    real_density, real_speed = density_and_speed(real, area, start, end)
    real_rows = with_headings(real.data, *geometry["steady_frames"])
    found = []
    for seed in range(setup.seed, setup.seed + (1 if setup.quick else 10)):
        walk = two_way_walk(replace(setup, seed=seed), geometry, real).to_pedpy()
        rows = with_headings(walk.data, start * walk.frame_rate, end * walk.frame_rate)
        found.append((lane_order(rows), *density_and_speed(walk, area, start, end)))
    for table, colour, name in ((real_rows, REAL, "real"), (rows, SIMULATED, "simulated")):
        for heading, style in ((1, "-"), (-1, "--")):
            y = table.y[(table.heading == heading) & (table.x.abs() < 4)]
            share, edges = np.histogram(y, 20, (0, 4.1), density=True)
            label = f"{name}, {'east' if heading > 0 else 'west'}wards"
            axes.stairs(share, edges, color=colour, linestyle=style, label=label)
    axes.set(xlabel="m across the corridor", ylabel="share of people per m")
    axes.legend(fontsize="small")
    orders, densities, speeds = np.transpose(found)
    return [
        Check(f"lane order (real {lane_order(real_rows):.2f})", orders.mean(), low=0.7),
        Check("lowest lane order", orders.min(), low=0.7),
        Check(
            f"speed (real {real_speed:.2f}), m/s",
            speeds.mean(),
            real_speed - 0.15,
            real_speed + 0.15,
        ),
        Check("density, /m²", densities.mean(), 0.8 * real_density, 1.2 * real_density),
    ]
