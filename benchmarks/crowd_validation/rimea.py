"""The RiMEA test cases that fit on one floor, with JuPedSim's dimensions for them."""

import numpy as np
import pedpy
import shapely
from matplotlib.axes import Axes
from shapely import MultiPolygon, box, union_all

import crowd
from benchmarks.crowd_validation.study import (
    REAL,
    SIMULATED,
    Check,
    Setup,
    crossing_times,
    density_and_speed,
    draw_paths,
    flow,
    last_positions,
)

# Juelich's corridor up to 3 people/m², and Weidmann's curve beyond its measurements.
_MEASURED = np.array([[0.5, 1.14, 1.68, 2.06, 2.46, 3.05], [1.34, 1.2, 0.96, 0.66, 0.43, 0.34]])


def _weidmann(density: np.ndarray) -> np.ndarray:
    return (1.34 * (1 - np.exp(-1.913 * (1 / density - 1 / 5.4)))).clip(0)


def rimea_1(setup: Setup, axes: Axes) -> list[Check]:
    """RiMEA 1: speed in a corridor"""
    people = setup.crowd(box(-1, 0, 42, 2))
    people.add((-0.1, 1), goal=box(41, 0, 42, 2), speed=1.33)
    walk = people.run(60, setup.dt)
    axes.plot(walk.times, walk.positions[:, 0], color=SIMULATED)
    axes.plot([26, 34], [40, 40], color=REAL, linewidth=3)
    axes.set(xlabel="s", ylabel="m")
    return [
        Check("time for 40 m, s", crossing_times(walk.to_pedpy(), [(40, 0), (40, 2)])[0], 26, 34)
    ]


def rimea_4(setup: Setup, axes: Axes) -> list[Check]:
    """RiMEA 4: speed against density, 10 m wide"""
    densities = np.array([0.5, 1, 2, 3, 4, 5, 6])
    expected = np.where(densities <= 3, np.interp(densities, *_MEASURED), _weidmann(densities))
    duration = 30 if setup.quick else 70
    found = []
    for density, speed in zip(densities, expected, strict=True):
        # Long enough that neither end of the crowd makes itself felt in the middle.
        behind, ahead = (1.2 * speed + 0.2) * duration + 8, 1.0 * duration + 8
        people = setup.crowd(box(-behind, 0, ahead + 5, 10), 0.1)
        places = setup.scatter(box(-behind, 0, ahead, 10), round(density * 10 * (behind + ahead)))
        people.add(places, goal=box(ahead + 4, 0, ahead + 5, 10))
        walk = people.run(duration, setup.dt, frame_rate=2)
        near = np.abs(walk.positions[:, 0]) < 6
        middle = crowd.Recording(2, walk.frames[near], walk.ids[near], walk.positions[near])
        areas = box(-3, 4, -1, 6), box(1, 4, 3, 6), box(-1, 1, 1, 3)
        measured = [density_and_speed(middle.to_pedpy(), area, 10, duration) for area in areas]
        found.append(np.mean(measured, axis=0))
    seen, speeds = np.transpose(found)
    axes.plot(*_MEASURED, "o", color=REAL, label="Jülich")
    axes.plot(curve := np.linspace(0.3, 6), _weidmann(curve), color=REAL, label="Weidmann")
    axes.plot(seen, speeds, "s-", color=SIMULATED, label="simulated")
    axes.set(xlabel="people/m²", ylabel="m/s")
    axes.legend()
    return [Check("largest rise in speed with density, m/s", np.diff(speeds).max(), high=0)] + [
        Check(f"speed at {density:g}/m², m/s", speed, max(target - 0.2, 0), target + 0.2)
        for density, speed, target in zip(densities, speeds, expected, strict=True)
    ]


