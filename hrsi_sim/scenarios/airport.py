"""An airport's departure hall: what passengers visit, and the flights that bring them."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from hrsi_sim.scenarios.floor import Point, Shape
from hrsi_sim.settings import Chance, Settings
from hrsi_sim.settings.durations import Delay, DelaySpan, Duration

MOST_OF_A_KIND = 200
MOST_FLIGHTS = 2000
Areas = Annotated[tuple[Shape, ...], Field(max_length=MOST_OF_A_KIND)]


class Counters(Settings):
    """A row of like counters, each with a straight line from its `head` back to its `tail`."""

    head: Point
    tail: Point
    time: DelaySpan  # s for one party
    count: Annotated[int, Field(ge=1, le=MOST_OF_A_KIND)] = 1
    pitch: Point = (0.0, 0.0)  # m from each to the next

    @model_validator(mode="after")
    def _check_pitch(self) -> Self:
        if self.count > 1 and self.pitch == (0, 0):
            raise ValueError('several counters need a "pitch", the [x, y] from each to the next')
        return self


class Gate(Settings):
    seats: Shape
    desk: Counters
    door: Point


class Flight(Settings):
    gate: str
    boards: Delay  # s after the start
    passengers: Annotated[int, Field(ge=1, le=1000)]


Rows = Annotated[tuple[Counters, ...], Field(max_length=20)]


class Airport(Settings):
    """Passengers enter, check in, pass security, shop, sit and board."""

    entrances: Annotated[Areas, Field(min_length=1)]
    check_in: Rows = ()
    security: Rows = ()
    shops: Areas = ()
    lounges: Areas = ()
    gates: Annotated[dict[str, Gate], Field(max_length=MOST_OF_A_KIND)]
    flights: Annotated[tuple[Flight, ...], Field(min_length=1, max_length=MOST_FLIGHTS)]
    every: Annotated[Duration, Field(ge=600)] | None = None  # s after which the schedule repeats
    early: DelaySpan = (2400.0, 6000.0)  # s before boarding at which passengers enter
    gate_call: Delay = 1800.0  # s before boarding at which they move to their gate
    boarding_time: Delay = 720.0  # s over which they get up to board
    shop_time: DelaySpan = (120.0, 600.0)  # s
    check_in_share: Chance = 0.5
    shop_share: Chance = 0.6

    @model_validator(mode="after")
    def _check_flights(self) -> Self:
        for flight in self.flights:
            if flight.gate not in self.gates:
                raise ValueError(f'a flight leaves from "{flight.gate}". Add it under "gates"')
        if self.early[1] > 86_400:
            raise ValueError('"early" is over a day. Give a span such as [40min, 100min]')
        return self
