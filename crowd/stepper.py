"""A crowd's clock, and the order of the stages in one step."""

import numpy as np

from crowd.behaviour import Behaviour
from crowd.congestion import Congestion
from crowd.dispatcher import Dispatcher
from crowd.layers import Layers
from crowd.neighbours import Neighbourhood
from crowd.replay import Replay
from crowd.roster import Roster
from crowd.routing import Router
from crowd.state import CLOCK_SLACK, DECISION_INTERVAL
from crowd.stepping import SORT_AND_MOVE
from crowd.walkers import Walkers

News = tuple[int, int, int]  # how many are leaving, newly arrived on a plan, and held up


class Stepper:
    """People decide where to walk ten times a second, and move at every step."""

    def __init__(self, roster: Roster, router: Router, behaviour: Behaviour, threads: int) -> None:
        self.time = self.next_decision = 0.0  # s
        self.layers = Layers()
        self.dispatcher = Dispatcher(roster, router)
        self.congestion = Congestion(behaviour.jam_aversion)
        self.replay = Replay()
        self.near = Neighbourhood()
        self._roster, self._router = roster, router
        self._walkers = Walkers(self.near, behaviour._record(), threads)
        self._walkers._roster, self._walkers._router = roster, router

    def step(self, dt: float) -> None:
        """Advance by no more than the interval between decisions."""
        if self.time + 0.25 * dt >= self.next_decision:
            self._decide_and_move(dt, self._router.read(self._roster.records))
        elif self._walkers._is_threaded:
            self.near.update(self._roster.records)
            self._show(self._roster.records)._move(dt)
        else:
            self._walkers._run(SORT_AND_MOVE, dt)
        self.time += dt
        if len(self.replay.tracks):
            self.replay.update(self._roster, self._router.store.grid, self.time)

    def decide_now(self) -> None:
        """Have the next step begin with a decision, since someone's plans have changed."""
        self.next_decision = self.time

    def inspect(self, records: np.ndarray) -> dict[str, np.ndarray]:
        """What each layer adds to the wanted velocities of these copies or imaginary people."""
        self._router.read(records)
        self.near.update(self._roster.records)
        walkers = self._show(records)
        sums = [walkers.wanted.copy()]
        self.layers._apply(walkers, after=lambda: sums.append(walkers.wanted.copy()))
        return dict(zip(self.layers, np.diff(sums, axis=0), strict=True))

    def hand_over(self, dt: float, added_layers: list[str]) -> tuple | None:
        """The arguments with which a caller's kernel can take the next step, if it can.

        That kernel runs `read_routes`, `stepping.run` and the `added_layers`, and the caller then
        calls `finish`. The step must be a decision among people who need nothing else.
        """
        roster, store, near, jam = self._roster, self._router.store, self.near, self.congestion
        records, may_look = roster.records, self.time >= jam.next_look
        if (
            self.time + 0.25 * dt < self.next_decision
            or self.layers._added != added_layers
            or self.dispatcher.agenda.events
            or store.unfinished
            or roster.has_groups
            or (may_look and jam.density.size)
            or len(self.replay.tracks)
            or len(records) > len(near.bodies)
        ):
            return None
        scratch = self._walkers._shares[0]
        return (
            records,
            (store.tables, store.lattice.index, store.lattice.frame),
            may_look,
            (near.bodies, near.starts, near.cells, near.robots),
            (store.grid._wall_distance, store.grid._frame),
            (self._walkers._behaviour, scratch.limits, scratch.seen),
            self.layers._weights_of_built_in(),
        )

    def finish(self, dt: float, news: News | None, is_jammed: bool) -> None:
        """After a kernel that stopped at the routes' `news`, or at a jam, or else at the end."""
        if news:
            self._decide_and_move(dt, news)
        else:
            if is_jammed:
                self.layers._move_in_jam(self._show(self._roster.records), dt)
            self._keep_the_beat()
        self.time += dt

    def _decide_and_move(self, dt: float, news: News) -> None:
        """See to arrivals, itineraries and jams, decide, and move."""
        roster, time, jam = self._roster, self.time, self.congestion
        leaving, reporting, held_up = news
        if leaving:
            roster.keep(roster.records["stays"] | ~roster.records["arrived"])
        events = self.dispatcher.agenda.events
        if reporting or (events and events[0][0] <= time + CLOCK_SLACK):
            self.dispatcher.update(time)
            self._router.read(roster.records)
        if (held_up or jam.density.size) and time >= jam.next_look:
            jam.update(self._router.store, roster.records, self.near.robots, held_up, time)
        self.layers._apply_and_move(self._show(roster.records), dt, roster.has_groups)
        self._keep_the_beat()

    def _keep_the_beat(self) -> None:
        """Set the time of the next decision, which slips only if this one was late."""
        due, late = self.next_decision, self.time - DECISION_INTERVAL / 2
        self.next_decision = (due if due > late else late) + DECISION_INTERVAL

    def _show(self, records: np.ndarray) -> Walkers:
        walkers = self._walkers
        walkers._records, walkers.time = records, self.time
        return walkers
