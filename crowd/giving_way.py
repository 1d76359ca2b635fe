"""How people in a jam sort themselves out: whoever has waited longest is given way to.

Each chooses a velocity. Then, for each pair who would come too close, the junior changes theirs,
and asks the same of their own neighbours in the senior's name. So a gap opens in a throng, and a
whole file backs out of a passage. (x, y) is where another body is, as seen from the person.
"""

import math
from typing import Any

import numpy as np

from crowd.compiling import Direct, inlined
from crowd.neighbours import (
    ROBOT_RADIUS,
    ROBOT_VX,
    ROBOT_VY,
    ROBOT_X,
    ROBOT_Y,
    Neighbourhood,
    cells_around,
    share_a_goal,
)
from crowd.state import REPLAYED, SAME_STREAM, STILL, WALL_CLOSEST, pair

# Choosing a velocity.
_SIGHT = 1.2  # m between centres
_DODGING = 1.0  # m within which people swerve round a body in their lane
_LANE = 0.35  # m to each side
_ONCOMING = -0.5  # cosine of the angle beyond which someone is coming the other way
_VEER, _SWERVE, _ROBOT_SWERVE = 0.5, 0.8, 1.25  # m/s, m/s, and times a swerve round a person
_SIDE_BIAS = 0.05  # m of offset to the wrong side that people will still cross
_EDGING = 0.2  # m/s at which people who are stopped still move sideways
_CREEP, _URGE = 0.2, 0.04  # m/s at which they press on, and more for each second overdue
_WEAVING = 0.9  # m/s at most, against or across a stream
_BRISK = 1.0  # m/s at which even slow walkers get out of the way
_AT_GOAL = 1.5  # m to go within which people go straight there, the nearest first
_FIDGET, _MOST_FIDGET = 0.02, 0.4  # rad of trying left and right for each second overdue; rad
_WEDGED_FIDGET, _WIDEST_FIDGET = 0.08, 2.5  # likewise for each second stalled at a wall
_FIDGET_RATE = 1.1  # rad/s

# Keeping apart.
_IN_FILE, _BRUSHING = 0.37, 0.27  # m between centres: in one stream, and with shoulders turned
_CLOSING_TIME = 0.3  # s in which a gap may be used up
_HEEDED = 0.3  # m of gap within which a neighbour is a conflict
_WALL_ROOM = 0.19  # m from a wall within which people will not be crowded
_PEELING = 0.1  # m/s at which they regain that room

# Rank, in seconds.
_SENIORITY = 0.15  # for each second in the jam, beside one for each second overdue
_TEMPERAMENT = 0.8  # share by which people differ in this, so that no tie lasts
_STREAMS_TURN = 0.25  # share by which a wait counts for more on a stream's turn, and less off it
_STREAM_CYCLE = 20.0  # s in which the turn goes round the compass
_DECISIVE = 2.0  # lead from which the senior hardly gives way at all
_LEAST_SHARE = 0.03  # of a conflict, which even they take on
_HANDING_ON = 3.0  # lost with each person who passes a request on
_NOTICED = 0.05  # m/s of conflict that make a request
_FOR_ROBOT, _PINNED = 15.0, 25.0  # gained by making way for a robot, and by being pinned by one
_SWEEPS = 6  # over all conflicts, at each decision

# Robots.
_ROBOT_ROOM, _ROBOT_GAP = 0.3, 0.06  # m left to a robot on its turn, and on the people's
_ROBOT_CYCLE = 10.0  # s; a robot that stands has the first half as its turn
_RETREAT = 0.6  # m/s at most, from a robot that is too near
_PINNING_GAP, _PINNING_WALL = 0.2, 0.25  # m from a robot and from a wall
_WAYS_OUT, _STRIDES, _STRIDE = 24, 8, 0.08  # directions tried when pinned, and steps of so many m
_SLIPPING_OUT = 0.8  # m/s

_ROBOT = -1
_MOST_CONFLICTS = 32  # above the number of bodies that can be packed within reach
_CONFLICT = np.dtype(
    [
        ("other", "i4"),  # their row, or _ROBOT
        ("x", "f4"),  # unit vector towards them
        ("y", "f4"),
        ("most", "f4"),  # m/s at which the two may close
    ]
)
_PLAN = np.dtype(
    [
        ("vx", "f8"),  # m/s
        ("vy", "f8"),
        ("rank", "f8"),  # s
        ("to_wall", "f8"),  # m/s at which they may approach the nearest wall
        ("conflicts", "i8"),
    ]
)


