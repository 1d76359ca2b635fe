"""Dijkstra's algorithm with the fast-marching update, and reading the field that it leaves.

A field's table has a row for each lattice node, and a last one for "no node": the cost of
reaching the goal (infinite if there is no way) and the unit direction to walk in.
"""

import math
from typing import Any

import numpy as np

from crowd.compiling import Direct, inlined, kernel
from crowd.state import HELD_UP, NO_FIELD, OPEN_FLOOR, REPLAYED, ROUTED, STANDING

COST, DIRECTION_X, DIRECTION_Y = 0, 1, 2
MAX_SLOWNESS = 30.0
_BUCKETS = 2048  # a ring, which must span the dearest step and the spread of the seeds
_BUCKETS_PER_STEP = 16
_RIDGE = 0.85  # neighbouring directions whose mean is shorter than this part ways
_FRINGE = 0.21  # m from a node; less than the way to one behind the thinnest wall
_PRESSED = 0.17  # m from a wall within which routes peel away from it
_PEELING = 0.3  # least slope at which they do
_ARRIVAL = 0.25  # m from a point goal
_SETTLING = 0.12  # m from a point goal, for those who will stand on it
_SLACK = 0.04  # m that a standing person may be off their spot
_STOPPING_TIME = 0.7  # s
_MAKING_DO = 0.35  # m from their spot that people accept for each second stalled


def march(
    neighbours: np.ndarray,
    slowness: np.ndarray,
    spacing: float,
    seeds: np.ndarray,
    cost: np.ndarray,
) -> None:
    """Spread `cost`, which is infinite except at the seeds, over the lattice."""
    done = np.zeros(len(cost), bool)
    done[-1] = True
    # A node is queued at most once as a seed and once by each neighbour.
    heads, entries = np.zeros(_BUCKETS, np.int32), np.empty((2, 5 * len(cost)), np.int32)
    _march(neighbours, slowness, spacing, seeds, cost, done, heads, entries)


@kernel
def _march(
    neighbours: np.ndarray,
    slowness: np.ndarray,
    spacing: float,
    seeds: np.ndarray,
    cost: np.ndarray,
    done: np.ndarray,
    heads: np.ndarray,
    entries: np.ndarray,
) -> None:
    """The queue is a ring of narrow buckets (Dial's method), so the time is linear in the nodes.

    Each bucket is a linked list of entries, counted from 1, which are recycled to stay in cache.
    """
    entry_node, entry_next = entries[0], entries[1]
    per_metre = _BUCKETS_PER_STEP / spacing
    lowest = math.inf
    for node in seeds:
        lowest = min(lowest, cost[node])
    used = 0
    for node in seeds:
        slot = min(int((cost[node] - lowest) * per_metre), _BUCKETS - 1)
        used += 1
        entry_node[used], entry_next[used] = node, heads[slot]
        heads[slot] = used

    waiting, spare, bucket = used, 0, 0
    while waiting:
        entry = heads[bucket & (_BUCKETS - 1)]
        if entry == 0:
            bucket += 1
            continue
        node = entry_node[entry]
        heads[bucket & (_BUCKETS - 1)] = entry_next[entry]
        entry_next[entry], spare = spare, entry
        waiting -= 1
        if done[node]:
            continue
        done[node] = True
        for side in range(4):
            other = neighbours[node, side]
            if done[other]:
                continue
            along_x = min(cost[neighbours[other, 0]], cost[neighbours[other, 1]])
            along_y = min(cost[neighbours[other, 2]], cost[neighbours[other, 3]])
            step = spacing * slowness[other]
            difference = abs(along_x - along_y)
            if difference >= step:
                value = min(along_x, along_y) + step
            else:  # the front arrives at an angle, between both neighbours
                value = 0.5 * (along_x + along_y + math.sqrt(2 * step * step - difference**2))
            if value < cost[other] - 1e-9:
                cost[other] = value
                if spare:
                    entry, spare = spare, entry_next[spare]
                else:
                    used += 1
                    entry = used
                slot = max(int((value - lowest) * per_metre), bucket) & (_BUCKETS - 1)
                entry_node[entry], entry_next[entry] = other, heads[slot]
                heads[slot] = entry
                waiting += 1


