"""How people mind each other and robots: the kernel of the occupancy layer."""

import math
from typing import Any

import numpy as np
from numba import njit

from crowd.neighbours import ROBOT_RADIUS, ROBOT_VX, ROBOT_VY, ROBOT_X, ROBOT_Y
from crowd.state import CLOSEST, NO_FIELD, NO_GROUP, REPLAYED, ROUTED

_SIGHT = 3.2  # m ahead within which other people are minded
_SIGHT_RADIUS = 2.0  # m, of the disc that is looked at, which ends at that distance
_ROBOT_SIGHT = 6.0  # m
_HORIZON = 4.0  # s ahead that conflicts are foreseen
_DODGE_TIME = 0.4  # s, the least that a sidestep is spread over
_DENSITY_LENGTH, _DENSITY_WIDTH = 1.8, 0.7  # m ahead and to each side
_DENSITY_AREA = (2 / 3 * _DENSITY_LENGTH) * (4 / 3 * _DENSITY_WIDTH)  # m², of a parabolic window
_PATIENCE = 2.0  # s of stalling after which people turn their shoulders to squeeze past
_PRESS_REACH = 0.25  # m between shoulders within which a request for room is felt
_CLAIM_DECAY = 0.01  # s lost each time that a claim is handed on, so none goes round for ever
_YIELD_SPEED = 0.7  # m/s
_RECOIL = 0.15  # m/s at which people ease out of each other's space
_MOST_LIMITS = 24


@njit(cache=True, error_model="numpy", inline="always")
def _sidestep(
    x: float, y: float, ux: float, uy: float, berth: float, bias: float
) -> tuple[float, float]:
    """The change of velocity that misses by `berth` a body at (x, y), closed on at (ux, uy).

    A positive `bias` favours leaving the body on the left.
    """
    closing, squared = x * ux + y * uy, ux * ux + uy * uy
    if closing <= 0 or closing > _HORIZON * squared:
        return 0.0, 0.0
    speed = math.sqrt(squared)
    miss = (ux * y - uy * x) / speed
    if abs(miss) >= berth:
        return 0.0, 0.0
    shortfall = berth - miss if miss + bias > 0 else -berth - miss
    rate = shortfall * speed / (closing + _DODGE_TIME * squared)
    return uy * rate, -ux * rate


@njit(cache=True, error_model="numpy")
def _clearance(wall_distance: np.ndarray, frame: np.ndarray, x: float, y: float) -> float:
    x, y = (x - frame[0]) / frame[4], (y - frame[1]) / frame[4]
    u, v = frame[2] * x + frame[3] * y + 1, frame[2] * y - frame[3] * x + 1
    if 0 <= u < wall_distance.shape[1] and 0 <= v < wall_distance.shape[0]:
        return wall_distance[int(v), int(u)]
    return 0.0


@njit(cache=True, error_model="numpy")
def _pass_robot(
    person: Any, robot: np.ndarray, wall_distance: np.ndarray, frame: np.ndarray
) -> tuple[float, float]:
    """The sidestep round one robot, on a side where the walls leave room."""
    x, y = robot[ROBOT_X] - person.x, robot[ROBOT_Y] - person.y
    distance = math.sqrt(x * x + y * y) + 1e-9
    touching = robot[ROBOT_RADIUS] + person.radius
    if not person.steered and distance > person.to_go + touching:
        return 0.0, 0.0
    ux, uy = person.wanted_x - robot[ROBOT_VX], person.wanted_y - robot[ROBOT_VY]
    left_x, left_y = -y / distance * touching, x / distance * touching
    left = _clearance(wall_distance, frame, robot[ROBOT_X] + left_x, robot[ROBOT_Y] + left_y)
    right = _clearance(wall_distance, frame, robot[ROBOT_X] - left_x, robot[ROBOT_Y] - left_y)
    bias = 0.15 * person.side
    if min(left, right) < person.radius and max(left, right) > 0.7 * person.radius:
        bias = math.copysign(touching, right - left)
    dx, dy = _sidestep(x, y, ux, uy, touching + person.robot_margin, bias)
    urgency = min(2 * (1 - distance / _ROBOT_SIGHT), 1.0) * 1.4
    return urgency * dx, urgency * dy


