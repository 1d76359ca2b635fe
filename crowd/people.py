"""The crowd: people on a map, and the step that moves them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike

from crowd import marching, motion
from crowd.behaviour import Behaviour
from crowd.fields import FieldStore
from crowd.layers import Layers
from crowd.maps import GridMap
from crowd.navigation import Goal, NavigationField, as_goal
from crowd.neighbours import Neighbourhood
from crowd.points import as_finite_points, describe, one_each
from crowd.state import MAX_SPEED, NO_FIELD, NO_GROUP, PERSON, ROUTED, STANDING, pair
from crowd.walkers import Walkers

MAX_PEOPLE = 2_000_000
_DECISION_INTERVAL = 0.1  # s; people decide at this rate, whatever the time step
_SIDES = {"right": 1.0, "left": -1.0}
_BYTES = np.dtype((np.void, PERSON.itemsize))


class Crowd:
    """Pedestrians on a map. Every array that it gives is a copy, in the order of `ids`."""

    def __init__(
        self,
        grid: GridMap,
        seed: int | np.random.SeedSequence | np.random.Generator | None = 0,
        *,
        side: str = "right",
        behaviour: Behaviour | None = None,
        field_memory: float = 512e6,
        threads: int = 1,
    ) -> None:
        """`side` is the one that people keep to; `field_memory` is in bytes."""
        if side not in _SIDES:
            raise ValueError(f"side is {side!r}. Give 'right' or 'left'.")
        if threads < 1 or not 0 <= field_memory < math.inf:
            raise ValueError(
                f"threads is {threads} and field_memory is {field_memory}. Give positive numbers."
            )
        self.layers = Layers()
        self._behaviour = behaviour or Behaviour()
        self._side = _SIDES[side]
        self._random = np.random.default_rng(seed)
        self._fields = FieldStore(grid, field_memory)
        self._near = Neighbourhood()
        self._storage = np.zeros(32, PERSON)
        self._records = self._storage[:0]
        self._walkers = Walkers(self._records, grid, self._near, self._behaviour._record(), threads)
        self._rows: dict[int, int] = {}
        self._next_id = 0
        self._time = 0.0
        self._next_decision = 0.0

    def __len__(self) -> int:
        return len(self._records)

    @property
    def grid(self) -> GridMap:
        """The map as it is now."""
        return self._walkers.grid

    @property
    def time(self) -> float:
        """Simulated seconds."""
        return self._time

    @property
    def ids(self) -> np.ndarray:
        """Who is present, ascending. An id is never reused."""
        return self._records["id"].copy()

    @property
    def positions(self) -> np.ndarray:
        """(n, 2), m."""
        return pair(self._records, "x").copy()

    @property
    def velocities(self) -> np.ndarray:
        """(n, 2), m/s."""
        return pair(self._records, "vx").copy()

    @property
    def speeds(self) -> np.ndarray:
        """The speed that each prefers, m/s."""
        return self._records["speed"].astype(np.float64)

    @property
    def radii(self) -> np.ndarray:
        """Half of each shoulder width, m."""
        return self._records["radius"].astype(np.float64)

    @property
    def arrived(self) -> np.ndarray:
        """Who has reached their goal and stands there."""
        return self._records["arrived"].copy()

    @property
    def route_directions(self) -> np.ndarray:
        """(n, 2) unit directions in which their routes lead; zero for those without one."""
        records = self._records.copy()
        self._read_routes(records)
        return np.where(records["status"][:, None] == ROUTED, pair(records, "route_x"), np.zeros(2))

    def add(
        self,
        xy: ArrayLike,
        goal: Any = None,
        speed: ArrayLike | None = None,
        stay: bool = False,
        *,
        radius: ArrayLike | None = None,
        velocity: ArrayLike | None = None,
        group: bool = False,
    ) -> np.ndarray:
        """Place people and give their ids.

        `goal` is an (x, y) or a shapely polygon, or a sequence with one for each. Without one
        they stand. They leave on arrival unless they `stay`. Speeds and radii that are not given
        are drawn from the crowd's `Behaviour`. A `group` walks abreast at its slowest speed.
        """
        points = as_finite_points(xy)
        if len(self) + len(points) > MAX_PEOPLE:
            raise ValueError(f"{len(self) + len(points):,} people are over {MAX_PEOPLE:,}.")
        new = self._blank_records(points)
        if (new["wall"] < 0).any():
            place = describe(points[np.argmin(new["wall"])])
            raise ValueError(f"{place} is not in free space. Check places with GridMap.is_free.")
        how, count = self._behaviour, len(new)
        if speed is not None:
            new["speed"] = one_each(speed, count, "speed", 0, MAX_SPEED)
        if radius is not None:
            new["radius"] = one_each(radius, count, "radius", 0.12, 0.4)
        if velocity is not None:
            for axis, values in zip(("vx", "vy"), as_finite_points(velocity).T, strict=True):
                new[axis] = one_each(values, count, "velocity", -MAX_SPEED, MAX_SPEED)
        self._assign(new, goal, stay)

        speeds, radii, turn = self._random.standard_normal((3, count))
        if speed is None:
            drawn = how.mean_speed + how.speed_spread * speeds.clip(-2.5, 2.5)
            new["speed"] = drawn.clip(0.1, MAX_SPEED)
        if radius is None:
            new["radius"] = (how.mean_radius + how.radius_spread * radii.clip(-2, 2)).clip(
                0.12, 0.4
            )
        if group and count:
            new["group"], new["speed"] = self._next_id, new["speed"].min()
        self._face_forward(new, np.pi * turn)
        return self._append(new)

    def remove(self, ids: ArrayLike) -> None:
        """Take these people out."""
        keep = np.ones(len(self), bool)
        keep[self._find(ids)] = False
        self._keep(keep)

    def set_goal(self, ids: ArrayLike, goal: Any, stay: bool | None = None) -> None:
        """Send people somewhere else, or with None stop them. `stay` is kept unless given."""
        rows = self._find(ids)
        changed = self._records[rows]
        self._assign(changed, goal, stay)
        self._records[rows] = changed
        self._next_decision = self._time

    def set_speed(self, ids: ArrayLike, speed: ArrayLike) -> None:
        """Change preferred speeds, m/s."""
        rows = self._find(ids)
        self._records["speed"][rows] = one_each(speed, len(rows), "speed", 0, MAX_SPEED)

    def steer(self, id: int, velocity: Sequence[float] | np.ndarray | None) -> None:
        """Replace what one person's goal and route ask for by a velocity, until given None."""
        person = self._records[self._row(id)]
        if velocity is not None:
            vx, vy = velocity
            if not math.isfinite(vx + vy):
                raise ValueError(f"velocity is ({vx}, {vy}). Give finite numbers, or None.")
            person["steer_x"], person["steer_y"] = vx, vy
        person["steered"] = velocity is not None

    def set_robot_margin(self, id: int, metres: float | None) -> None:
        """Set the gap that one person wants from robots. With 0 they only avoid overlapping."""
        if metres is not None and not 0 <= metres <= 10:
            raise ValueError(f"The margin is {metres}. Give 0 to 10 m, or None for the default.")
        margin = self._behaviour.robot_margin if metres is None else metres
        self._records[self._row(id)]["robot_margin"] = margin

    def set_robots(self, positions: ArrayLike, velocities: ArrayLike, radii: ArrayLike) -> None:
        """Say where the robots are: discs that people avoid and can never enter."""
        positions = np.asarray(positions)
        robots = np.empty((positions.size // 2, 5))
        try:
            if len(robots):
                robots[:, :2], robots[:, 2:4], robots[:, 4] = positions, velocities, radii
        except ValueError:
            raise ValueError("Give (n, 2) robot positions and velocities, and n radii.") from None
        if not math.isfinite(sum(robots.ravel().tolist())):
            raise ValueError(f"The robots are at {robots.tolist()}. Give finite numbers.")
        self._near.robots = robots

    def field(self, goal: Any) -> NavigationField:
        """The navigation field that everyone with this goal shares."""
        return self._fields.fields[self._fields.slot(as_goal(goal), self._records["field"])]

    def step(self, dt: float) -> None:
        """Advance by `dt` seconds. Steps over 0.1 s are split."""
        if not 0 < dt <= _DECISION_INTERVAL + 1e-9:
            if not 0 < dt < math.inf:
                raise ValueError(f"dt is {dt}. Give a positive number of seconds.")
            parts = math.ceil(dt / _DECISION_INTERVAL - 1e-9)
            for _ in range(parts):
                self.step(dt / parts)
            return
        if self._time + 0.25 * dt >= self._next_decision:
            self._decide()
        else:
            self._near.update(self._records)
        self._walkers._among_bodies(motion.move, float(dt))
        self._time += dt

    def layer_velocities(self) -> dict[str, np.ndarray]:
        """What each layer adds to each person's wanted velocity now: (n, 2) arrays in m/s."""
        return self._inspect(self._records.copy())

    def sample_layers(self, xy: ArrayLike, goal: Any) -> dict[str, np.ndarray]:
        """What each layer would add for a typical person at each point, heading for `goal`.

        Points in walls, or with no way to the goal, get zeros.
        """
        points = as_finite_points(xy)
        probes = self._blank_records(points)
        usable = self._route(probes, as_goal(goal), self._records["field"])
        probes = probes[usable]
        self._face_forward(probes, np.zeros(len(probes)))
        pair(probes, "vx")[:] = pair(probes, "facing_x") * self._behaviour.mean_speed
        layers = {name: np.zeros_like(points) for name in self.layers}
        for name, velocities in self._inspect(probes).items():
            layers[name][usable] = velocities
        return layers

    def _decide(self) -> None:
        leaving, _ = self._read_routes(self._records)
        if leaving:
            self._keep(self._records["stays"] | ~self._records["arrived"])
        self._near.update(self._records)
        self._walkers.time = self._time
        self.layers._apply(self._walkers)
        self._next_decision = max(self._next_decision, self._time - 0.05) + _DECISION_INTERVAL

    def _read_routes(self, records: np.ndarray) -> tuple[int, int]:
        store = self._fields
        return marching.read_routes(records, store.tables, store.lattice.index, store.lattice.frame)

    def _inspect(self, records: np.ndarray) -> dict[str, np.ndarray]:
        self._read_routes(records)
        self._near.update(self._records)
        walkers = Walkers(records, self.grid, self._near, self._walkers._behaviour)
        walkers.time = self._time
        sums = [walkers.wanted.copy()]
        self.layers._apply(walkers, after=lambda _: sums.append(walkers.wanted.copy()))
        return dict(zip(self.layers, np.diff(sums, axis=0), strict=True))

    def _blank_records(self, points: np.ndarray) -> np.ndarray:
        """Typical people standing at these points."""
        how = self._behaviour
        records = np.zeros(len(points), PERSON)
        pair(records, "x")[:] = pair(records, "target_x")[:] = points
        records["id"], records["group"], records["field"] = -1, NO_GROUP, NO_FIELD
        records["speed"], records["radius"] = how.mean_speed, how.mean_radius
        records["side"], records["robot_margin"] = self._side, how.robot_margin
        motion.sense_walls(records, self.grid._wall_distance, self.grid._frame)
        return records

    def _face_forward(self, records: np.ndarray, otherwise: np.ndarray) -> None:
        """Turn new people along their velocity, else their route, else to the given angles."""
        looking = records.copy()
        self._read_routes(looking)
        way = pair(records, "vx") + 1e-3 * pair(looking, "route_x")
        angle = np.where(way.any(axis=1), np.arctan2(way[:, 1], way[:, 0]), otherwise)
        records["facing_x"] = records["intent_x"] = np.cos(angle)
        records["facing_y"] = records["intent_y"] = np.sin(angle)

    def _assign(self, records: np.ndarray, goal: Any, stay: bool | None) -> None:
        """Give records, which are not yet the crowd's own, one goal or one each."""
        if stay is not None:
            records["stays"] = stay
        for one_goal, rows in _rows_by_goal(goal, len(records)).items():
            some = records[rows]
            if one_goal is None:
                _stand(some)
            else:
                followed = np.append(self._records["field"], records["field"])
                reachable = self._route(some, one_goal, followed)
                if not reachable.all():
                    raise self.field(one_goal)._no_way(pair(some, "x")[np.argmin(reachable)])
            records[rows] = some

    def _route(self, records: np.ndarray, goal: Goal, followed: np.ndarray) -> np.ndarray:
        """Set records on the way to a goal, and tell which of them have one."""
        slot = self._fields.slot(goal, followed)
        field = self._fields.fields[slot]
        fitting = field._step_off_walls(pair(records, "x"))
        records["status"], records["field"], records["arrived"] = ROUTED, slot, False
        records["to_area"], records["stalled"] = field._is_area, 0
        pair(records, "target_x")[:], pair(records, "on_route_x")[:] = field._target, fitting
        records["to_go"] = field._sample(field._routes, fitting)[:, marching.COST]
        return np.isfinite(records["to_go"])

    def _append(self, new: np.ndarray) -> np.ndarray:
        start, end = len(self), len(self) + len(new)
        new["id"] = self._next_id + np.arange(len(new))
        if end > len(self._storage):
            self._storage = np.zeros(end + end // 2, PERSON)
            self._storage.view(_BYTES)[:start] = self._records.view(_BYTES)
        self._storage.view(_BYTES)[start:end] = new.view(_BYTES)
        self._resize(end)
        self._next_id += len(new)
        self._next_decision = self._time
        return new["id"].copy()

    def _keep(self, keep: np.ndarray) -> None:
        kept = self._records.view(_BYTES)[keep]  # much quicker than copying field by field
        self._storage.view(_BYTES)[: len(kept)] = kept
        self._resize(len(kept))

    def _resize(self, count: int) -> None:
        self._records = self._walkers._records = self._storage[:count]
        self._rows.clear()

    def _row(self, id: int) -> int:
        if id not in self._rows:
            self._rows[id] = int(self._find(id)[0])
        return self._rows[id]

    def _find(self, ids: ArrayLike) -> np.ndarray:
        wanted, present = np.ravel(ids), self._records["id"]
        rows = np.searchsorted(present, wanted)
        found = rows < len(present)
        found[found] = present[rows[found]] == wanted[found]
        if not found.all():
            raise ValueError(f"Nobody has id {wanted[~found][0]}. They may have arrived and left.")
        return rows


def _stand(records: np.ndarray) -> None:
    records["status"], records["field"] = STANDING, NO_FIELD
    records["arrived"] = records["to_area"] = False
    # They come to rest a moment ahead rather than stepping back.
    pair(records, "target_x")[:] = pair(records, "x") + 0.2 * pair(records, "vx")


def _rows_by_goal(goal: Any, count: int) -> dict[Goal | None, Any]:
    """Tell one goal for all from one goal each, and group the people by goal."""
    if goal is None:
        return {None: slice(None)}
    is_one = isinstance(goal, str | shapely.Geometry) or not np.iterable(goal)
    if is_one or all(np.isscalar(item) for item in goal):
        return {as_goal(goal): slice(None)}
    if len(goal) == 1:
        return _rows_by_goal(goal[0], count)
    if len(goal) != count:
        raise ValueError(
            f"There are {len(goal)} goals for {count} people. Give one goal, or one each. "
            "For the nearest of several exits, give a shapely.MultiPolygon."
        )
    rows: dict[Goal | None, Any] = {}
    for row, item in enumerate(goal):
        rows.setdefault(None if item is None else as_goal(item), []).append(row)
    return rows
