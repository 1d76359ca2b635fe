"""Giving people goals, and finding them new routes when the map changes."""

import warnings
from typing import Any

import numpy as np
import shapely

from crowd import following, marching, motion, state
from crowd.fields import FieldStore
from crowd.maps import GridMap
from crowd.navigation import BODY_RADIUS, Goal, NavigationField, as_goal
from crowd.points import describe
from crowd.roster import Roster
from crowd.state import CUT_OFF, NO_FIELD, NO_GROUP, ROUTED, STANDING, pair, put, take

_COASTING = 0.2  # s; people who stop come to rest a little ahead rather than stepping back
_CIRCLE_SPACING = 0.7  # m between companions who stand together
_CIRCLE_APPROACH = 1.5  # m outside their circle from which companions make for their own places
_PLACES_TRIED = 500  # for someone who is under a new wall
_WAY_BACK_REACH, _WAY_BACK_CLEARANCE = 1.0, 0.08  # m, out of a gap that routes avoid


class UnreachableGoalWarning(RuntimeWarning):
    """Some people have no way to their goal. They stand until a change of map opens one."""


class Router:
    """Points records at goals. The records are copies, which the caller writes back."""

    def __init__(self, roster: Roster, grid: GridMap, budget: float) -> None:
        self.store = FieldStore(grid, budget)
        self._roster = roster

    def field(self, goal: Goal) -> NavigationField:
        """The shared field of a goal."""
        field = self.store.fields[self.store.slot(goal, self._roster.records["field"])]
        assert field is not None
        return field

    def read(self, records: np.ndarray) -> tuple[int, int, int]:
        """Look up each route, and count who is leaving, newly arrived on a plan, and held up."""
        store = self.store
        lattice = store.lattice
        if store.unfinished:
            store.march_to_people(records)
        return following.read_routes.call(records, store.tables, lattice.index, lattice.frame)

    def assign(self, records: np.ndarray, goal: Any) -> None:
        """Give one goal to all, or one to each; raise if any cannot be reached."""
        if goal is None or self.store.knows(goal):
            self._assign_one(records, goal, NO_FIELD)
            return
        for one_goal, rows in _rows_by_goal(goal, len(records)):
            some = take(records, rows)
            self._assign_one(some, one_goal, records["field"])
            put(records, rows, some)

    def _assign_one(self, records: np.ndarray, goal: Goal | None, also_followed: Any) -> None:
        if goal is None:
            stand(records)
        elif not (reachable := self.route(records, goal, also_followed=also_followed)).all():
            raise self.field(goal)._no_way(pair(records, "x")[np.argmin(reachable)])

    def route(
        self, records: np.ndarray, goal: Goal, strict: bool = True, also_followed: Any = NO_FIELD
    ) -> np.ndarray:
        """Set records on the way to a goal, and tell which of them have one."""
        store, lattice = self.store, self.store.lattice
        slot = store.slot(goal, self._roster.records["field"], also_followed, strict=strict)
        field = store.fields[slot]
        if field is None:
            records["field"], records["arrived"] = slot, False
            return np.zeros(len(records), bool)
        on_route = field._step_off_walls(pair(records, "x"))
        reachable = np.empty(len(records), bool)
        place = slot, lattice.index, lattice.frame, field._target, field._is_area, reachable
        store.march_to(slot, on_route)
        if following.begin_routes(records, on_route, store.tables, *place):
            # Someone who was jostled into a gap that routes avoid still knows the way out of it.
            for row in np.flatnonzero(~reachable & (records["id"] >= 0)):
                on_route[row] = self._way_back(field, pair(records, "x")[row])
            store.march_to(slot, on_route)
            following.begin_routes(records, on_route, store.tables, *place)
        if not field._is_area and len(records) > 1:
            self.gather(records, field._target)
        return reachable

    def route_or_report(
        self, records: np.ndarray, goal: Goal, also_followed: Any = NO_FIELD
    ) -> None:
        """As `route`, but whoever has no way stands where they are, and a warning says so."""
        reported = records["status"] == CUT_OFF
        lost = ~self.route(records, goal, strict=False, also_followed=also_followed)
        records["status"][lost], records["to_area"][lost] = CUT_OFF, False
        pair(records, "target_x")[lost] = pair(records, "x")[lost]
        if (lost & ~reported).any():
            place = goal if isinstance(goal, tuple) else goal.point_on_surface().coords[0]
            warnings.warn(
                f"Some people cannot reach their goal at {describe(np.array(place))}. "
                "They stand until a way opens; Crowd.unreachable tells who.",
                UnreachableGoalWarning,
                stacklevel=4,
            )

    def gather(self, records: np.ndarray, centre: np.ndarray) -> None:
        """Aim companions who will stay at places in a circle round their common target."""
        groups = np.where(records["stays"], records["group"], NO_GROUP)
        for group in np.unique(groups[groups != NO_GROUP]):
            members = np.flatnonzero(groups == group)
            if len(members) < 2:
                continue
            room = self.store.grid.clearance_at(centre)
            places = ring(self.store.grid, centre, pair(records, "x")[members])
            pair(records, "target_x")[members] = places
            records["approach"][members] = min(room, ring_radius(len(members)) + _CIRCLE_APPROACH)

    def change_map(self, grid: GridMap) -> None:
        """Rebuild the fields in use, clear people out of new walls, and re-route everyone."""
        old, records = self.store, self._roster.records
        changed = take(records)
        self.store = FieldStore(grid, old.budget)
        motion.sense_walls(changed, grid._wall_distance, grid._frame)
        self._clear_of_new_walls(changed, old.grid)
        motion.sense_walls(changed, grid._wall_distance, grid._frame)

        goals: dict[Goal, list[int]] = {}
        for row in np.flatnonzero(np.isin(changed["status"], (ROUTED, CUT_OFF))).tolist():
            slot, target = changed["field"][row], pair(changed, "target_x")[row]
            if slot != NO_FIELD:
                goals.setdefault(old.goals[slot], []).append(row)
            elif not in_sight(grid, pair(changed, "x")[row], target[None])[0]:
                goals.setdefault(as_goal(target), []).append(row)
        changed["field"] = records["field"] = NO_FIELD
        with warnings.catch_warnings(record=True) as reports:  # finish first, even if they raise
            warnings.simplefilter("always")
            for goal, rows in goals.items():
                some = take(changed, rows)
                self.route_or_report(some, goal, changed["field"])
                put(changed, rows, some)
        records[:] = changed
        for report in reports:
            warnings.warn(report.message, stacklevel=3)

    def _clear_of_new_walls(self, records: np.ndarray, old: GridMap) -> None:
        caught = records["wall"] < np.minimum(self._roster.records["wall"], state.WALL_CLOSEST)
        caught &= records["status"] != state.REPLAYED
        positions = pair(records, "x")
        for row in np.flatnonzero(caught):
            reach = 1.0
            while not len(places := self._places_by_distance(positions[row], reach)):
                reach *= 2
            places = self._places_by_distance(positions[row], 2 * reach)[:_PLACES_TRIED]
            others = np.delete(positions, row, axis=0)
            others = others[np.hypot(*(others - positions[row]).T) < 4 * reach]
            vacant = (np.linalg.norm(places[:, None] - others, axis=2) > state.CLOSEST).all(axis=1)
            roomy = self.store.grid.clearance_at(places) > state.WALL_CLOSEST
            same_side = in_sight(old, positions[row], places, 1e-6)
            positions[row] = places[np.argmax(4 * same_side + 2 * vacant + roomy)]
        standing = records["status"] == STANDING
        pair(records, "target_x")[standing] = positions[standing]

    def _places_by_distance(self, point: np.ndarray, reach: float) -> np.ndarray:
        _, places = self.store.lattice.within(np.tile(point, 2), reach)
        return places[np.argsort(np.hypot(*(places - point).T), kind="stable")]

    def _way_back(self, field: NavigationField, point: np.ndarray) -> np.ndarray:
        """The nearest place in sight where the field shows a way, or NaN."""
        places = self._places_by_distance(point, _WAY_BACK_REACH)
        usable = np.isfinite(field._routes.sample(places)[:, marching.COST])
        usable[usable] = in_sight(field.grid, point, places[usable], _WAY_BACK_CLEARANCE)
        return places[usable][0] if usable.any() else np.full(2, np.nan)