def rimea_5(setup: Setup, axes: Axes) -> list[Check]:
    """RiMEA 5: start delays"""
    people = setup.crowd(box(0, 0, 8, 5) | box(8, 2, 10, 3))
    delays = np.linspace(10, 100, 10)
    for place, delay in zip(setup.scatter(box(0, 0, 7, 5), 10), delays, strict=True):
        people.add(place, itinerary=[crowd.Wait(delay), crowd.Leave(box(9, 2, 10, 3))])
    walk = people.run(120, setup.dt).to_pedpy()
    speeds = pedpy.compute_individual_speed(traj_data=walk, frame_step=1)
    started = speeds[speeds.speed > 0.2].groupby("id").frame.min().to_numpy() / walk.frame_rate
    axes.plot(delays, delays, color=REAL)
    axes.plot(delays, started, "s", color=SIMULATED)
    axes.set(xlabel="assigned, s", ylabel="started, s")
    return [Check("largest error in start time, s", np.abs(started - delays).max(), high=0.5)]


def rimea_6(setup: Setup, axes: Axes) -> list[Check]:
    """RiMEA 6: a corner"""
    area = box(0, 0, 12, 2) | box(10, 0, 12, 12)
    people = setup.crowd(area)
    people.add(setup.scatter(box(0, 0, 6, 2), 20), goal=box(10, 11.5, 12, 12))
    walk = people.run(90, setup.dt)
    draw_paths(axes, area, walk)
    outside = pedpy.get_invalid_trajectory(
        traj_data=walk.to_pedpy(), walkable_area=pedpy.WalkableArea(area)
    )
    return [
        Check("not arrived", len(people), high=0),
        Check("points in walls", len(outside), high=0),
    ]


def rimea_7(setup: Setup, axes: Axes) -> list[Check]:
    """RiMEA 7: speeds by age"""
    ages = np.random.default_rng(setup.seed).uniform(20, 70, 50)
    assigned = np.interp(ages, [20, 70], [1.6, 1.1])
    people = setup.crowd(box(0, 0, 30, 102), 0.1)
    starts = np.column_stack([np.ones(50), 2.0 + 2 * np.arange(50)])
    people.add(starts, goal=box(29, 0, 30, 102), speed=assigned)
    speeds = pedpy.compute_individual_speed(
        traj_data=people.run(40, setup.dt).to_pedpy(), frame_step=5
    )
    walked = speeds[speeds.frame > 30].groupby("id").speed.mean().to_numpy()
    axes.plot([20, 70], [1.6, 1.1], color=REAL)
    axes.plot(ages, walked, ".", color=SIMULATED)
    axes.set(xlabel="age", ylabel="m/s")
    return [Check("largest error in speed, m/s", np.abs(walked - assigned).max(), high=0.03)]


def _doors(places: list[tuple[float, float]]) -> tuple[shapely.Geometry, MultiPolygon]:
    """A 30 by 20 m room with 1 m doors in its long walls, and the ground just outside them."""
    passages = [box(x - 0.5, y - 1.5, x + 0.5, y + 1.5) for x, y in places]
    room = box(0, 0, 30, 20)
    return union_all([room, *passages]), MultiPolygon([p - room.buffer(1) for p in passages])


def rimea_9(setup: Setup, axes: Axes) -> list[Check]:
    """RiMEA 9: four exits, then two"""
    times = []
    for walls in ((0, 20), (0,)):
        area, exits = _doors([(x, y) for x in (7.5, 22.5) for y in walls])
        people = setup.crowd(area)
        people.add(setup.scatter(box(0, 0, 30, 20), 1000), goal=exits)
        walk = people.run(900, setup.dt, frame_rate=1)
        axes.plot(np.bincount(walk.frames), label=f"{2 * len(walls)} exits")
        times.append(people.time if not len(people) else np.nan)
    axes.set(xlabel="s", ylabel="people inside")
    axes.legend()
    return [Check("time with two exits over time with four", times[1] / times[0], 1.7, 2.3)]