@inlined
def _descent(before: float, here: float, after: float) -> float:
    """How fast the cost falls along one axis; one-sided at walls and on ridges."""
    if max(before, after) < math.inf and max(before, after) >= here:
        return 0.5 * (before - after)
    if before < after:
        return min(before - here, 0.0)
    return max(here - after, 0.0)


@kernel
def tabulate(
    neighbours: np.ndarray, frame: np.ndarray, cost: np.ndarray, table: np.ndarray
) -> None:
    """Fill `table` with each node's cost and its direction of steepest descent."""
    for node in range(len(cost)):
        here, x, y = cost[node], 0.0, 0.0
        if here < math.inf:
            x = _descent(cost[neighbours[node, 0]], here, cost[neighbours[node, 1]])
            y = _descent(cost[neighbours[node, 2]], here, cost[neighbours[node, 3]])
            if x == 0 or y == 0:
                # Beside a wall the lattice is a staircase; the next node down shows the real way.
                ahead = neighbours[node, int(x > 0) if y == 0 else 2 + int(y > 0)]
                if cost[ahead] < here:
                    beside, there = neighbours[ahead], cost[ahead]
                    x += _descent(cost[beside[0]], there, cost[beside[1]])
                    y += _descent(cost[beside[2]], there, cost[beside[3]])
        scale = 1 / (math.sqrt(x * x + y * y) + 1e-30)
        table[node, COST] = here
        table[node, DIRECTION_X] = (frame[2] * x - frame[3] * y) * scale
        table[node, DIRECTION_Y] = (frame[3] * x + frame[2] * y) * scale


@inlined
def _look_around(
    table: np.ndarray, index: np.ndarray, frame: np.ndarray, u: float, v: float
) -> tuple[float, float, float]:
    """Cost and direction for someone pressed against a wall, just off the lattice at (u, v)."""
    cost, dx, dy = math.inf, 0.0, 0.0
    for row in range(max(int(v) - 1, 0), min(int(v) + 3, index.shape[0])):
        for column in range(max(int(u) - 1, 0), min(int(u) + 3, index.shape[1])):
            node = index[row, column]
            x, y = (column - u) * frame[4], (row - v) * frame[4]
            distance = math.sqrt(x * x + y * y)
            if distance < _FRINGE and table[node, COST] + distance < cost:
                cost = table[node, COST] + distance
                dx = table[node, DIRECTION_X] * _FRINGE + frame[2] * x - frame[3] * y
                dy = table[node, DIRECTION_Y] * _FRINGE + frame[3] * x + frame[2] * y
    length = math.sqrt(dx * dx + dy * dy) + 1e-30
    return cost, dx / length, dy / length


@inlined
def _look_up(
    tables: np.ndarray,
    slot: int,
    index: np.ndarray,
    frame: np.ndarray,
    x: float,
    y: float,
    fringe: float,
) -> tuple[float, float, float]:
    """Cost and direction at a world point, blended from the reachable nodes around it."""
    scale = 1 / frame[4]
    x, y = (x - frame[0]) * scale, (y - frame[1]) * scale
    u, v = frame[2] * x + frame[3] * y + 0.5, frame[2] * y - frame[3] * x + 0.5
    if not (0 <= u < index.shape[1] - 1 and 0 <= v < index.shape[0] - 1):
        return math.inf, 0.0, 0.0
    column, row = int(u), int(v)
    u, v = u - column, v - row
    total = cost = dx = dy = heaviest = 0.0
    nearest = 0
    for corner in range(4):
        node = index[row + (corner >> 1), column + (corner & 1)]
        if tables[slot, node, COST] < math.inf:
            weight = (u if corner & 1 else 1 - u) * (v if corner >> 1 else 1 - v) + 1e-9
            total += weight
            cost += weight * tables[slot, node, COST]
            dx += weight * tables[slot, node, DIRECTION_X]
            dy += weight * tables[slot, node, DIRECTION_Y]
            if weight > heaviest:
                heaviest, nearest = weight, node
    if total == 0:
        if fringe == 0:
            return math.inf, 0.0, 0.0
        return _look_around(tables[slot], index, frame, column + u, row + v)
    length = math.sqrt(dx * dx + dy * dy)
    if length < _RIDGE * total:  # the mean of two ways round a pillar leads into it
        dx, dy, length = tables[slot, nearest, DIRECTION_X], tables[slot, nearest, DIRECTION_Y], 1.0
    return cost / total, dx / length, dy / length