def give_way(
    records: np.ndarray,
    near: Neighbourhood,
    walls: tuple[np.ndarray, np.ndarray],
    behaviour: np.ndarray,
    time: float,
    weight: float,
) -> None:
    """Change the wanted velocities of those in a jam, and of bystanders who are in their way.

    `walls` is the map's wall distance and its frame.
    """
    jammed = np.flatnonzero(records["jam"])
    plans = np.zeros(len(records), _PLAN)
    conflicts = np.empty((len(jammed), _MOST_CONFLICTS), _CONFLICT)
    plans["vx"], plans["vy"] = pair(records, "wanted_x").T
    _plan.call(
        records, jammed, near.bodies, near.starts, near.cells, near.robots, *walls, behaviour,
        time, plans, conflicts,
    )  # fmt: skip
    _settle.call(records, jammed, plans, conflicts, weight)


@Direct
def _plan(
    people: np.ndarray,
    jammed: np.ndarray,
    bodies: np.ndarray,
    starts: np.ndarray,
    cells: np.ndarray,
    robots: np.ndarray,
    wall_distance: np.ndarray,
    frame: np.ndarray,
    behaviour: np.ndarray,
    time: float,
    plans: np.ndarray,
    conflicts: np.ndarray,
) -> None:
    """Give each jammed person a rank, a velocity of their own choice, and their conflicts."""
    robots_turn = time % _ROBOT_CYCLE < _ROBOT_CYCLE / 2
    favoured = 2 * math.pi * time / _STREAM_CYCLE
    favoured_x, favoured_y = math.cos(favoured), math.sin(favoured)
    for turn in range(len(jammed)):
        person, plan, own = people[jammed[turn]], plans[jammed[turn]], conflicts[turn]
        speed = math.sqrt(plan.vx**2 + plan.vy**2)
        if speed > STILL:
            person.intent_x, person.intent_y = plan.vx / speed, plan.vy / speed
        person.yields, person.claim = False, person.waited
        plan.rank = _rank(person, favoured_x, favoured_y)

        gap, swerve, veer, crossed = _look(person, bodies, starts, cells, plan, own)
        out_x = out_y = 0.0
        for k in range(len(robots) if person.robot_margin > 0 else 0):
            x, y = robots[k, ROBOT_X] - person.x, robots[k, ROBOT_Y] - person.y
            distance = math.sqrt(x * x + y * y) + 1e-9
            touching = robots[k, ROBOT_RADIUS] + person.radius
            apart = distance - touching
            if apart > _DODGING:
                continue
            along, left = _relative(person, x, y)
            if along > 0 and abs(left) < touching:
                swerve += _ROBOT_SWERVE * _away(person, left, apart)
            closing = max(-(robots[k, ROBOT_VX] * x + robots[k, ROBOT_VY] * y) / distance, 0.0)
            making_way = robots_turn or closing > STILL
            if making_way and apart < _PINNING_GAP and person.wall < _PINNING_WALL:
                out_x, out_y = _way_out(person, x, y, touching, wall_distance, frame)
            else:
                spare = apart - (_ROBOT_ROOM if making_way else _ROBOT_GAP)
                most = max(spare / _CLOSING_TIME - closing, -_RETREAT)
                _note(plan, own, _ROBOT, x / distance, y / distance, most)

        if out_x != 0 or out_y != 0:
            plan.vx, plan.vy = _SLIPPING_OUT * out_x, _SLIPPING_OUT * out_y
            plan.rank, plan.to_wall = plan.rank + _PINNED, math.inf
        else:
            forward = max(gap / behaviour[0].time_gap, _CREEP + _URGE * person.overdue)
            _choose(person, plan, min(forward, speed, _WEAVING if crossed else speed), swerve, veer)


@inlined
def _rank(person: Any, favoured_x: float, favoured_y: float) -> float:
    """Their wait, which counts for more while it is the turn of those who go their way.

    Two throngs that have waited equally long would otherwise hold each other in the door.
    """
    favour = 1 + _STREAMS_TURN * _relative(person, favoured_x, favoured_y)[0]
    temperament = 1 + _TEMPERAMENT * math.sin(2.4 * person.id)
    return favour * person.overdue + temperament * _SENIORITY * person.jammed_for


@inlined
def _relative(person: Any, x: float, y: float) -> tuple[float, float]:
    """How far ahead a place is, and how far to the left."""
    return x * person.intent_x + y * person.intent_y, person.intent_x * y - person.intent_y * x


