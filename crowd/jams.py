"""Who is in a jam, and for how long they have been getting nowhere.

A jam starts where someone is stopped by people who go another way, or by a robot, and spreads to
those who are held up nearby. Someone who is wedged is a jam of one. A plain queue is not a jam.
"""

import math
from typing import Any

import numpy as np

from crowd.compiling import Direct, inlined
from crowd.neighbours import ROBOT_RADIUS, ROBOT_X, ROBOT_Y, cells_around, share_a_goal
from crowd.state import DECISION_INTERVAL, ROUTED, SAME_STREAM

_HELD, _RELEASED = 0.45, 0.22  # shares of their pace lost, at which people join and leave a jam
_STANDOFF = 2.0  # s of waiting face to face that start one
_WEDGED = 4.0  # s of stalling at anything else that do
_REACH = 0.7  # m between centres within which people hold each other up
_ROBOT_REACH = 0.5  # m between a person's body and a robot's, likewise
_LIFETIME = 3.0  # s for which a jam outlasts its cause
_HANDING_ON = 0.25  # s of that lost from one person to the next, so none keeps itself alive
_TURN = 2.5  # m along their route, or back along it, that count as having had a turn


@Direct
def find_jams(
    people: np.ndarray,
    bodies: np.ndarray,
    starts: np.ndarray,
    cells: np.ndarray,
    robots: np.ndarray,
) -> int:
    """Bring everyone's `jam` and their clocks up to date, and count those who are in one."""
    count = 0
    for person in people:
        least = _RELEASED if person.jam > 0 else _HELD
        if person.hindered < least or person.status != ROUTED or person.steered:
            person.jam = person.jammed_for = person.overdue = person.gained = 0.0
            continue
        person.overdue += DECISION_INTERVAL
        progress = person.vx * person.route_x + person.vy * person.route_y
        person.gained += progress * DECISION_INTERVAL
        if abs(person.gained) > _TURN:
            person.overdue = person.gained = 0.0

        jam = _LIFETIME if _at_robot(person, robots) else _among(person, bodies, starts, cells)
        person.jam = max(jam, person.jam - DECISION_INTERVAL)
        person.jammed_for = person.jammed_for + DECISION_INTERVAL if person.jam > 0 else 0.0
        count += person.jam > 0
    return count


@inlined
def _at_robot(person: Any, robots: np.ndarray) -> bool:
    if person.robot_margin > 0 and (person.jam > 0 or person.stalled > _WEDGED):
        for k in range(len(robots)):
            x, y = robots[k, ROBOT_X] - person.x, robots[k, ROBOT_Y] - person.y
            if math.sqrt(x * x + y * y) < robots[k, ROBOT_RADIUS] + person.radius + _ROBOT_REACH:
                return True
    return False


@inlined
def _among(person: Any, bodies: np.ndarray, starts: np.ndarray, cells: np.ndarray) -> float:
    """The seconds of jam that a person has from their neighbours, or from being wedged."""
    jam, opposed, queueing = 0.0, False, False
    start, stop, step, width = cells_around(cells, person.x, person.y, _REACH)
    for cell in range(start, stop, step):
        for j in range(starts[cell], starts[cell + width]):
            other = bodies[j]
            x, y = other.x - person.x, other.y - person.y
            if x * x + y * y > _REACH**2 or other.id == person.id or not other.walking:
                continue
            jam = max(jam, other.jam - _HANDING_ON)
            ahead = x * person.route_x + y * person.route_y > 0
            if share_a_goal(person, other):
                queueing |= other.to_go < person.to_go
            elif other.intent_x * person.route_x + other.intent_y * person.route_y > SAME_STREAM:
                queueing |= ahead
            else:
                opposed |= ahead
    if opposed and (person.jam > 0 or person.waited > _STANDOFF):
        return _LIFETIME
    # At the head of a queue people stall too, so this is too short to be handed on.
    return max(jam, _HANDING_ON) if person.stalled > _WEDGED and not queueing else jam
