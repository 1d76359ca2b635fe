"""Seeing people through their itineraries: arrivals, waits, queues and departures."""

import heapq
import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely

from crowd.itineraries import Choose, Counter, Go, Leave, Queue, Step, Wait
from crowd.navigation import BODY_RADIUS, Goal
from crowd.roster import Roster
from crowd.routing import Router, in_sight, stand, walk_straight
from crowd.state import CLOCK_SLACK, ROUTED, pair, put, take

_CANDIDATES = 12  # spots that someone looks at before choosing
_ELBOW_ROOM = 1.2  # m from others beyond which a spot is as good as any
_ENTRY_ROOM = 0.5  # m that must be vacant around someone who enters
_MOST_DRAWS = 10_000  # of random places, in an area that fills little of its bounding box
_RETRY = 0.5  # s after which a blocked entrance is tried again
_AT_COUNTER = 0.6  # m from the head of the line within which service starts

# What a party is doing.
_WALKING, _ENTERING, _JOINING, _IN_LINE, _WAITING = range(5)


@dataclass(slots=True)
class Party:
    """A person or a group, and what is left of their itinerary."""

    members: list[int]
    steps: tuple[Step, ...]
    doing: int = _WAITING
    area: Any = None  # that they are entering
    counter: Counter | None = None  # that they are joining, queueing at or being served at


@dataclass(frozen=True, slots=True)
class Arrival:
    """A party that is yet to appear."""

    place: Goal
    size: int
    steps: tuple[Step, ...]


@dataclass(slots=True)
class Agenda:
    """All that the dispatcher remembers."""

    parties: dict[int, Party] = field(default_factory=dict)  # by key
    lines: dict[Counter, list[int]] = field(default_factory=dict)  # party keys, head first
    booked: dict[Counter, int] = field(default_factory=dict)  # people in line or on their way
    events: list[tuple[float, int, int | Arrival]] = field(default_factory=list)  # a heap
    numbers_used: int = 0

    def next_number(self) -> int:
        """A fresh number, as a party's key or to keep simultaneous events in order."""
        self.numbers_used += 1
        return self.numbers_used