@inlined
def _fading(distance: float, reach: float) -> float:
    """1 close by, falling to 0 over the last half metre of the reach."""
    return min(max(2 * (reach - distance), 0.0), 1.0)


@inlined
def _away(person: Any, left: float, distance: float) -> float:
    """Up to 1 for a swerve to the left of a body ahead, and down to -1 for one to the right."""
    return -math.copysign(_fading(distance, _DODGING), left + _SIDE_BIAS * person.side)


@inlined
def _note(plan: Any, conflicts: np.ndarray, other: int, x: float, y: float, most: float) -> None:
    if plan.conflicts < len(conflicts):
        conflict = conflicts[plan.conflicts]
        conflict.other, conflict.x, conflict.y, conflict.most = other, x, y, most
        plan.conflicts += 1


@inlined
def _look(
    person: Any,
    bodies: np.ndarray,
    starts: np.ndarray,
    cells: np.ndarray,
    plan: Any,
    conflicts: np.ndarray,
) -> tuple[float, float, float, bool]:
    """Note conflicts with the people nearby.

    Returns the gap to the next in their own file, the sum of their swerves, how strongly to keep
    to their side, and whether anyone ahead is of another stream.
    """
    gap, swerve, veer, crossed = math.inf, 0.0, 0.0, False
    start, stop, step, width = cells_around(cells, person.x, person.y, _SIGHT)
    for cell in range(start, stop, step):
        for j in range(starts[cell], starts[cell + width]):
            other = bodies[j]
            x, y = other.x - person.x, other.y - person.y
            if x * x + y * y > _SIGHT**2 or other.id == person.id:
                continue
            distance = math.sqrt(x * x + y * y) + 1e-9
            along, left = _relative(person, x, y)
            alike = other.intent_x * person.intent_x + other.intent_y * person.intent_y
            in_stream = other.walking and (alike > SAME_STREAM or share_a_goal(person, other))
            spare = distance - (_IN_FILE if in_stream else _BRUSHING)
            if spare < _HEEDED:
                _note(plan, conflicts, other.row, x / distance, y / distance, spare / _CLOSING_TIME)
            if along <= 0:
                continue
            if not in_stream:
                crossed = True
                swerve += _away(person, left, distance) * max(1 - abs(left) / _LANE, 0.0)
                veer = max(veer, _fading(distance, _SIGHT) * (alike < _ONCOMING))
            elif abs(left) < _LANE and along + x * other.intent_x + y * other.intent_y > 0:
                gap = min(gap, spare)
    return gap, swerve, veer, crossed


@inlined
def _choose(person: Any, plan: Any, forward: float, swerve: float, veer: float) -> None:
    """Set the velocity that they would like, and how fast they will let themselves near a wall."""
    left = _SWERVE * min(max(swerve, -1.0), 1.0) - _VEER * veer * person.side
    left *= min(forward + _EDGING, 1.0) * min(person.to_go / _AT_GOAL, 1.0)
    fidget = min(_FIDGET * person.overdue, _MOST_FIDGET)
    if person.wall < person.radius:
        fidget = min(fidget + _WEDGED_FIDGET * person.stalled, _WIDEST_FIDGET)
    angle = fidget * math.sin(_FIDGET_RATE * person.jammed_for + person.id)
    cos, sin = math.cos(angle), math.sin(angle)
    ex = cos * person.intent_x - sin * person.intent_y
    ey = cos * person.intent_y + sin * person.intent_x
    plan.vx, plan.vy = forward * ex - left * ey, forward * ey + left * ex
    # They may take a tight gap of their own accord, but will not be crowded into one.
    own_accord = -plan.vx * person.wall_x - plan.vy * person.wall_y
    plan.to_wall = max((person.wall - _WALL_ROOM) / _CLOSING_TIME, own_accord, -_PEELING)


@inlined
def _clearance(wall_distance: np.ndarray, frame: np.ndarray, x: float, y: float) -> float:
    x, y = (x - frame[0]) / frame[4], (y - frame[1]) / frame[4]
    u, v = frame[2] * x + frame[3] * y + 0.5, frame[2] * y - frame[3] * x + 0.5
    if not (0 <= u < wall_distance.shape[1] - 1 and 0 <= v < wall_distance.shape[0] - 1):
        return 0.0
    column, row = int(u), int(v)
    u, v = u - column, v - row
    low = (1 - u) * wall_distance[row, column] + u * wall_distance[row, column + 1]
    high = (1 - u) * wall_distance[row + 1, column] + u * wall_distance[row + 1, column + 1]
    return (1 - v) * low + v * high