@kernel
def sample(
    tables: np.ndarray, index: np.ndarray, frame: np.ndarray, points: np.ndarray, out: np.ndarray
) -> None:
    """Write the first table's cost and direction at each point."""
    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        out[i, 0], out[i, 1], out[i, 2] = _look_up(tables, 0, index, frame, x, y, 0.0)


@kernel
def trace(
    tables: np.ndarray, index: np.ndarray, frame: np.ndarray, until: float, path: np.ndarray
) -> int:
    """Follow the first table from `path[0]` until the cost is `until`; count the points."""
    x, y = path[0, 0], path[0, 1]
    for count in range(1, len(path)):
        cost, dx, dy = _look_up(tables, 0, index, frame, x, y, _FRINGE)
        if cost <= until:
            return count
        x, y = x + 0.5 * frame[4] * dx, y + 0.5 * frame[4] * dy
        path[count, 0], path[count, 1] = x, y
    return len(path)


@kernel
def step_off_walls(
    wall_distance: np.ndarray, frame: np.ndarray, radius: float, points: np.ndarray
) -> None:
    """Move each point uphill in clearance until a body fits; NaN if it is in or between walls."""
    rows, columns = wall_distance.shape
    for i in range(len(points)):
        x, y = (points[i, 0] - frame[0]) / frame[4], (points[i, 1] - frame[1]) / frame[4]
        u, v = frame[2] * x + frame[3] * y + 1, frame[2] * y - frame[3] * x + 1
        if not (1 <= u < columns - 1 and 1 <= v < rows - 1 and wall_distance[int(v), int(u)] > 0):
            points[i, 0] = points[i, 1] = math.nan
            continue
        column, row = int(u), int(v)
        while wall_distance[row, column] < radius:
            best_row, best_column, steepest = row, column, 0.0
            for r in range(row - 1, row + 2):
                for c in range(column - 1, column + 2):
                    rise = wall_distance[r, c] - wall_distance[row, column]
                    rise *= 0.7 if r != row and c != column else 1.0
                    if rise > steepest and max(wall_distance[r, column], wall_distance[row, c]) > 0:
                        best_row, best_column, steepest = r, c, rise
            if steepest == 0:
                points[i, 0] = points[i, 1] = math.nan
                break
            row, column = best_row, best_column
            x, y = (column - 0.5) * frame[4], (row - 0.5) * frame[4]
            points[i, 0] = frame[0] + frame[2] * x - frame[3] * y
            points[i, 1] = frame[1] + frame[3] * x + frame[2] * y


@kernel
def begin_routes(
    people: np.ndarray,
    on_route: np.ndarray,
    tables: np.ndarray,
    slot: int,
    index: np.ndarray,
    frame: np.ndarray,
    target: np.ndarray,
    is_area: bool,
    reachable: np.ndarray,
) -> int:
    """Put people on a field, which each joins at their `on_route`. Count those with no way."""
    lost = 0
    for i in range(len(people)):
        person, x, y = people[i], on_route[i, 0], on_route[i, 1]
        person.status, person.field, person.to_area, person.arrived = ROUTED, slot, is_area, False
        person.target_x, person.target_y = target[0], target[1]
        person.on_route_x, person.on_route_y = x, y
        person.stalled = person.approach = person.route_holds = 0.0
        person.to_go = _look_up(tables, slot, index, frame, x, y, 0.0)[COST]
        reachable[i] = person.to_go < math.inf
        lost += not reachable[i]
    return lost


