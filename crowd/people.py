"""The crowd: people on a map, and the step that moves them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from crowd import snapshots, steering
from crowd.behaviour import Behaviour
from crowd.dispatcher import Arrival
from crowd.itineraries import Step, as_steps
from crowd.layers import Layers
from crowd.maps import GridMap
from crowd.models import FlowField, ModelLayer, PedestrianModel
from crowd.navigation import BODY_RADIUS, NavigationField, as_goal
from crowd.points import as_finite_points, describe, one_each
from crowd.recording import Recording
from crowd.roster import LARGEST_GROUP, MAX_PEOPLE, MAX_RADIUS, MIN_RADIUS, Roster
from crowd.routing import Router, in_sight, ring, walk_straight
from crowd.state import (
    CUT_OFF,
    DECISION_INTERVAL,
    MAX_SPEED,
    REPLAYED,
    pair,
    put,
    take,
)
from crowd.stepper import Stepper

_SIDES = {"right": 1.0, "left": -1.0}


class Crowd:
    """Pedestrians on a map. Every array that it gives is a copy, in the order of `ids`."""

    def __init__(
        self,
        grid: GridMap,
        seed: int | np.random.SeedSequence | np.random.Generator | None = 0,
        *,
        side: str = "right",
        behaviour: Behaviour | None = None,
        model: PedestrianModel | None = None,
        field_memory: float = 512e6,
        threads: int = 1,
    ) -> None:
        """An empty crowd.

        Args:
            grid: where people can walk.
            seed: of their speeds, sizes and choices.
            side: the one that they keep to.
            behaviour: their speeds, sizes and limits, and the settings of the default model.
            model: how they avoid each other and robots. By default, `FlowField`.
            field_memory: for navigation fields that nobody follows at present, in bytes.
            threads: that share the work of a large crowd.
        """
        if not isinstance(grid, GridMap):
            raise ValueError(f"grid is {grid!r:.60}. Give a GridMap, as from GridMap.load(path).")
        if side not in _SIDES:
            raise ValueError(f"side is {side!r}. Give 'right' or 'left'.")
        if threads < 1 or not 0 <= field_memory < math.inf:
            raise ValueError(
                f"threads is {threads} and field_memory is {field_memory}. Give positive numbers."
            )
        self._behaviour = behaviour or Behaviour()
        self._first_grid = grid
        self._roster = Roster(self._behaviour, _SIDES[side], np.random.default_rng(seed))
        self._router = Router(self._roster, grid, field_memory)
        self._stepper = Stepper(self._roster, self._router, self._behaviour, threads)
        self._dispatcher, self._replay = self._stepper.dispatcher, self._stepper.replay
        if model is not None and type(model) is not FlowField:
            self.layers["occupancy"] = ModelLayer(model)

    def __len__(self) -> int:
        return len(self._roster.records)

    @property
    def layers(self) -> Layers:
        """The influences whose sum is the velocity that each person wants, by name."""
        return self._stepper.layers

    @layers.setter
    def layers(self, layers: Layers) -> None:
        self._stepper.layers = layers

    @property
    def grid(self) -> GridMap:
        """The map as it is now."""
        return self._router.store.grid

    @property
    def time(self) -> float:
        """Simulated seconds."""
        return self._stepper.time

    @property
    def ids(self) -> np.ndarray:
        """Who is present, ascending. An id is never reused."""
        return self._roster.records["id"].copy()

    @property
    def positions(self) -> np.ndarray:
        """(n, 2), m."""
        return pair(self._roster.records, "x").copy()

    @property
    def velocities(self) -> np.ndarray:
        """(n, 2), m/s."""
        return pair(self._roster.records, "vx").copy()

    @property
    def speeds(self) -> np.ndarray:
        """The speed that each prefers, m/s."""
        return self._roster.records["speed"].astype(np.float64)

    @property
    def radii(self) -> np.ndarray:
        """Half of each shoulder width, m."""
        return self._roster.records["radius"].astype(np.float64)

    @property
    def groups(self) -> np.ndarray:
        """The id of the first of each one's group; -1 for someone alone."""
        return self._roster.records["group"].copy()

    @property
    def arrived(self) -> np.ndarray:
        """Who has reached their goal and stands there."""
        return self._roster.records["arrived"].copy()

    @property
    def unreachable(self) -> np.ndarray:
        """Who stands because there is no way to their goal at present."""
        return self._roster.records["status"] == CUT_OFF

    @property
    def recorded_ids(self) -> np.ndarray:
        """The id that each has in the recording that they come from; -1 if simulated."""
        return self._roster.records["recorded_id"].copy()

    @property
    def route_directions(self) -> np.ndarray:
        """(n, 2) unit directions in which their routes lead; zero for those without one.

        A replayed person's is the way that they walk, which fades to zero as they stop.
        """
        return self._route_directions(of_arrived=True)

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
        itinerary: Sequence[Step] | None = None,
    ) -> np.ndarray:
        """Place people on the map.

        Args:
            xy: one (x, y) or (n, 2) points in free space, in m.
            goal: an (x, y) or a shapely polygon, or a sequence with one for each person.
                Without one they stand.
            speed: preferred, in m/s; one for all or one each. By default it is drawn from the
                crowd's `Behaviour`.
            stay: whether they stand at the goal. Otherwise they leave on arrival.
            radius: of their bodies, in m, given or drawn as `speed` is.
            velocity: at the start, in m/s.
            group: whether they are one group, which walks abreast at its slowest speed.
            itinerary: steps to follow, in place of a goal.

        Returns:
            Their ids, in the order of `xy`.
        """
        points = as_finite_points(xy)
        roster = self._roster
        new = roster.blank(points, self.grid)
        if np.count_nonzero(new["wall"] < 0):
            place = describe(points[np.argmin(new["wall"])])
            raise ValueError(f"{place} is not in free space. Check places with GridMap.is_free.")
        if speed is not None:
            new["speed"] = one_each(speed, len(new), "speed", 0, MAX_SPEED)
        if radius is not None:
            new["radius"] = one_each(radius, len(new), "radius", MIN_RADIUS, MAX_RADIUS)
        if velocity is not None:
            velocities = as_finite_points(velocity, "velocity")
            for axis, values in zip(("vx", "vy"), velocities.T, strict=True):
                new[axis] = one_each(values, len(new), "velocity", -MAX_SPEED, MAX_SPEED)
        if itinerary is not None and goal is not None:
            raise ValueError("Both a goal and an itinerary were given. Give one or the other.")
        steps = self._checked(itinerary or ())
        if group:
            roster.make_group(new)
        new["stays"] = stay
        if goal is not None or velocity is not None:  # or else they stand where they are already
            self._router.assign(new, goal)

        roster.vary(new, speed=speed is None, radius=radius is None)
        self._face_forward(new)
        ids = roster.append(new)
        if steps:
            self._start(ids, steps)
        self._stepper.decide_now()
        return ids

    def add_arrivals(
        self, place: Any, times: ArrayLike, itinerary: Sequence[Step], group_size: ArrayLike = 1
    ) -> None:
        """Have a person or a group enter at each time, as soon as the entrance has room.

        Args:
            place: the entrance, as an (x, y) in m or a polygon.
            times: in s on the crowd's clock.
            itinerary: the steps that each party follows.
            group_size: 1 to 12 people; one number for all times, or one for each.
        """
        seconds = np.ravel(np.asarray(times, np.float64))
        if not np.isfinite(seconds).all() or len(seconds) > MAX_PEOPLE:
            raise ValueError(f"Give up to {MAX_PEOPLE:,} finite arrival times, in seconds.")
        sizes = one_each(group_size, len(seconds), "group_size", 1, LARGEST_GROUP).astype(int)
        entrance, steps = as_goal(place), self._checked(itinerary)
        self._dispatcher.check_entrance(entrance)
        kinds = {size: Arrival(entrance, size, steps) for size in set(sizes.tolist())}
        for time, size in zip(seconds.tolist(), sizes.tolist(), strict=True):
            self._dispatcher.schedule(time, kinds[size])

    def replay(self, times: ArrayLike, ids: ArrayLike, positions: ArrayLike) -> None:
        """Play recorded people, given one row a sample, with the earliest sample now.

        Each appears at their first sample and leaves after their last. Others avoid them, but
        they react to nothing.

        Args:
            times: (n,) s, in any order.
            ids: (n,) whose sample each is.
            positions: (n, 2) m.
        """
        self._replay.add(times, ids, positions, self.time)
        self._replay.update(self._roster, self.grid, self.time)

    def remove(self, ids: ArrayLike) -> None:
        """Take these people out."""
        rows = self._roster.rows(ids)
        self._dispatcher.release(rows, self.time)
        keep = np.ones(len(self), bool)
        keep[rows] = False
        self._roster.keep(keep)

    def set_goal(self, ids: ArrayLike, goal: Any, stay: bool | None = None) -> None:
        """Send people somewhere else.

        Args:
            ids: of one person or several.
            goal: as for `add`. None stops them.
            stay: whether they stand at the goal. By default it is left as it was.
        """
        rows = self._simulated_rows(ids)
        changed = take(self._roster.records, rows)
        if stay is not None:
            changed["stays"] = stay
        self._router.assign(changed, goal)
        put(self._roster.records, rows, changed)
        self._dispatcher.release(rows, self.time)
        self._stepper.decide_now()

    def gather(self, ids: ArrayLike, xy: ArrayLike) -> None:
        """Have people walk straight to a ring round a point, and stand there.

        One alone stands on the point. It needs no navigation field, so it is cheap to call often.
        Whoever has a wall between them and the point carries on as before.

        Args:
            ids: of one person or several.
            xy: the middle of the ring, in m.
        """
        rows, centre = np.unique(self._simulated_rows(ids)), as_finite_points(xy)
        if len(centre) != 1:
            raise ValueError(f"xy holds {len(centre)} points. Give one (x, y).")
        rows = rows[in_sight(self.grid, centre[0], self.positions[rows])]
        changed = take(self._roster.records, rows)
        walk_straight(changed, ring(self.grid, centre[0], pair(changed, "x")))
        put(self._roster.records, rows, changed)
        self._dispatcher.release(rows, self.time)
        self._stepper.decide_now()

    def set_itinerary(self, ids: ArrayLike, itinerary: Sequence[Step]) -> None:
        """Replace what these people were doing. Companions follow it together."""
        rows, steps = np.unique(self._simulated_rows(ids)), self._checked(itinerary)
        self._dispatcher.release(rows, self.time)
        self._start(self._roster.records["id"][rows], steps)
        self._stepper.decide_now()

    def set_map(self, grid: GridMap) -> None:
        """Carry on in a changed world, such as `grid.with_obstacles([door])`.

        People re-route. Those left without a way stand, with an `UnreachableGoalWarning`.
        """
        if not grid._lattice(BODY_RADIUS).size:
            raise ValueError("The new map has no room for a person anywhere. Leave some floor.")
        self._stepper.congestion.forget()
        self._stepper.decide_now()
        self._router.change_map(grid)

    def set_speed(self, ids: ArrayLike, speed: ArrayLike) -> None:
        """Change preferred speeds, m/s."""
        rows = self._roster.rows(ids)
        self._roster.records["speed"][rows] = one_each(speed, len(rows), "speed", 0, MAX_SPEED)

    def steer(self, id: int, velocity: Sequence[float] | np.ndarray | None) -> None:
        """Replace what one person's goal and route ask for by a velocity in m/s, until None."""
        row, (vx, vy) = self._roster.row(id), (0.0, 0.0) if velocity is None else velocity
        if not math.isfinite(vx + vy):
            raise ValueError(f"velocity is ({vx}, {vy}). Give finite numbers, or None.")
        steering.steer.call(self._roster.records, row, velocity is not None, vx, vy)

    def set_robot_margin(self, id: int, metres: float | None) -> None:
        """Set the gap that one person wants from robots. With 0 they only avoid overlapping."""
        if metres is not None and not 0 <= metres <= 10:
            raise ValueError(f"The margin is {metres}. Give 0 to 10 m, or None for the default.")
        margin = self._behaviour.robot_margin if metres is None else metres
        self._roster.records[self._roster.row(id)]["robot_margin"] = margin

    def set_robots(self, positions: ArrayLike, velocities: ArrayLike, radii: ArrayLike) -> None:
        """Say where the robots are: discs that people avoid and can never enter.

        Args:
            positions: (n, 2) m.
            velocities: (n, 2) m/s.
            radii: in m; one for all, or one each.
        """
        positions = np.asarray(positions)
        robots = np.empty((positions.size // 2, 5))
        try:
            if len(robots):
                robots[:, :2], robots[:, 2:4], robots[:, 4] = positions, velocities, radii
        except ValueError:
            raise ValueError("Give (n, 2) robot positions and velocities, and n radii.") from None
        if not math.isfinite(sum(robots.ravel().tolist())):
            raise ValueError(f"The robots are at {robots.tolist()}. Give finite numbers.")
        self._stepper.near.robots = robots

    def field(self, goal: Any) -> NavigationField:
        """The navigation field that everyone with this goal shares."""
        return self._router.field(goal if self._router.store.knows(goal) else as_goal(goal))

    def step(self, dt: float) -> None:
        """Advance by `dt` seconds. Steps over 0.1 s are split."""
        dt = float(dt)
        if 0 < dt <= DECISION_INTERVAL + 1e-9:
            self._stepper.step(dt)
        elif 0 < dt < math.inf:
            parts = math.ceil(dt / DECISION_INTERVAL - 1e-9)
            for _ in range(parts):
                self._stepper.step(dt / parts)
        else:
            raise ValueError(f"dt is {dt}. Give a positive number of seconds.")

    def run(self, duration: float, dt: float = 0.05, frame_rate: float = 10.0) -> Recording:
        """Step the crowd, and record where everyone is.

        Args:
            duration: in s. The run ends sooner if everyone has left.
            dt: the step, in s. It is shortened if need be, so that a frame is a whole number
                of steps.
            frame_rate: of the recording, in Hz.

        Returns:
            A row for each person in each frame, beginning with the present one.
        """
        if not (0 <= duration < math.inf and 0 < dt < math.inf and 0 < frame_rate < math.inf):
            raise ValueError(
                f"duration is {duration}, dt {dt} and frame_rate {frame_rate}. "
                "Give positive numbers."
            )
        steps = math.ceil(1 / (frame_rate * dt) - 1e-9)
        first, ids, positions = round(self.time * frame_rate), [self.ids], [self.positions]
        for _ in range(round(duration * frame_rate)):
            if not (len(self) or self._dispatcher.agenda.events or self._replay.is_pending()):
                break
            for _ in range(steps):
                self.step(1 / (frame_rate * steps))
            ids.append(self.ids)
            positions.append(self.positions)
        frames = np.repeat(first + np.arange(len(ids)), [len(present) for present in ids])
        return Recording(frame_rate, frames, np.concatenate(ids), np.concatenate(positions))

    def layer_velocities(self) -> dict[str, np.ndarray]:
        """What each layer adds to each person's wanted velocity now: (n, 2) arrays in m/s."""
        return self._stepper.inspect(take(self._roster.records))

    def sample_layers(self, xy: ArrayLike, goal: Any) -> dict[str, np.ndarray]:
        """What each layer would add for a typical person at each point.

        Args:
            xy: (n, 2) points, in m.
            goal: where that person is heading, as an (x, y) or a polygon.

        Returns:
            By layer, (n, 2) velocities in m/s. They are zero in walls, and where there is no
            way to the goal.
        """
        points = as_finite_points(xy)
        probes = self._roster.blank(points, self.grid)
        usable = self._router.route(probes, as_goal(goal))
        probes = take(probes, usable)
        self._face_forward(probes)
        pair(probes, "vx")[:] = pair(probes, "facing_x") * self._behaviour.mean_speed
        layers = {name: np.zeros_like(points) for name in self.layers}
        for name, velocities in self._stepper.inspect(probes).items():
            layers[name][usable] = velocities
        return layers

    def snapshot(self) -> dict[str, np.ndarray]:
        """The whole state as plain arrays, fit for `numpy.savez`."""
        return snapshots.take(self)

    def restore(self, snapshot: Mapping[str, np.ndarray]) -> None:
        """Continue exactly from a snapshot of a crowd that was built with the same arguments."""
        snapshots.restore(self, snapshot)

    def _bodies(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """`ids`, `positions` and `velocities` at once. The ids are read-only."""
        ids = self._roster.ids
        positions, velocities = np.empty((len(ids), 2)), np.empty((len(ids), 2))
        steering.read_motions.call(self._roster.records, positions, velocities)
        return ids, positions, velocities

    def _route_directions(self, of_arrived: bool) -> np.ndarray:
        records, directions = take(self._roster.records), np.zeros((len(self), 2))
        self._router.read(records)
        steering.read_directions.call(records, self._roster.records, of_arrived, directions)
        return directions

    def _face_forward(self, records: np.ndarray) -> None:
        """Turn new people along their velocity or, if they have none, along their route."""
        looking = take(records)
        self._router.read(looking)
        steering.face_forward.call(records, looking)

    def _checked(self, itinerary: Sequence[Step]) -> tuple[Step, ...]:
        steps = as_steps(itinerary)
        self._dispatcher.check(steps)
        return steps

    def _start(self, ids: np.ndarray, steps: tuple[Step, ...]) -> None:
        groups = self._roster.records["group"][self._roster.rows(ids)]
        parties: dict[int, list[int]] = {}
        for id, group in zip(ids.tolist(), groups.tolist(), strict=True):
            parties.setdefault(group if group >= 0 else id, []).append(id)
        for members in parties.values():
            self._dispatcher.start(members, steps, self.time)

    def _simulated_rows(self, ids: ArrayLike) -> np.ndarray:
        rows = self._roster.rows(ids)
        if len(self._replay.tracks) and (self._roster.records["status"][rows] == REPLAYED).any():
            raise ValueError(
                "A replayed person cannot be given a goal. Remove them and add another."
            )
        return rows
