"""How companions walk: abreast where there is room, in file where there is none, and never far.

The spacing is fitted to the groups in ETH and UCY, with benchmarks/groups.py.
"""

import math
from typing import Any

import numpy as np

from crowd.compiling import Direct, inlined
from crowd.state import NO_FIELD, NO_GROUP, ROUTED

_ABREAST = 0.85  # m between companions, on average
_VARIETY = 0.35  # share by which a group may like more or less than that
_GOLDEN = 0.618034  # its multiples spread evenly over 0 to 1, so no random number is needed
_WIDEST = 1.6  # m between the outermost; a larger group forms a second row
_PULL, _SIDE_PULL = 0.7, 2.5  # 1/s
_ELBOWING = 2.0  # 1/s, out of a companion's space
_MOST_PULL, _LEAST_CAP = 0.3, 0.35  # share of their pace, and m/s, up to which it goes
_REACH = 5.0  # m; a companion further off is waited for, but has no place in the formation
_SINGLE_FILE = 0.35  # m from a wall within which a group has fallen into file, to fit a door
_SLACK, _SLACK_EACH = 0.3, 0.5  # m, and m a member, by which someone may trail unheeded
_HALTING = 0.8  # m further at which those ahead have come to a stand
_DOORWAY, _CREEP = 0.62, 0.3  # within these m of a wall they keep this share of their pace
_PARTING = 0.9  # cosine of the angle between two routes that part ways
_LEVEL = 0.6  # share of the distance to a companion by which they may be further on


@Direct
def keep_together(people: np.ndarray, weight: float) -> None:
    """Change the pace and the route of each companion, and add their step to the side."""
    first = 0
    while first < len(people):
        end, group = first + 1, people[first].group
        if group != NO_GROUP:
            while end < len(people) and people[end].group == group:  # groups are contiguous
                end += 1
            for i in range(first, end):
                if _on_route(people[i]) and not people[i].steered:
                    _share_the_way(people, i, first, end)
                    _take_place(people, i, first, end, weight)
                    _wait(people, i, first, end)
        first = end


@inlined
def _on_route(person: Any) -> bool:
    return person.status == ROUTED and person.field != NO_FIELD and person.to_go > person.approach


@inlined
def _together(person: Any, mate: Any) -> bool:
    return mate.status == ROUTED and mate.field == person.field


@inlined
def _parts_from(person: Any, mate: Any) -> bool:
    """Whether a mate in sight turns away, other than round a corner that is on the way of both."""
    x, y = mate.x - person.x, mate.y - person.y
    distance = math.sqrt(x * x + y * y)
    alike = mate.route_x * person.route_x + mate.route_y * person.route_y
    own, theirs = person.route_x * x + person.route_y * y, mate.route_x * x + mate.route_y * y
    in_sight = distance < person.wall + mate.wall
    level = person.to_go - mate.to_go < _LEVEL * distance
    return in_sight and level and alike < _PARTING and own < min(theirs, _LEVEL * distance)


@inlined
def _share_the_way(people: np.ndarray, i: int, first: int, end: int) -> None:
    """Where two ways are equally long, all take that of the one who is nearest to the goal."""
    person = people[i]
    nearest, way_x, way_y = person.to_go, 0.0, 0.0
    for j in range(first, end):
        mate = people[j]
        x, y = mate.x - person.x, mate.y - person.y
        distance = math.sqrt(x * x + y * y) + 1e-9
        if _together(person, mate) and mate.to_go < nearest and _parts_from(person, mate):
            nearest = mate.to_go
            way_x, way_y = mate.route_x + 0.7 * x / distance, mate.route_y + 0.7 * y / distance
    if nearest < person.to_go:
        length = math.sqrt(way_x * way_x + way_y * way_y)
        person.route_x, person.route_y, person.route_holds = way_x / length, way_y / length, 0.0


@inlined
def _take_place(people: np.ndarray, i: int, first: int, end: int, weight: float) -> None:
    """Each keeps their rank from right to left. In two rows, every other one is behind."""
    person = people[i]
    spacing = _ABREAST * (1 + _VARIETY * (2 * ((0.5 + person.group * _GOLDEN) % 1.0) - 1))
    ahead = left = cramped = 0.0
    count = rank = 0
    for j in range(first, end):
        mate = people[j]
        x, y = mate.x - person.x, mate.y - person.y
        if _together(person, mate) and x * x + y * y < _REACH**2:
            across = person.route_x * y - person.route_y * x
            along = x * person.route_x + y * person.route_y
            ahead, left = ahead + along, left + across
            if j != i and x * x + y * y < spacing**2:  # what is lacking in width is made up in file
                lack = spacing - math.sqrt(x * x + y * y)
                cramped += math.copysign(lack, along + 1e-9 * (j - i))
            rank += across + 1e-9 * (j - i) < 0
            count += 1
    if count < 2:
        return
    apart = max(min(spacing, _WIDEST / (count - 1)), spacing / 2)
    behind = math.sqrt(spacing**2 - apart**2) * (rank % 2 - (count // 2) / count)
    room = min(max(3 * (person.wall - _SINGLE_FILE), 0.0), 1.0)
    forward = _PULL * room * (ahead / count - behind) - _ELBOWING * (1 - 0.8 * room) * cramped
    sideways = _SIDE_PULL * room * (left / count + apart * (rank - (count - 1) / 2))
    most = _MOST_PULL * person.pace
    person.pace += min(max(forward, -most), most)
    most = min(max(most, _LEAST_CAP), person.pace)
    # As in the layer's own step, this is about the line to the goal, and is turned with it.
    x, y = person.target_x - person.x + 1e-12, person.target_y - person.y
    scale = weight * min(max(sideways, -most), most) / math.sqrt(x * x + y * y)
    person.wanted_x -= scale * y
    person.wanted_y += scale * x


@inlined
def _wait(people: np.ndarray, i: int, first: int, end: int) -> None:
    """Slow down for whoever trails furthest. A lower pace, so that it does not count as a jam."""
    person, lead = people[i], 0.0
    for j in range(first, end):
        mate = people[j]
        if _together(person, mate):
            distance = math.sqrt((mate.x - person.x) ** 2 + (mate.y - person.y) ** 2)
            lead = max(lead, min(distance, 2 * (mate.to_go - person.to_go)))
    share = 1 - (lead - _SLACK - _SLACK_EACH * (end - first)) / _HALTING
    # Whoever stopped in a doorway would hold up the very people they are waiting for.
    person.pace *= min(max(share, _CREEP if person.wall < _DOORWAY else 0.0), 1.0)