@inlined
def _follow_field(person: Any, tables: np.ndarray, index: np.ndarray, frame: np.ndarray) -> bool:
    """Note the route that a person's field shows; false if they should go straight instead."""
    x, y = person.x - person.on_route_x, person.y - person.on_route_y
    # A step across the route turns it more than a step along it.
    person.route_holds -= abs(x) + abs(y) + 8 * abs(x * person.route_y - y * person.route_x)
    if person.route_holds > 0 and person.hindered < 0.5 * HELD_UP:
        person.to_go -= x * person.route_x + y * person.route_y
        person.on_route_x, person.on_route_y = person.x, person.y
        return True
    cost, dx, dy = _look_up(tables, person.field, index, frame, person.x, person.y, _FRINGE)
    if cost == math.inf:  # jostled into a gap that routes avoid
        cost, back = person.to_go, math.sqrt(x * x + y * y) + 1e-12
        dx, dy = -x / back, -y / back
    elif person.wall > _PRESSED:
        person.on_route_x, person.on_route_y = person.x, person.y
    if person.wall < _PRESSED:  # off the lattice, a direction can lead into a corner
        out = max(_PEELING - dx * person.wall_x - dy * person.wall_y, 0.0)
        dx, dy = dx + out * person.wall_x, dy + out * person.wall_y
        length = math.sqrt(dx * dx + dy * dy) + 1e-12
        dx, dy = dx / length, dy / length
    person.to_go, person.route_x, person.route_y = cost, dx, dy
    # Far from walls and from the goal, routes are all but straight.
    room = min(person.wall, cost - person.approach)
    person.route_holds = min(0.2 * room, 1.0) if room > OPEN_FLOOR else 0.0
    return person.to_area or cost > max(person.approach, 3 * frame[4])


@Direct
def read_routes(
    people: np.ndarray, tables: np.ndarray, index: np.ndarray, frame: np.ndarray
) -> tuple[int, int, int]:
    """Begin a decision: note where each person's route leads and who has arrived.

    Returns how many are leaving, have news for their itinerary, and are held up.
    """
    leaving = reporting = held_up = 0
    for person in people:
        person.wanted_x = person.wanted_y = 0.0
        routed = person.status == ROUTED
        if person.status == REPLAYED or (person.steered and not routed):
            person.target_x, person.target_y = person.x, person.y  # to stand where they are let go
        if not (
            routed and person.field != NO_FIELD and _follow_field(person, tables, index, frame)
        ):
            x, y = person.target_x - person.x, person.target_y - person.y
            person.to_go = distance = math.sqrt(x * x + y * y)
            person.route_x, person.route_y = x / (distance + 1e-12), y / (distance + 1e-12)

        near_enough = 0.0 if person.to_area else _SETTLING if person.stays else _ARRIVAL
        # Someone who cannot get at their spot makes do with a place near it.
        makes_do = (
            person.stays and person.stalled > 1 and person.to_go < _MAKING_DO * person.stalled
        )
        makes_do |= not routed and person.hindered > HELD_UP and person.to_go < _MAKING_DO
        if (makes_do or (routed and person.to_go <= near_enough)) and not person.steered:
            if makes_do or (person.to_area and person.stays):
                person.target_x, person.target_y, person.to_go = person.x, person.y, 0.0
            if routed:
                person.arrived, person.reports = True, person.party >= 0
            if routed and person.stays:
                person.status, person.field, person.to_area = STANDING, NO_FIELD, False

        person.pace = person.speed
        if person.status != ROUTED:
            person.pace = min(person.speed, max(person.to_go - _SLACK, 0.0) / _STOPPING_TIME)
        elif person.stays and not person.to_area:
            person.pace = min(person.speed, (person.to_go + _SETTLING) / _STOPPING_TIME)
        leaving += person.arrived and not person.stays
        reporting += person.reports
        held_up += person.hindered > HELD_UP
    return leaving, reporting, held_up
