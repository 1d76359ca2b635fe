"""Turns an airport's flights into passengers, whose itineraries the crowd then runs by itself."""

import math

import numpy as np
import shapely

from crowd import Choose, Counter, Crowd, Go, Leave, Queue, Wait
from crowd.itineraries import Step
from hrsi_sim.scenarios.airport import Airport, Counters, Flight

PARTY_SIZES, PARTY_ODDS = (1, 2, 3, 4), (0.6, 0.28, 0.07, 0.05)
LANDSIDE_TIME = 300.0  # s; at the start, those who came longer ago are already through security
NOTICE = 60.0  # s ahead of its first passenger at which a flight is booked


class Departures:
    """Books each flight as its time draws near, so a run can be of any length."""

    def __init__(self, airport: Airport, crowd: Crowd, random: np.random.Generator) -> None:
        self.random = random
        self.booked_until = -airport.boarding_time  # s, a boarding time
        self._airport = airport
        self._crowd = crowd
        self._entrances, self._shops, self._lounges = (
            [shapely.Polygon(shape) for shape in shapes]
            for shapes in (airport.entrances, airport.shops, airport.lounges)
        )
        self._seats = {name: shapely.Polygon(gate.seats) for name, gate in airport.gates.items()}
        self._landside = [
            *_sometimes(_queue(airport.check_in), airport.check_in_share),
            *_queue(airport.security),
        ]
        visits = [[Go(shop), Wait(airport.shop_time)] for shop in self._shops]
        self._shopping = _sometimes([Choose(visits)] if visits else [], airport.shop_share)
        self.update(0.0)

    def update(self, time: float) -> None:
        airport = self._airport
        if time + airport.early[1] < self.booked_until:
            return
        since, until = self.booked_until, time + airport.early[1] + NOTICE
        for flight in airport.flights:
            times = [flight.boards]
            if airport.every:
                first, last = (
                    math.floor((t - flight.boards) / airport.every) for t in (since, until)
                )
                times = [flight.boards + turn * airport.every for turn in range(first, last + 1)]
            for boards in times:
                if since < boards <= until:
                    self._book(flight, boards)
        self.booked_until = until

    def _book(self, flight: Flight, boards: float) -> None:
        airport, random = self._airport, self.random
        gate, seats = airport.gates[flight.gate], self._seats[flight.gate]
        called, closes = max(boards - airport.gate_call, 0.0), boards + airport.boarding_time
        to_gate: list[Step] = [Go(seats), Wait(until=(max(boards, 0.0), closes))]
        to_gate += [*_queue((gate.desk,)), Leave(gate.door)]
        sitting = [Wait(until=(0.9 * called, called))]
        lounging = [Choose([Go(lounge) for lounge in self._lounges])] if self._lounges else []

        # At the start, part of a flight that is boarding has gone already.
        count = round(flight.passengers * (closes / airport.boarding_time if boards < 0 else 1))
        sizes = _party_sizes(count, random)
        enters = boards - random.uniform(*airport.early, len(sizes))
        is_through = enters < -LANDSIDE_TIME
        journey = [*self._landside, *self._shopping]
        in_good_time = enters.clip(0) + LANDSIDE_TIME + airport.shop_time[1] < called
        for chosen, steps in (
            (~is_through & in_good_time, [*journey, *lounging, *sitting, *to_gate]),
            (~is_through & ~in_good_time, [*journey, *to_gate]),
        ):
            self._let_in(self._entrances, enters[chosen].clip(0), sizes[chosen], steps)

        now, sizes = np.zeros(is_through.sum()), sizes[is_through]
        if called > 0 and self._lounges:
            browsing: list[Step] = [Wait((0.0, called)), *self._shopping, *lounging]
            self._let_in(self._lounges, now, sizes, [*browsing, *sitting, *to_gate])
        else:
            self._let_in([seats], now, sizes, to_gate[1:])

    def _let_in(
        self, areas: list[shapely.Polygon], times: np.ndarray, sizes: np.ndarray, steps: list[Step]
    ) -> None:
        choices = self.random.integers(len(areas), size=len(times))
        for choice in np.unique(choices):
            here = choices == choice
            self._crowd.add_arrivals(areas[choice], times[here], steps, sizes[here])


def _party_sizes(passengers: int, random: np.random.Generator) -> np.ndarray:
    """Sizes that add up to the number of passengers."""
    totals = np.cumsum(random.choice(PARTY_SIZES, passengers, p=PARTY_ODDS)).clip(max=passengers)
    return np.diff(np.unique(totals), prepend=0)


def _queue(rows: tuple[Counters, ...]) -> list[Step]:
    counters = []
    for row in rows:
        for number in range(row.count):
            head, tail = np.array([row.head, row.tail]) + number * np.array(row.pitch)
            counters.append(Counter(tuple(head), tuple(tail), row.time))
    return [Queue(counters)] if counters else []


def _sometimes(steps: list[Step], share: float) -> list[Step]:
    return [Choose([steps, []], [share, 1 - share])]