@njit(cache=True, error_model="numpy")
def _make_way(person: Any, other: Any) -> tuple[float, float]:
    """The unit direction in which to get out of the way of someone pressing through."""
    left_x, left_y = -other.intent_y, other.intent_x
    offset = (person.x - other.x) * left_x + (person.y - other.y) * left_y
    aside = 1.0 if offset + 0.02 * person.side > 0 else -1.0
    x, y = aside * left_x + 0.8 * other.intent_x, aside * left_y + 0.8 * other.intent_y
    into_wall = x * person.wall_x + y * person.wall_y
    if person.wall < person.radius and into_wall < 0:
        x, y = x - into_wall * person.wall_x, y - into_wall * person.wall_y
    length = math.sqrt(x * x + y * y) + 1e-9
    return x / length, y / length


@njit(cache=True, nogil=True, error_model="numpy")
def avoid(
    people: np.ndarray,
    bodies: np.ndarray,
    starts: np.ndarray,
    cells: np.ndarray,
    robots: np.ndarray,
    wall_distance: np.ndarray,
    frame: np.ndarray,
    behaviour: np.ndarray,
    weight: float,
) -> None:
    """Bend and slow each wanted velocity: sidestep, ease off in a crowd, make way, keep a gap."""
    how = behaviour[0]
    widest_view = math.cos(min(how.field_of_view / 2, math.pi))
    left, bottom, scale, columns, rows = cells[0], cells[1], cells[2], int(cells[3]), int(cells[4])
    limits = np.empty((_MOST_LIMITS + len(robots), 3))  # a direction, and the top speed along it
    for person in people:
        if person.status == REPLAYED:
            continue
        speed = math.sqrt(person.wanted_x**2 + person.wanted_y**2)
        ex, ey = person.facing_x, person.facing_y
        if speed > 1e-6:
            ex, ey = person.wanted_x / speed, person.wanted_y / speed
        walking = person.status == ROUTED and not person.steered
        expected = min(max(person.vx * ex + person.vy * ey, 0.5 * speed), speed)
        squeeze = min(person.stalled / _PATIENCE, 1.0) * how.squeeze
        near = 2 * person.radius + _PRESS_REACH + how.time_gap * speed
        sight = _SIGHT if person.steered else min(_SIGHT, person.to_go + 0.1)
        claim = person.waited + 0.001 * (person.id % 97) if walking else 0.0
        dodge_x = dodge_y = density = 0.0
        count, presser = 0, -1

        reach, lead = (_SIGHT_RADIUS, _SIGHT - _SIGHT_RADIUS) if speed > 0.05 else (near, 0.0)
        u, v = (person.x + lead * ex - left) * scale, (person.y + lead * ey - bottom) * scale
        first, last = max(int(u - reach * scale), 0), min(int(u + reach * scale), columns - 1)
        lowest, highest = max(int(v - reach * scale), 0), min(int(v + reach * scale), rows - 1)
        for row in range(lowest, highest + 1 if first <= last else 0):
            for j in range(starts[row * columns + first], starts[row * columns + last + 1]):
                other = bodies[j]
                x, y = other.x - person.x, other.y - person.y
                squared, ahead = x * x + y * y, x * ex + y * ey
                # How far inside the disc that is looked at: 1 at its centre, 0 on its rim.
                inside = 1 - (squared - 2 * lead * ahead + lead * lead) / (reach * reach)
                if inside <= 0 or other.id == person.id:
                    continue
                touching = person.radius + other.radius
                mate = person.group != NO_GROUP and person.group == other.group
                if 0 < ahead < sight and lead > 0 and not mate:
                    oncoming = other.walking and other.intent_x * ex + other.intent_y * ey < -0.5
                    bias = person.side * (how.side_bias if oncoming else 1e-3)
                    ux, uy = expected * ex - other.vx, expected * ey - other.vy
                    dx, dy = _sidestep(x, y, ux, uy, touching + how.passing_gap, bias)
                    share = how.anticipation * min(2 * inside, 1.0)
                    dodge_x, dodge_y = dodge_x + share * dx, dodge_y + share * dy
                    across = (ex * y - ey * x) / _DENSITY_WIDTH
                    if ahead < _DENSITY_LENGTH and abs(across) < 1:
                        share = how.oncoming_weight if oncoming else 1.0
                        density += share * (1 - across**2) * (1 - (ahead / _DENSITY_LENGTH) ** 2)
                if squared > near * near:
                    continue

                distance = math.sqrt(squared)
                if distance < 1e-9:
                    x, y, distance = 1e-9 if other.id > person.id else -1e-9, 0.0, 1e-9
                x, y = x / distance, y / distance
                in_line = person.field == other.field and person.field != NO_FIELD
                if (
                    other.claim - _CLAIM_DECAY > claim
                    and distance < touching + _PRESS_REACH
                    and other.intent_x * x + other.intent_y * y < -0.5
                    and not person.steered
                ):
                    claim = other.claim - _CLAIM_DECAY
                    against = other.intent_x * ex + other.intent_y * ey < 0.3
                    must = not walking or (against and (other.yields or not in_line))
                    presser = j if must else -1
                # At a door, whoever is nearer goes first and need not mind those who follow.
                follows = in_line and other.to_go > person.to_go and not other.yields
                space = touching - (touching - CLOSEST) * (1.0 if follows else squeeze)
                top = max((distance - space) / how.time_gap, -_RECOIL)
                if follows:
                    top = max(3 * top, 0.0)
                if top < (speed if ahead > 0 else 0.0) + 0.3 and count < _MOST_LIMITS:
                    limits[count, 0], limits[count, 1], limits[count, 2] = x, y, top
                    count += 1

        for k in range(len(robots) if person.robot_margin > 0 else 0):
            x, y = robots[k, ROBOT_X] - person.x, robots[k, ROBOT_Y] - person.y
            distance = math.sqrt(x * x + y * y) + 1e-9
            x, y = x / distance, y / distance
            if distance < _ROBOT_SIGHT and x * person.facing_x + y * person.facing_y >= widest_view:
                dx, dy = _pass_robot(person, robots[k], wall_distance, frame)
                dodge_x, dodge_y = dodge_x + dx, dodge_y + dy
                gap = distance - robots[k, ROBOT_RADIUS] - person.radius
                gap -= min(person.robot_margin, 0.15) * (1 - squeeze)
                receding = min(robots[k, ROBOT_VX] * x + robots[k, ROBOT_VY] * y, 0.0)
                top = max(gap / how.time_gap + 0.5 * receding, -_RECOIL)
                limits[count, 0], limits[count, 1], limits[count, 2] = x, y, top
                count += 1

        forward = min(max(speed + dodge_x * ex + dodge_y * ey, 0.4 * speed), speed)
        sideways = min(max(dodge_y * ex - dodge_x * ey, -1.5 * speed), 1.5 * speed)
        allowed = speed
        if density > how.free_density * _DENSITY_AREA and speed > how.shuffle_speed:
            ease = math.exp(how.crowding * (how.free_density - density / _DENSITY_AREA))
            allowed = how.shuffle_speed + (speed - how.shuffle_speed) * ease
        shrink = min(allowed / (math.sqrt(forward**2 + sideways**2) + 1e-9), 1.0)
        vx, vy = shrink * (forward * ex - sideways * ey), shrink * (forward * ey + sideways * ex)
        if presser >= 0:
            ex, ey = _make_way(person, bodies[presser])
            vx, vy = _YIELD_SPEED * ex, _YIELD_SPEED * ey
        for _ in range(2):
            for k in range(count):
                excess = max(vx * limits[k, 0] + vy * limits[k, 1] - limits[k, 2], 0.0)
                vx, vy = vx - excess * limits[k, 0], vy - excess * limits[k, 1]

        person.intent_x, person.intent_y, person.claim, person.yields = ex, ey, claim, presser >= 0
        person.wanted_x += weight * (vx - person.wanted_x)
        person.wanted_y += weight * (vy - person.wanted_y)