def rimea_10(setup: Setup, axes: Axes) -> list[Check]:
    """RiMEA 10: assigned exits"""
    rooms = [box(3 * i + 0.1, y, 3 * i + 2.9, y + 4.8) for y in (-5, 1.2) for i in range(6)]
    doors = [box(3 * i + 1.05, -0.3, 3 * i + 1.95, 1.3) for i in range(6)]
    area = union_all([box(-2, 0, 20, 1), *rooms, *doors])
    main, second = box(-2, 0, -1.5, 1), box(19.5, 0, 20, 1)
    people, assigned = setup.crowd(area), []
    for number, room in enumerate(rooms):
        count, exit = 1 if number == 2 else 2, main if number % 6 < 4 else second
        people.add(setup.scatter(room, count), goal=exit)
        assigned += [exit] * count
    walk = people.run(120, setup.dt)
    draw_paths(axes, area, walk)
    missed = shapely.distance(assigned, shapely.points(last_positions(walk))) > 0.3
    return [Check("people who missed their exit", missed.sum() + len(people), high=0)]


def rimea_11(setup: Setup, axes: Axes) -> list[Check]:
    """RiMEA 11: a nearer and a farther exit"""
    area, exits = _doors([(21, 20), (27, 20)])
    people = setup.crowd(area)
    people.add(setup.scatter(box(0, 0, 15, 20), 1000), goal=exits)
    walk = people.run(900, setup.dt, frame_rate=1)
    draw_paths(axes, area, walk, most=80)
    nearer = np.mean(last_positions(walk)[:, 0] < 24)
    return [
        Check("share who take the nearer", nearer, 0.501, 0.95),
        Check("not arrived", len(people), high=0),
    ]


def rimea_12(setup: Setup, axes: Axes) -> list[Check]:
    """RiMEA 12: two bottlenecks in a row"""
    flows, checks = [], []
    for width in (0.8, 1.0, 1.2):
        passage = box(10, 5 - width / 2, 15, 5 + width / 2)
        area = union_all([box(0, 0, 10, 10), passage, box(15, 0, 25, 10), box(25, 4.5, 27, 5.5)])
        people = setup.crowd(area)
        people.add(setup.scatter(box(0, 0, 5, 10), 150), goal=box(26, 4.5, 27, 5.5))
        walk = people.run(400, setup.dt, frame_rate=5).to_pedpy()
        flows.append(flow(crossing_times(walk, [(12, 4), (12, 6)])))
        if width != 1.0:
            continue
        checks.append(Check("not arrived", len(people), high=0))
        for name, x, limits in (("first", 8, (2, np.inf)), ("second", 23, (0, 2))):
            front = pedpy.MeasurementArea(box(x, 4, x + 2, 6))
            density = pedpy.compute_classic_density(traj_data=walk, measurement_area=front)
            axes.plot(density.frame / walk.frame_rate, density.density, label=f"{name} room")
            peak = density.density.rolling(25).mean().max()
            checks.append(Check(f"peak density at the {name} room's exit, /m²", peak, *limits))
    axes.set(xlabel="s", ylabel="people/m² at the exit")
    axes.legend()
    return [
        *checks,
        Check("least gain in flow for 0.2 m more width, /s", np.diff(flows).min(), 0.01),
    ]


def rimea_15(setup: Setup, axes: Axes) -> list[Check]:
    """RiMEA 15: a crowd at a corner"""
    corner = box(0, 0, 54, 20) | box(34, 0, 54, 30)
    routes = {
        "44 m": (box(0, 0, 44, 20), box(43, 0, 44, 20)),
        "corner": (corner, box(34, 29, 54, 30)),
        "75.4 m": (box(0, 0, 75.4, 20), box(74.4, 0, 75.4, 20)),
    }
    times = {}
    for name, (area, exit) in routes.items():
        people = setup.crowd(area, 0.1)
        people.add(setup.scatter(box(0, 0, 6, 20), 500), goal=exit)
        walk = people.run(400, setup.dt, frame_rate=1)
        axes.plot(np.bincount(walk.frames), label=name)
        times[name] = people.time if not len(people) else np.nan
    axes.set(xlabel="s", ylabel="people on the way")
    axes.legend()
    return [Check("time round the corner, s", times["corner"], times["44 m"], times["75.4 m"])]