@inlined
def _way_out(
    person: Any, x: float, y: float, touching: float, wall_distance: np.ndarray, frame: np.ndarray
) -> tuple[float, float]:
    """The direction of the roomiest place that someone between a robot and a wall can step to.

    Backing straight off the robot would take them into any niche behind them.
    """
    best, best_x, best_y = -math.inf, 0.0, 0.0
    tightest = min(WALL_CLOSEST, person.wall) - 0.01
    for way in range(_WAYS_OUT):
        angle = 2 * math.pi * way / _WAYS_OUT + person.jammed_for  # other ones each time
        cos, sin = math.cos(angle), math.sin(angle)
        for stride in range(1, _STRIDES + 1):
            dx, dy = stride * _STRIDE * cos, stride * _STRIDE * sin
            wall = _clearance(wall_distance, frame, person.x + dx, person.y + dy)
            gap = math.sqrt((dx - x) ** 2 + (dy - y) ** 2) - touching
            if wall < tightest or gap < -0.01:
                break
            room = min(gap, _ROBOT_ROOM + _ROBOT_GAP) + 2 * min(wall, _ROBOT_ROOM)
            room += 0.1 * _relative(person, dx, dy)[0]  # if all else is equal, onwards
            if room > best:
                best, best_x, best_y = room, cos, sin
    return best_x, best_y


@Direct
def _settle(
    people: np.ndarray, jammed: np.ndarray, plans: np.ndarray, conflicts: np.ndarray, weight: float
) -> None:
    """Resolve the conflicts in turn, sweeping to and fro, and make the plans the wanted ones."""
    for sweep in range(_SWEEPS):
        for step in range(len(jammed)):
            turn = len(jammed) - 1 - step if sweep % 2 else step
            person, plan = people[jammed[turn]], plans[jammed[turn]]
            for k in range(plan.conflicts):
                conflict = conflicts[turn, k]
                if conflict.other == _ROBOT:
                    _yield_to_robot(person, plan, conflict)
                else:
                    _resolve(person, plan, people[conflict.other], plans[conflict.other], conflict)
            _keep_off_wall(person, plan)

    for row in range(len(people)):
        person, plan, scale = people[row], plans[row], 1.0
        if person.jam > 0:
            _keep_off_wall(person, plan)
            scale = min(max(person.pace, _BRISK) / (math.sqrt(plan.vx**2 + plan.vy**2) + 1e-9), 1.0)
        person.wanted_x += weight * (scale * plan.vx - person.wanted_x)
        person.wanted_y += weight * (scale * plan.vy - person.wanted_y)


@inlined
def _yield_to_robot(person: Any, plan: Any, conflict: Any) -> None:
    excess = plan.vx * conflict.x + plan.vy * conflict.y - conflict.most
    if excess > 0:
        plan.vx, plan.vy = plan.vx - excess * conflict.x, plan.vy - excess * conflict.y
        if conflict.most < 0:
            plan.rank = max(plan.rank, person.overdue + _FOR_ROBOT)


@inlined
def _resolve(person: Any, plan: Any, other: Any, theirs: Any, conflict: Any) -> None:
    """Share out the speed by which two people close too fast, and pass the senior's rank on."""
    x, y = conflict.x, conflict.y
    excess = (plan.vx - theirs.vx) * x + (plan.vy - theirs.vy) * y - conflict.most
    if excess <= 0:
        return
    lead = (plan.rank - theirs.rank) / _DECISIVE
    if person.to_go < _AT_GOAL and share_a_goal(person, other):
        lead = math.copysign(1.0, other.to_go - person.to_go)
    share = min(max(0.5 - 0.5 * lead, _LEAST_SHARE), 1 - _LEAST_SHARE)
    if other.steered or other.status == REPLAYED:
        share = 1.0
    own, rest = share * excess, (1 - share) * excess
    plan.vx, plan.vy = plan.vx - own * x, plan.vy - own * y
    theirs.vx, theirs.vy = theirs.vx + rest * x, theirs.vy + rest * y
    if excess > _NOTICED:
        request = max(plan.rank, theirs.rank) - _HANDING_ON
        plan.rank, theirs.rank = max(plan.rank, request), max(theirs.rank, request)


@inlined
def _keep_off_wall(person: Any, plan: Any) -> None:
    excess = max(-plan.vx * person.wall_x - plan.vy * person.wall_y - plan.to_wall, 0.0)
    plan.vx, plan.vy = plan.vx + excess * person.wall_x, plan.vy + excess * person.wall_y
