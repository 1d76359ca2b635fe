"""Finding where each encounter starts and ends in a stream of tracked people."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import median

import numpy as np
from numpy.typing import ArrayLike

from qtc.encounter import Encounter
from qtc.intention.compiling import kernel
from qtc.intention.online import OnlinePredictor
from qtc.intention.predictors import Follower, Predictor, classes_of, follower_of, timeline_of
from qtc.states import State

Row = tuple[float, ...]  # as in `Encounter.rows`, with the goal
POSE_COLUMNS = ("human_x", "human_y", "robot_x", "robot_y", "robot_yaw")  # as runs name them
SNAPSHOT_VERSION = 2
NEAREST_GOAL = 1.0  # m from the robot
RECENT_ROWS, SHORTEST_SPAN = 8, 0.5  # rows and s over which a lost person's velocity is measured


@dataclass(frozen=True, slots=True, kw_only=True)
class MonitorSettings:
    """What counts as one encounter."""

    start_distance: float = 5.0  # m
    end_distance: float = 5.5  # m; further, so that someone at the edge is not met again and again
    parted_by: float = 2.0  # m beyond their least distance, after which the two can meet anew
    returned_by: float = 1.0  # m that they must then come closer again
    lost_after: float = 2.0  # s without the track
    join_distance: float = 0.6  # m from where a lost track should be to a new one that continues it
    join_spread: float = 0.5  # m/s by which that grows while it is lost
    min_duration: float = 1.0  # s; anything shorter is a flicker
    max_duration: float = 60.0  # s, after which a new encounter begins

    def __post_init__(self) -> None:
        distances = 0 < self.start_distance <= self.end_distance
        if not (distances and 0 < self.min_duration <= self.max_duration and self.lost_after >= 0):
            raise ValueError(
                f"{self} needs 0 < start_distance <= end_distance, "
                "0 < min_duration <= max_duration and lost_after >= 0."
            )


@dataclass(frozen=True, slots=True, eq=False)
class FinishedEncounter:
    """An encounter with its label, and its timeline as it stood online."""

    id: int  # counted from 0 in the order of finishing
    tracks: tuple[int, ...]  # several if the person's track broke
    encounter: Encounter
    label: str
    probability: float  # of the likeliest class; NaN without a model
    times: np.ndarray  # s
    states: np.ndarray  # QTC_C numbers, 1 to 81
    probabilities: np.ndarray  # (times, classes)

    @property
    def track(self) -> int:
        """The first of its tracks."""
        return self.tracks[0]

    @property
    def start(self) -> float:
        return float(self.encounter.times[0])

    @property
    def end(self) -> float:
        return float(self.encounter.times[-1])

    @property
    def least_distance(self) -> float:
        return self.encounter.least_distance

    def poses(self) -> np.ndarray:
        """(times, 5): the person's x and y, and the robot's pose, at the time of each state.

        They are interpolated between a slow laser's scans. A hidden person stays where last seen.
        """
        rows = self.encounter.rows()
        before = rows[:, 0].searchsorted(self.times + 1e-6) - 1
        late, poses = self.times - rows[before, 0], rows[before, 1:]
        steps = rows[1:, 0] - rows[:-1, 0]
        between = np.flatnonzero((late > 1e-6) & (before < len(steps)))
        if len(between):
            between = between[steps[before[between]] < 1.5 * median(steps.tolist())]
        if len(between):
            rows[:, 5], before = np.unwrap(rows[:, 5]), before[between]
            moved = rows[before + 1, 1:] - rows[before, 1:]
            poses[between] += moved * (late[between] / steps[before])[:, None]
        return poses


def encounter_from_poses(rows: np.ndarray) -> Encounter | None:
    """The reverse of `FinishedEncounter.poses`, from (n, 6) rows that begin with their times."""
    rows = rows.copy()
    # While the person is hidden the last sighting is repeated, which is a gap and not a halt.
    repeated = (np.diff(rows[:, 1:3], axis=0, prepend=np.nan) == 0).all(axis=1)
    if np.isfinite(rows[~repeated, 1]).sum() >= 2:
        rows[repeated, 1:3] = np.nan
        # Runs of release 0.1.0 also repeat it between the scans of a slow laser.
        rows = rows[~repeated | np.roll(repeated, 1) | np.roll(repeated, -1)]
    return Encounter.from_rows(rows) if np.isfinite(rows[:, 1]).sum() >= 2 else None


class _Open:
    """An encounter that is going on."""

    __slots__ = ("furthest", "least", "parting", "predicted", "predictor", "rows", "tracks")

    def __init__(self, tracks: list[int], rows: Sequence[Row]) -> None:
        self.tracks = tracks
        self.rows: list[Row] = []
        self.least = self.furthest = math.inf  # m; the furthest is since the least
        self.parting = 0  # the number of rows when they were furthest apart
        self.predictor: OnlinePredictor | Follower | None = None
        self.predicted = 0  # rows that the predictor has had
        for row in rows:
            self.add(row, math.hypot(row[1] - row[3], row[2] - row[4]))

    def add(self, row: Row, distance: float) -> None:
        self.rows.append(row)
        if distance < self.least:
            self.least = self.furthest = distance
        elif distance > self.furthest:
            self.furthest, self.parting = distance, len(self.rows)

    @property
    def duration(self) -> float:
        return self.rows[-1][0] - self.rows[0][0]


class EncounterMonitor:
    """Follows every tracked person near one robot. Without a model it only finds encounters.

    Args:
        model: the predictor that labels each encounter.
        settings: when an encounter starts and ends.
    """

    def __init__(
        self, model: Predictor | None = None, settings: MonitorSettings | None = None
    ) -> None:
        self.model, self.classes = model, classes_of(model)
        self.settings = settings or MonitorSettings()
        self._open: dict[int, _Open] = {}  # by their newest track
        self._time = -math.inf
        self._finished = 0

    def update(
        self,
        time: float,
        robot_xy: ArrayLike,
        robot_yaw: float | None,
        ids: Sequence[int] | np.ndarray,
        positions: ArrayLike,
        route: ArrayLike | None = None,
    ) -> list[FinishedEncounter]:
        """Take in the people who are tracked at one moment.

        Args:
            time: in s. It must not go back.
            robot_xy: the robot's position in m, in a frame that stands still.
            robot_yaw: in rad, or None if it is unknown.
            ids: of the tracks.
            positions: (n, 2) of the tracks in m, in the same frame.
            route: where the robot means to go, if that is known: its goal, or (n, 2) points ahead.

        Returns:
            The encounters that have just ended.
        """
        if not self._time <= time < math.inf:
            raise ValueError(f"Time goes from {self._time} s to {time} s. Call finish() first.")
        tracks, points = _as_list(ids), _as_list(positions)
        if len(tracks) != len(points):
            raise ValueError(f"There are {len(tracks)} ids for {len(points)} positions.")
        if time == self._time:
            return []
        self._time = time
        robot_x, robot_y = _as_list(robot_xy)
        yaw = math.nan if robot_yaw is None else robot_yaw
        settings, ended = self.settings, []
        goals = _goals(route, robot_x, robot_y, positions) if points else ()
        for track, (x, y), (goal_x, goal_y) in zip(tracks, points, goals, strict=True):
            distance = math.hypot(x - robot_x, y - robot_y)
            current = self._open.get(track)
            row = (time, x, y, robot_x, robot_y, yaw, goal_x, goal_y)
            if current is None:
                if distance <= settings.start_distance:
                    self._open[track] = _Open([int(track)], [row])
            elif (
                distance > settings.end_distance
                or time - current.rows[0][0] > settings.max_duration
            ):
                ended.append(self._open.pop(track))
            elif not math.isnan(distance) and current.rows[-1][0] < time:
                current.add(row, distance)
                parted = current.furthest - current.least > settings.parted_by
                if parted and current.furthest - distance > settings.returned_by:
                    ended.append(_Open(current.tracks, current.rows[: current.parting]))
                    self._open[track] = _Open([int(track)], current.rows[current.parting :])
        for lost in [each for each in self._open.values() if each.rows[-1][0] < time]:
            if not self._join(lost) and time - lost.rows[-1][0] > settings.lost_after:
                ended.append(self._open.pop(lost.tracks[-1]))
        return self._report(ended) if ended else []

    def finish(self) -> list[FinishedEncounter]:
        """End the encounters that are still open, as at the end of a recording."""
        ended, self._open, self._time = list(self._open.values()), {}, -math.inf
        return self._report(ended)

    @property
    def active(self) -> dict[int, np.ndarray]:
        """The present class probabilities of each open encounter, by its newest track.

        They are worked out when asked for, from the rows that have come since the last time.
        """
        if self.model is None:
            return {track: np.empty(0) for track in self._open}
        result = {}
        for track, current in self._open.items():
            current.predictor = current.predictor or follower_of(self.model)
            if unread := current.rows[current.predicted :]:
                current.predictor.push(np.array(unread, dtype=np.float64))
                current.predicted = len(current.rows)
            result[track] = current.predictor.probabilities
        return result

    @property
    def states(self) -> dict[int, State | None]:
        """The present QTC_C state of each open encounter, if it has one yet. This needs a model."""
        predictors = {track: self._open[track].predictor for track in self.active}
        return {track: each.state if each else None for track, each in predictors.items()}

    def under_way(self) -> dict[int, Encounter]:
        """The open encounters so far, by their newest track. Mere flickers are left out."""
        return {
            track: Encounter.from_rows(each.rows)
            for track, each in self._open.items()
            if each.duration >= self.settings.min_duration
        }

    def snapshot(self) -> dict[str, np.ndarray]:
        """The whole state as arrays, for a checkpoint."""
        opened = self._open.values()
        return {
            "version": np.array(SNAPSHOT_VERSION),
            "time": np.array(self._time, dtype=np.float64),
            "finished": np.array(self._finished),
            "sizes": np.array([(len(each.tracks), len(each.rows)) for each in opened], dtype=int),
            "tracks": np.array([track for each in opened for track in each.tracks], dtype=int),
            "rows": np.array([row for each in opened for row in each.rows], dtype=np.float64),
        }

    def restore(self, snapshot: Mapping[str, np.ndarray]) -> None:
        """Carry on from a snapshot of a monitor that was built with the same arguments."""
        if snapshot["version"] > SNAPSHOT_VERSION:
            raise ValueError(f"The snapshot has version {snapshot['version']}. Upgrade hrsi-sim.")
        self._time, self._finished = float(snapshot["time"]), int(snapshot["finished"])
        no_goal = (math.nan, math.nan) if snapshot["version"] == 1 else ()
        tracks = iter(snapshot["tracks"].tolist())
        rows = ((*row, *no_goal) for row in snapshot["rows"].tolist())
        opened = [
            _Open(list(islice(tracks, track_count)), list(islice(rows, row_count)))
            for track_count, row_count in snapshot["sizes"].tolist()
        ]
        self._open = {each.tracks[-1]: each for each in opened}

    def _join(self, lost: _Open) -> bool:
        """Continue a lost encounter with a new track that began where the person should be."""
        settings, last = self.settings, lost.rows[-1]
        best, least = None, 1.0
        # A tracker may start the new track while it still coasts the old one.
        earliest = max(lost.rows[0][0], last[0] - settings.lost_after / 2)
        for new in self._open.values():
            if new.rows[0][0] <= earliest or new.rows[-1][0] < self._time:
                continue
            seen = next(row for row in new.rows if row[0] > last[0])
            gap = seen[0] - last[0]
            miss = math.dist(_expected_position(lost.rows, gap), seen[1:3])
            if (share := miss / (settings.join_distance + settings.join_spread * gap)) < least:
                best, least = new, share
        if best is None:
            return False
        del self._open[lost.tracks[-1]]
        earlier = [row for row in lost.rows if row[0] < best.rows[0][0]]
        self._open[best.tracks[-1]] = _Open(lost.tracks + best.tracks, earlier + best.rows)
        return True

    def _report(self, ended: list[_Open]) -> list[FinishedEncounter]:
        finished = []
        for each in ended:
            if each.duration >= self.settings.min_duration:
                finished.append(self._classify(each))
                self._finished += 1
        return finished

    def _classify(self, ended: _Open) -> FinishedEncounter:
        encounter = Encounter.from_rows(ended.rows)
        found = timeline_of(self.model, encounter)
        beliefs = found.label, found.probability, found.times, found.states, found.probabilities
        return FinishedEncounter(self._finished, tuple(ended.tracks), encounter, *beliefs)


def _goals(route: ArrayLike | None, x: float, y: float, people: ArrayLike) -> list[list[float]]:
    """For each person, the point of the route that is nearest to them."""
    goals = np.array(people, np.float64)
    if goals.shape[1:] != (2,):  # the kernel checks no bounds
        raise ValueError(f"positions has shape {goals.shape}. Give (n, 2).")
    ahead = np.ascontiguousarray(() if route is None else route, np.float64)
    _move_to_nearest(goals, ahead.reshape(-1, 2), float(x), float(y))
    return goals.tolist()


@kernel
def _move_to_nearest(points: np.ndarray, route: np.ndarray, robot_x: float, robot_y: float) -> None:
    for row in range(len(points)):
        least, x, y = math.inf, points[row, 0], points[row, 1]
        points[row, 0] = points[row, 1] = math.nan
        for station in range(len(route)):
            goal_x, goal_y = route[station, 0], route[station, 1]
            square = (goal_x - x) ** 2 + (goal_y - y) ** 2
            if (
                square < least
                and (goal_x - robot_x) ** 2 + (goal_y - robot_y) ** 2 >= NEAREST_GOAL**2
            ):
                least, points[row, 0], points[row, 1] = square, goal_x, goal_y


def _as_list(values: ArrayLike) -> list:
    """Plain Python numbers, which are far quicker than NumPy's for a handful of people."""
    return values.tolist() if isinstance(values, np.ndarray) else values  # type: ignore[return-value]


def _expected_position(rows: list[Row], gap: float) -> tuple[float, float]:
    earlier, last = rows[max(len(rows) - RECENT_ROWS, 0)], rows[-1]
    share = gap / max(last[0] - earlier[0], SHORTEST_SPAN)
    return last[1] + share * (last[1] - earlier[1]), last[2] + share * (last[2] - earlier[2])