class Dispatcher:
    """Acts only when a party arrives somewhere or a timer runs out, so waiting costs nothing."""

    def __init__(self, roster: Roster, router: Router) -> None:
        self.agenda = Agenda()
        self._roster = roster
        self._router = router

    def check(self, steps: tuple[Step, ...]) -> None:
        """Raise now, rather than in mid-run, for a place in a wall or a line through one."""
        grid = self._router.store.grid
        for step in steps:
            if isinstance(step, Go | Leave):
                self._router.field(step.place)
            elif isinstance(step, Choose):
                for option in step.options:
                    self.check(option)
            elif isinstance(step, Queue):
                for counter in step.counters:
                    self._router.field(counter.tail)
                    tail, head = np.array(counter.tail), np.array([counter.head])
                    if not (grid.is_free(counter.head) and in_sight(grid, tail, head)[0]):
                        raise ValueError(
                            f"The line from {counter.head} to {counter.tail} runs into a wall. "
                            "Give a counter a head and a tail with free floor between them."
                        )

    def check_entrance(self, place: Goal) -> None:
        """Raise if nobody could ever appear there."""
        grid = self._router.store.grid
        if isinstance(place, tuple):
            spots = np.array([place])
        else:
            _, spots = self._router.store.lattice.within(np.array(place.bounds), 0.0)
            spots = spots[shapely.contains_xy(place, spots)]
        if not (grid.clearance_at(spots) >= BODY_RADIUS).any():
            raise ValueError(f"The entrance {place!s:.80} has no room for a person. Move it.")

    def start(self, members: list[int], steps: tuple[Step, ...], time: float) -> None:
        """Set a party off on an itinerary."""
        key = self.agenda.next_number()
        self._roster.records["party"][self._roster.rows(members)] = key
        self.agenda.parties[key] = Party(members, steps)
        self._next_step(key, time)

    def schedule(self, time: float, what: int | Arrival) -> None:
        """Wake the party with this key, or let an arrival in, at `time`."""
        heapq.heappush(self.agenda.events, (time, self.agenda.next_number(), what))

    def release(self, rows: np.ndarray, time: float) -> None:
        """End these people's itineraries. Their companions carry on."""
        records, agenda = self._roster.records, self.agenda
        if not agenda.parties:
            return
        rows = np.unique(rows[records["party"][rows] >= 0])
        ids, keys = records["id"][rows].tolist(), records["party"][rows].tolist()
        records["party"][rows], records["reports"][rows] = -1, False
        for id, key in zip(ids, keys, strict=True):
            party = agenda.parties[key]
            party.members.remove(id)
            if party.counter:
                agenda.booked[party.counter] -= 1
        keys, disturbed = list(dict.fromkeys(keys)), []
        for key in keys:
            party = agenda.parties[key]
            if party.counter and key in agenda.lines.get(party.counter, ()):
                disturbed.append(party.counter)
                if not party.members:
                    agenda.lines[party.counter].remove(key)
            if not party.members:
                del agenda.parties[key]
        for counter in dict.fromkeys(disturbed):
            self._move_up(counter)
        for key in keys:
            if key in agenda.parties:
                self._on_arrival(key, time)

    def update(self, time: float) -> None:
        """Deal with those who have just arrived, and with the timers that have run out."""
        records = self._roster.records
        keys = records["party"][records["reports"]]
        records["reports"] = False
        for key in dict.fromkeys(keys.tolist()):
            self._on_arrival(key, time)
        events = self.agenda.events
        while events and events[0][0] <= time + CLOCK_SLACK:
            what = heapq.heappop(events)[2]
            if isinstance(what, Arrival):
                self._let_in(what, time)
            elif what in self.agenda.parties:
                self._wake(what, time)

    def _next_step(self, key: int, time: float) -> None:
        party, random = self.agenda.parties[key], self._roster.random
        while party.steps and isinstance(choice := party.steps[0], Choose):
            weights = np.array(choice.weights)
            option = random.choice(len(weights), p=weights / weights.sum())
            party.steps = choice.options[option] + party.steps[1:]
        step, party.steps = (party.steps[0] if party.steps else None), party.steps[1:]
        rows = self._roster.rows(party.members)
        people = take(self._roster.records, rows)
        people["stays"], goal = not isinstance(step, Leave), None
        match step:
            case Go(place):
                party.doing = _WALKING if isinstance(place, tuple) else _ENTERING
                goal = party.area = place
            case Queue(counters):
                booked = self.agenda.booked
                here = pair(people, "x")[0]
                counter = min(counters, key=lambda c: (booked.get(c, 0), math.dist(c.tail, here)))
                booked[counter] = booked.get(counter, 0) + len(rows)
                party.doing, party.counter, goal = _JOINING, counter, counter.tail
            case Wait(seconds, until=until):
                party.doing = _WAITING
                self.schedule(max(time + self._draw(seconds), self._draw(until)), key)
            case _:
                goal = step.place if isinstance(step, Leave) else None
                people["party"] = -1
                del self.agenda.parties[key]
        if goal is not None:
            self._router.route_or_report(people, goal)
        elif (people["status"] == ROUTED).any():
            stand(people)
        put(self._roster.records, rows, people)

    def _on_arrival(self, key: int, time: float) -> None:
        party = self.agenda.parties[key]
        rows = self._roster.rows(party.members)
        people = take(self._roster.records, rows)
        if party.doing == _WAITING or not people["arrived"].all():
            return
        if party.doing == _WALKING:
            self._next_step(key, time)
        elif party.doing == _ENTERING:
            party.doing = _WALKING
            spot = self._vacant_spot(party.area, pair(people, "x"))
            if spot is None:
                self._next_step(key, time)
            else:
                walk_straight(people, spot)
                self._router.gather(people, spot)
                put(self._roster.records, rows, people)
        elif party.counter:
            self._queue_up(key, party.counter, pair(people, "x"), time)

    def _queue_up(self, key: int, counter: Counter, positions: np.ndarray, time: float) -> None:
        """Put a party that has reached the tail in line, and serve one at the head."""
        party, line = self.agenda.parties[key], self.agenda.lines.setdefault(counter, [])
        if party.doing == _JOINING:
            party.doing = _IN_LINE
            line.append(key)
            self._move_up(counter)
        elif line[0] == key:
            if np.hypot(*(positions - counter.head).T).min() < _AT_COUNTER:
                party.doing = _WAITING
                self.schedule(time + self._draw(counter.service_time), key)
            else:  # they made do with a place short of it
                self._move_up(counter)

    def _wake(self, key: int, time: float) -> None:
        party = self.agenda.parties[key]
        if counter := party.counter:
            party.counter = None
            self.agenda.booked[counter] -= len(party.members)
            self.agenda.lines[counter].remove(key)
            self._move_up(counter)
        self._next_step(key, time)

    def _move_up(self, counter: Counter) -> None:
        """Send everyone in line to their place. Those who do not fit wait where they are."""
        head, along = np.array(counter.head), np.subtract(counter.tail, counter.head)
        length = math.hypot(*along)
        ids = [id for key in self.agenda.lines[counter] for id in self.agenda.parties[key].members]
        rows = self._roster.rows(ids[: max(int(length / counter.spacing), 1)])
        shares = np.arange(len(rows)) * counter.spacing / max(length, 1e-9)
        people = take(self._roster.records, rows)
        walk_straight(people, head + shares[:, None] * along)
        put(self._roster.records, rows, people)

    def _let_in(self, arrival: Arrival, time: float) -> None:
        roster, grid = self._roster, self._router.store.grid
        if isinstance(arrival.place, tuple):
            scatter = roster.random.uniform(-1, 1, (_CANDIDATES * arrival.size, 2))
            spots = arrival.place + 0.5 * math.sqrt(arrival.size - 1) * scatter
            spots = spots[in_sight(grid, np.array(arrival.place), spots)]
        else:
            spots = self._spots_in(arrival.place, _CANDIDATES * arrival.size)
        spots = spots[_nearest(spots, pair(roster.records, "x")) > _ENTRY_ROOM]
        chosen: list[np.ndarray] = []
        while len(spots) and len(chosen) < arrival.size:
            chosen.append(spots[np.argmin(np.hypot(*(spots - (chosen or spots)[0]).T))])
            spots = spots[np.hypot(*(spots - chosen[-1]).T) > _ENTRY_ROOM]
        if len(chosen) < arrival.size:
            self.schedule(time + _RETRY, arrival)
            return
        new = roster.blank(np.array(chosen), grid)
        roster.vary(new)
        roster.make_group(new)
        self.start(roster.append(new).tolist(), arrival.steps, time)

    def _vacant_spot(self, area: shapely.Geometry, positions: np.ndarray) -> np.ndarray | None:
        """A place in the area that is in plain sight, and away from where others will stand."""
        part = min(shapely.get_parts(area), key=shapely.Point(positions[0]).distance)
        spots = self._spots_in(part, _CANDIDATES)
        for position in positions:
            spots = spots[in_sight(self._router.store.grid, position, spots)]
        if not len(spots):
            return None
        room = _nearest(spots, pair(self._roster.records, "target_x"))
        return spots[np.argmax(np.minimum(room, _ELBOW_ROOM))]

    def _spots_in(self, area: shapely.Geometry, count: int) -> np.ndarray:
        """Up to `count` random places in the area where a body fits."""
        bounds = np.array(area.bounds)
        sparseness = np.prod(bounds[2:] - bounds[:2]) / area.area
        spots = self._roster.random.uniform(
            bounds[:2], bounds[2:], (min(int(2 * count * sparseness), _MOST_DRAWS), 2)
        )
        spots = spots[shapely.contains_xy(area, spots)]
        return spots[self._router.store.grid.clearance_at(spots) >= BODY_RADIUS][:count]

    def _draw(self, seconds: Any) -> float:
        return float(self._roster.random.uniform(*seconds))


def _nearest(spots: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The distance from each spot to the nearest other, exact up to the elbow room."""
    if len(spots):
        low, high = spots.min(axis=0) - _ELBOW_ROOM, spots.max(axis=0) + _ELBOW_ROOM
        x, y = others.T
        others = others[(x > low[0]) & (x < high[0]) & (y > low[1]) & (y < high[1])]
    return np.linalg.norm(spots[:, None] - others, axis=2).min(axis=1, initial=np.inf)
