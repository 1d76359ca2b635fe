"""The crowd's speed beside JuPedSim and SciPy: python -m benchmarks.crowd_speed"""

import argparse
import math
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

import crowd
from benchmarks.memory import peak_megabytes

DT, PEER_DT = 0.05, 0.01  # s: the default of `Crowd.run`, and the one that JuPedSim recommends
SECONDS = 10.0  # simulated
DENSITY = 0.5  # people/m²
RUN_UP = 20.0  # m from the front of the crowd to the exit, so that nobody leaves while timed
PILLAR_SPACING = 5.7  # m


def hall(count: int, pillars: bool = False) -> tuple[shapely.Polygon, shapely.Polygon, np.ndarray]:
    """A floor, its 3 m exit, and a square of people."""
    side = math.sqrt(count / DENSITY)
    floor = shapely.box(0, 0, side + RUN_UP, side)
    exit = shapely.box(side + RUN_UP - 1, side / 2 - 1.5, side + RUN_UP, side / 2 + 1.5)
    if pillars:
        xs, ys = (np.arange(3, end - 3, PILLAR_SPACING) for end in floor.bounds[2:])
        floor -= shapely.union_all([shapely.box(x, y, x + 0.6, y + 0.6) for x in xs for y in ys])
    random, across = np.random.default_rng(0), math.ceil(math.sqrt(1.1 * count))
    places = (np.indices((across, across)).reshape(2, -1).T + 0.5) * side / across
    places += random.uniform(-0.3, 0.3, places.shape)
    places = places[shapely.contains_xy(floor.buffer(-0.25), places)]
    return floor, exit, random.permutation(places)[:count]


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


class Times(NamedTuple):
    """CPU seconds."""

    set_up: float  # from the floor's outline to the end of the first step
    step: float

    def of_run(self, dt: float) -> float:
        return self.set_up + SECONDS / dt * self.step


def time_ours(count: int, pillars: bool, steps: int) -> Times:
    (floor, exit, places), start = hall(count, pillars), time.process_time()
    people = crowd.Crowd(crowd.GridMap.from_polygon(floor, 0.1))
    people.add(places, goal=exit, speed=1.34)
    people.step(DT)
    ready, step = time.process_time(), people.step
    for _ in range(steps):
        step(DT)
    assert len(people) == count
    return Times(ready - start, (time.process_time() - ready) / steps)


def time_jupedsim(count: int, pillars: bool, steps: int, dt: float) -> Times:
    import jupedsim

    (floor, exit, places), start = hall(count, pillars), time.process_time()
    peer = jupedsim.Simulation(model=jupedsim.CollisionFreeSpeedModel(), geometry=floor, dt=dt)
    stage = peer.add_exit_stage(exit)
    journey = peer.add_journey(jupedsim.JourneyDescription([stage]))
    for x, y in places:
        peer.add_agent(
            jupedsim.CollisionFreeSpeedModelAgentParameters(
                position=(x, y), journey_id=journey, stage_id=stage, desired_speed=1.34
            )
        )
    peer.iterate()
    ready = time.process_time()
    peer.iterate(steps)
    assert peer.agent_count() == count
    return Times(ready - start, (time.process_time() - ready) / steps)


def beside_jupedsim(count: int, pillars: bool, steps: int, repeats: int) -> bool:
    """Print the best of each, taken by turns. A run is worked out from its set-up and its steps."""
    time_ours(20, False, 2)  # compiles
    turns = [
        [
            time_ours(count, pillars, steps),
            *(time_jupedsim(count, pillars, steps, dt) for dt in (DT, PEER_DT)),
        ]
        for _ in range(repeats)
    ]
    ours, alike, finer = (Times(*best) for best in np.min(turns, axis=0))
    print(f"{count:,} people{' among pillars' * pillars}")
    least = 50 if pillars else 8
    met = report(f"  a step, both of {DT} s", (ours.step, alike.step), least)
    report(f"  set-up and {SECONDS:g} s, likewise", (ours.of_run(DT), alike.of_run(DT)))
    own_steps = ours.of_run(DT), finer.of_run(PEER_DT)
    return report(f"  the peer's steps {PEER_DT} s", own_steps, least) and met


def field_times(cells: int) -> tuple[float, float]:
    """Seconds for one field with a node in every cell, and for SciPy's eight-neighbour search."""
    occupancy = np.zeros((cells, cells), np.int8)
    for start in range(100, cells, 100):  # walls with a door in every 10 m
        occupancy[start, :] = occupancy[:, start] = np.where(np.arange(cells) % 100 < 80, 100, 0)
    grid = crowd.GridMap(occupancy, 0.1)
    goals = [(5.0 + i, 5.0) for i in range(4)]
    ours = [
        cpu_seconds(lambda goal=goal: crowd.NavigationField(grid, goal).direction((99.5, 99.5)))
        for goal in goals
    ]
    number, edges = np.arange(cells**2).reshape(cells, cells), []
    for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
        here = number[: cells - down, max(-right, 0) : cells - max(right, 0)].ravel()
        there = here + down * cells + right
        open = grid.free.ravel()[here] & grid.free.ravel()[there]
        edges.append((np.full(open.sum(), math.hypot(down, right)), here[open], there[open]))
    lengths, starts, ends = map(np.concatenate, zip(*edges, strict=True))
    graph = sparse.csr_array((lengths, (starts, ends)), shape=(cells**2, cells**2))
    graph += graph.T
    theirs = [cpu_seconds(lambda: dijkstra(graph, indices=number[50, 50])) for _ in range(3)]
    return min(ours[1:]), min(theirs)


def large_crowd(count: int, duration: float) -> bool:
    """Print how a very large crowd fares on one thread and on two."""
    floor, exit, places = hall(count)
    grid, ends = crowd.GridMap.from_polygon(floor, 0.1), []
    for threads in (1, 2):
        people = crowd.Crowd(grid, threads=threads)
        people.add(places, goal=exit)
        people.step(DT)
        start = time.perf_counter()
        for _ in range(round(duration / DT)):
            people.step(DT)
        pace = duration / (time.perf_counter() - start)
        print(f"{count:,} people, {threads} thread(s): {pace:.1f} times real time")
        ends.append(people.positions)
        del people
    same, gigabytes = np.array_equal(*ends), peak_megabytes() / 1e3
    print(f"the same result on both: {same}; peak memory {gigabytes:.2f} GB")
    return pace > 1 and same and not gigabytes >= 2  # NaN where it cannot be measured


def report(name: str, times: tuple[float, float], least: float = 0) -> bool:
    ours, theirs = times
    limit = f"{least:8g}" * bool(least)
    print(f"{name:30}{ours * 1e3:12.4f}{theirs * 1e3:12.4f}{theirs / ours:8.1f}{limit}")
    return theirs / ours >= least


def main() -> int:
    parts = ("large", "steps", "pillars", "field")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    only, met = parser.parse_args().only, []
    if "large" in only:  # first, so that the peak memory is its own
        met.append(large_crowd(100_000, duration=5.0))
    print(f"{'':30}{'ours, ms':>12}{'peer, ms':>12}{'ratio':>8}{'least':>8}")
    if "steps" in only:
        for count, repeats in ((20, 30), (200, 7), (2000, 3), (20_000, 1)):
            met.append(beside_jupedsim(count, False, 200, repeats))
    if "pillars" in only:
        met.append(beside_jupedsim(2000, True, 100, 1))
    if "field" in only:
        met.append(report("a field of 1,000² cells", field_times(1000), 2))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
