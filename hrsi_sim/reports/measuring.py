"""One set of metrics, from any source."""

import difflib
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from crowd import GridMap
from hrsi_sim.metrics.catalogue import NAVIGATION, OF_MOTION, OF_TRIPS, Definition
from hrsi_sim.metrics.episode import NavigationEpisode, check_sizes
from hrsi_sim.metrics.measuring import Measurements, measure_episodes, pooled
from hrsi_sim.metrics.own import own_metrics
from hrsi_sim.perception import Perception
from hrsi_sim.reports import episodes
from hrsi_sim.reports.metrics import METRICS, Score, score_run
from hrsi_sim.runs.run import Run
from qtc import ReadOptions
from qtc.files.agents import plain_id
from qtc.storage import PathLike
from tracking import StaticMap
from tracking.recordings.scans import is_recording

WALL_MARGIN = 0.15  # m from a wall of the map, within which a real robot's returns are the wall's
OF_RUNS = {name: each for name, each in METRICS.items() if name not in NAVIGATION}


def measure(
    source: PathLike | Run | NavigationEpisode,
    *,
    metrics: Iterable[Any] = (),
    robot_radius: float | None = None,
    human_radius: float | None = None,
    smoothing: float | None = None,
    goal: tuple[float, float] | None = None,
    top_speed: float | None = None,
    groups: Sequence[Collection[Any]] | None = None,
    grid: GridMap | None = None,
    options: ReadOptions | None = None,
    robot_path: PathLike | None = None,
    topic: str | Sequence[str] | None = None,
    frame: str | None = None,
    perception: Perception | None = None,
    progress: Callable[[float], None] | None = None,
) -> Measurements:
    """Every metric of a run, a laser recording, a trajectory file or a `NavigationEpisode`.

    A metric that the source cannot support is NaN, and `empty` of the result has the reason.

    Args:
        source: a path, a `Run`, or an episode. A run's robots are pooled; see `Run.of_robot`.
        metrics: your own, each a class, an object or "module:Class".
        robot_radius: in m. By default a run's own, or else 0.3.
        human_radius: in m. By default each person's own in a run, or else 0.2.
        smoothing: the width of a Gaussian window in s. By default it suits the noise.
        goal: the robot's (x, y). A run has its own, as it has the next three.
        top_speed: the robot's, in m/s.
        groups: the ids of each set of people who belong together.
        grid: the map, in the frame of the paths.
        options: for reading a trajectory file. In a run, its `robot` chooses one.
        robot_path: a second trajectory file, with the robot's path.
        topic: the laser's, if a recording has several.
        frame: as for `tracking.read_scans`, but "map" by default when there is a map.
        perception: parts to track a recording with, in place of the default ones.
        progress: is called with the fraction done.

    Returns:
        The value of each metric by its name, with `units` and `empty` beside them.
    """
    check_sizes(robot_radius, human_radius, smoothing)
    own, progress = own_metrics(metrics, OF_RUNS), progress or (lambda _: None)
    options = options or ReadOptions()
    sizes = _given(robot_radius=robot_radius, human_radius=human_radius, smoothing=smoothing)
    sizes |= {} if human_radius is None else {"radii": {}}
    task = _given(goal=None if goal is None else tuple(goal), top_speed=top_speed, grid=grid)
    if (
        not isinstance(source, Run | NavigationEpisode)
        and Path(source).is_dir()
        and not is_recording(source)
    ):
        source = Run.open(source)
    if isinstance(source, Run):
        if task or groups:
            raise ValueError(
                f"{source.path} is a run, which has its own goals, top speed, groups and map. "
                "Leave them out."
            )
        run = _chosen_robot(source, options.robot)
        measured = navigation_of(run, own, sizes, progress)
        measured |= _scores(score_run(run), "nothing happened that it counts")
        progress(1.0)
        return measured
    if isinstance(source, NavigationEpisode):
        found = [source]
    elif is_recording(source):
        walls = StaticMap(grid.free, grid.resolution, grid.origin, WALL_MARGIN) if grid else None
        parts = perception or Perception()
        found = [episodes.tracked(Path(source), topic, frame, walls, parts, progress)]
    else:
        found = list(episodes.in_file(Path(source), options, robot_path))
    task |= _given(groups=groups and _known_groups(groups, found))
    measured = measure_episodes((replace(each, **sizes, **task) for each in found), own)
    progress(1.0)
    return measured | _scores({}, "only a run has it")


def titles_with(metrics: Iterable[Any], named: Iterable[str] = ()) -> dict[str, str]:
    """The title and unit of every metric, and of a user's. Raises if one `named` is not there."""
    definitions: dict[str, Score | Definition] = {
        **METRICS,
        **NAVIGATION,
        **own_metrics(metrics, OF_RUNS),
    }
    for name in named:
        if name not in definitions:
            close = difflib.get_close_matches(name, definitions)
            hint = f" Did you mean {' or '.join(close)}?" if close else ""
            known = ", ".join(definitions)
            raise ValueError(f'there is no metric "{name}"; the metrics are {known}.{hint}')
    return {name: each.label for name, each in definitions.items()}


def navigation_of(
    run: Run, own: dict[str, Definition], sizes: dict[str, Any], progress: Callable[[float], None]
) -> Measurements:
    """The metrics of a run's paths, and a user's `own`. `sizes` replace those of its episodes."""
    shares = run.by_robot() if episodes.is_recorded(run, "robot") else []
    no_path = "" if shares else "record.robot keeps under one row a second"

    def outings() -> Iterator[NavigationEpisode]:
        for number, share in enumerate(shares):
            for each in episodes.outings(share):
                yield replace(each, **sizes)
                progress((number + each.times[-1] / run.simulated_seconds) / (len(shares) + 1))

    trips = (replace(each, **sizes) for share in shares for each in episodes.trips(share))
    measured = pooled(trips, OF_TRIPS, no_path or "no trip to a waypoint ended")
    return measured | pooled(outings(), OF_MOTION | own, no_path or "the robot never left its dock")


def _scores(scores: Mapping[str, float], reason: str) -> Measurements:
    """The metrics that only a run has. Its count of contacts needs no path, so it stands too."""
    values = dict.fromkeys(OF_RUNS, math.nan) | dict(scores)
    empty = {name: reason for name, value in values.items() if math.isnan(value)}
    return Measurements(values, {name: METRICS[name].unit for name in values}, empty)


def _chosen_robot(run: Run, robot: str | None) -> Run:
    if robot is not None and not str(robot).isdecimal():
        raise ValueError(f"{run.path} has no robot {robot!r}. Their ids are numbers from 0.")
    return run if robot is None else run.of_robot(int(robot))


def _known_groups(
    groups: Sequence[Collection[Any]], found: list[NavigationEpisode]
) -> list[list[Any]]:
    """With the ids as the source has them."""
    ids = {str(person): person for each in found for person in each.people or ()}
    names = [[n if (n := str(id)) in ids else plain_id(n) for id in group] for group in groups]
    for group in names:
        if len(set(group)) < 2:
            raise ValueError(f"The group {', '.join(group)} needs at least two people.")
        if unknown := [name for name in group if name not in ids]:
            some = ", ".join(list(ids)[:8]) or "nobody"
            raise ValueError(f'There is no person "{unknown[0]}" for a group. There is {some}.')
    return [[ids[name] for name in group] for group in names]


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