def stand(records: np.ndarray) -> None:
    """Take away their goals."""
    records["status"], records["field"] = STANDING, NO_FIELD
    records["arrived"] = records["to_area"] = False
    pair(records, "target_x")[:] = pair(records, "x") + _COASTING * pair(records, "vx")


def walk_straight(records: np.ndarray, targets: np.ndarray) -> None:
    """Send them to spots in plain sight, which needs no field, to stand there."""
    records["status"], records["field"], records["stays"] = ROUTED, NO_FIELD, True
    records["arrived"] = records["to_area"] = False
    pair(records, "target_x")[:] = targets


def ring_radius(count: int) -> float:
    """Of the ring in which so many companions stand, where there is room for it."""
    return _CIRCLE_SPACING / (2 * np.sin(np.pi / count)) if count > 1 else 0.0


def ring(grid: GridMap, centre: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """A place in a ring for each, in the order in which they stand, so that no paths cross."""
    if (count := len(positions)) < 2:
        return np.tile(centre, (count, 1))
    radius = np.clip(grid.clearance_at(centre) - BODY_RADIUS, 0.0, ring_radius(count))
    offsets = (positions - positions.mean(axis=0)) @ (1, 1j)
    places = np.exp(2j * np.pi * np.argsort(np.argsort(np.angle(offsets))) / count)
    places *= radius * np.exp(1j * np.angle(offsets @ places.conj()))
    return centre + np.column_stack([places.real, places.imag])


def in_sight(
    grid: GridMap, start: np.ndarray, ends: np.ndarray, clearance: float = state.WALL_FLOOR
) -> np.ndarray:
    """Whether the straight line from `start` to each end keeps this far from walls."""
    longest = np.hypot(*(ends - start).T).max(initial=0)
    shares = np.linspace(0, 1, int(longest / max(clearance, grid.resolution / 2)) + 2)[1:]
    along = start + (ends - start)[:, None] * shares[:, None]
    clear = grid.clearance_at(along.reshape(-1, 2)) >= clearance
    return clear.reshape(len(ends), len(shares)).all(axis=1)


def _rows_by_goal(goal: Any, count: int) -> list[tuple[Goal | None, Any]]:
    """Tell one goal for all from one goal each, and group the people by goal."""
    if goal is None:
        return [(None, slice(None))]
    is_one = isinstance(goal, str | shapely.Geometry) or not np.iterable(goal)
    if not is_one and len(goal) == 0 == count:
        return []
    if is_one or all(np.isscalar(item) for item in goal):
        return [(as_goal(goal), slice(None))]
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
    return list(rows.items())
