"""Dijkstra's algorithm with the fast-marching update, and reading the field that it leaves.

A field's table has a row for each lattice node, and a last one for "no node": the cost of
reaching the goal (infinite if there is no way) and the unit direction to walk in.
"""

import math

import numpy as np
from numba import njit

from crowd.state import HELD_UP, NO_FIELD, ROUTED, STANDING

COST, DIRECTION_X, DIRECTION_Y = 0, 1, 2
MAX_SLOWNESS = 30.0
_BUCKETS = 2048  # a ring, which must span the dearest step and the spread of the seeds
_BUCKETS_PER_STEP = 16
_RIDGE = 0.85  # neighbouring directions whose mean is shorter than this part ways
_ARRIVAL = 0.25  # m from a point goal
_SETTLING = 0.12  # m from a point goal, for those who will stand on it
_SLACK = 0.04  # m that a standing person may be off their spot
_STOPPING_TIME = 0.7  # s
_MAKING_DO = 0.35  # m from their spot that people accept for each second stalled


@njit(cache=True, nogil=True, error_model="numpy")
def march(
    neighbours: np.ndarray,
    slowness: np.ndarray,
    spacing: float,
    seeds: np.ndarray,
    cost: np.ndarray,
) -> None:
    """Spread `cost`, which is infinite except at the seeds, over the lattice.

    The queue is a ring of narrow buckets (Dial's method), so the time is linear in the nodes.
    """
    size = len(neighbours)
    done = np.zeros(size + 1, np.uint8)
    done[size] = 1
    heads = np.zeros(_BUCKETS, np.int32)
    # Linked lists of queue entries, counted from 1. Used entries are recycled to stay in cache.
    entry_node = np.empty(5 * size + 1, np.int32)
    entry_next = np.empty(5 * size + 1, np.int32)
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
        done[node] = 1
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


@njit(cache=True, error_model="numpy")
def _descent(before: float, here: float, after: float) -> float:
    """How fast the cost falls along one axis; one-sided at walls and on ridges."""
    if max(before, after) < math.inf and max(before, after) >= here:
        return 0.5 * (before - after)
    if before < after:
        return min(before - here, 0.0)
    return max(here - after, 0.0)


@njit(cache=True, nogil=True, error_model="numpy")
def tabulate(
    neighbours: np.ndarray, frame: np.ndarray, cost: np.ndarray, table: np.ndarray
) -> None:
    """Fill `table` with each node's cost and its direction of steepest descent."""
    for node in range(len(cost)):
        here, x, y = cost[node], 0.0, 0.0
        if here < math.inf:
            x = _descent(cost[neighbours[node, 0]], here, cost[neighbours[node, 1]])
            y = _descent(cost[neighbours[node, 2]], here, cost[neighbours[node, 3]])
        scale = 1 / (math.sqrt(x * x + y * y) + 1e-30)
        table[node, COST] = here
        table[node, DIRECTION_X] = (frame[2] * x - frame[3] * y) * scale
        table[node, DIRECTION_Y] = (frame[3] * x + frame[2] * y) * scale


@njit(cache=True, error_model="numpy", inline="always")
def _look_up(
    tables: np.ndarray, slot: int, index: np.ndarray, frame: np.ndarray, x: float, y: float
) -> tuple[float, float, float]:
    """Cost and direction at a world point, blended from the reachable nodes around it."""
    x, y = (x - frame[0]) / frame[4], (y - frame[1]) / frame[4]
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
        return math.inf, 0.0, 0.0
    length = math.sqrt(dx * dx + dy * dy)
    if length < _RIDGE * total:  # the mean of two ways round a pillar leads into it
        dx, dy, length = tables[slot, nearest, DIRECTION_X], tables[slot, nearest, DIRECTION_Y], 1.0
    return cost / total, dx / length, dy / length


@njit(cache=True, error_model="numpy")
def sample(
    tables: np.ndarray, index: np.ndarray, frame: np.ndarray, points: np.ndarray, out: np.ndarray
) -> None:
    """Write the first table's cost and direction at each point."""
    for i in range(len(points)):
        out[i, 0], out[i, 1], out[i, 2] = _look_up(
            tables, 0, index, frame, points[i, 0], points[i, 1]
        )


@njit(cache=True, error_model="numpy")
def trace(
    tables: np.ndarray, index: np.ndarray, frame: np.ndarray, until: float, path: np.ndarray
) -> int:
    """Follow the first table from `path[0]` until the cost is `until`; count the points."""
    x, y = path[0, 0], path[0, 1]
    for count in range(1, len(path)):
        cost, dx, dy = _look_up(tables, 0, index, frame, x, y)
        if cost <= until:
            return count
        x, y = x + 0.5 * frame[4] * dx, y + 0.5 * frame[4] * dy
        path[count, 0], path[count, 1] = x, y
    return len(path)


@njit(cache=True, error_model="numpy")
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


@njit(cache=True, nogil=True, error_model="numpy")
def read_routes(
    people: np.ndarray, tables: np.ndarray, index: np.ndarray, frame: np.ndarray
) -> tuple[int, int]:
    """Begin a decision: note where each person's route leads and who has arrived.

    Returns how many are leaving and how many are held up.
    """
    leaving = held_up = 0
    for person in people:
        person.wanted_x = person.wanted_y = 0.0
        if person.steered and person.status != ROUTED:  # they will stand where they are let go
            person.target_x, person.target_y = person.x, person.y
        x, y = person.target_x - person.x, person.target_y - person.y
        distance = math.sqrt(x * x + y * y)
        cost, dx, dy = distance, x / (distance + 1e-12), y / (distance + 1e-12)
        near_enough = _SETTLING if person.stays else _ARRIVAL
        if person.field == NO_FIELD:
            there = distance < near_enough
        else:
            along, route_x, route_y = _look_up(
                tables, person.field, index, frame, person.x, person.y
            )
            if along == math.inf:  # jostled into a gap that routes avoid
                x, y = person.on_route_x - person.x, person.on_route_y - person.y
                back = math.sqrt(x * x + y * y) + 1e-12
                cost, dx, dy = person.to_go, x / back, y / back
            else:
                person.on_route_x, person.on_route_y = person.x, person.y
                if person.to_area or along > 3 * frame[4]:
                    cost, dx, dy = along, route_x, route_y
            there = along <= 0 if person.to_area else distance < near_enough
        # Someone who cannot get at their spot makes do with a place near it.
        makes_do = person.stays and person.stalled > 1 and cost < _MAKING_DO * person.stalled
        if makes_do or (there and person.to_area and person.stays):
            person.target_x, person.target_y, cost = person.x, person.y, 0.0
        if person.status == ROUTED and (there or makes_do):
            person.arrived = True
            if person.stays:
                person.status, person.field, person.to_area = STANDING, NO_FIELD, False
        person.to_go, person.route_x, person.route_y = cost, dx, dy
        person.pace = person.speed
        if person.status != ROUTED:
            person.pace = min(person.speed, max(cost - _SLACK, 0.0) / _STOPPING_TIME)
        elif person.stays and not person.to_area:
            person.pace = min(person.speed, (cost + _SETTLING) / _STOPPING_TIME)
        leaving += person.arrived and not person.stays
        held_up += person.stalled > HELD_UP
    return leaving, held_up
