"""One continuous simulation, in which newcomers take up one intention after another."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from hrsi_sim.intentions.acting import Pursuit
from hrsi_sim.intentions.intention import Intention
from hrsi_sim.intentions.kinds import intention_class
from hrsi_sim.metrics.referee import Verdict
from hrsi_sim.pipeline import Judged, Pipeline
from hrsi_sim.randomness import choose, stream
from hrsi_sim.scenarios.headcount import people_that_fit
from hrsi_sim.scenarios.scenario import ALWAYS_ON, Scenario
from hrsi_sim.scenarios.site import Terrain
from qtc import Encounter

ODDS = {
    "passing": 24,
    "blocking": 18,
    "crossing": 20,
    "robot_overtaking": 14,
    "human_overtaking": 12,
    "none": 12,
}
OTHER_ODDS = 15  # of each further intention that the scenario names
LEAST_IN_REACH = 1.5  # s that a newcomer must truly be within an encounter's distance
TELLING_SHARE = 0.68  # of blocks may stop the robot, and of passes may leave it moving
QUEUE = 8  # intentions that wait for a place in which they fit
LONGEST_WAIT = 25.0  # s without a newcomer, after which the oldest of those is given up
LONGEST_DROUGHT = 1800.0  # s without an encounter, after which the site is given up
SMALL_FLOOR = 100.0  # m² under which newcomers may seldom find room
SLOWEST_STAGING = 60.0  # s for each encounter there, after two more for a start
LONGEST_SETTLING = 20.0  # s after an intention, in which perception may close its encounter

Request = tuple[type[Intention], str]  # with its variant


class Bystanders(NamedTuple):
    """Those who are there besides the newcomers."""

    people: tuple[int, int]  # the least and the most
    share: float  # of all encounters that may be incidental
    have_intentions: bool  # as the scenario's people do


QUIET, BUSY = Bystanders((1, 6), 0.15, False), Bystanders((8, 20), 0.9, True)


class Labelled(NamedTuple):
    perceived: Encounter | None  # None if perception missed the person
    truth: Encounter | None
    verdict: Verdict


@dataclass(slots=True)
class _Quota:
    """Holds some cases to a share of all."""

    share: float
    counted: int = 0
    total: int = 0

    def allows(self, counts: bool) -> bool:
        return self.counted + counts <= self.share * (self.total + 1)

    def add(self, counts: bool) -> None:
        self.counted += counts
        self.total += 1


def odds_for(scenario: Scenario) -> dict[str, int]:
    others = [name for name in scenario.people.wanted_intentions if name not in ODDS]
    return ODDS | dict.fromkeys(others, OTHER_ODDS)


class EncounterSampler:
    def __init__(self, scenario: Scenario, seed: int, bystanders: Bystanders) -> None:
        self._random, self._odds = stream(seed, "roles"), odds_for(scenario)
        count = int(self._random.integers(*bystanders.people, endpoint=True))
        terrain = Terrain(scenario)
        scenario = scenario.changed({"people.count": count, "calendar": {}})
        count = people_that_fit(terrain.grid, scenario.people.headcount, len(scenario.robots))
        scenario = scenario.changed(scenario.people.thinned_to(count))
        self._is_small = terrain.grid.free.sum() * terrain.grid.resolution**2 < SMALL_FLOOR
        changes = {} if bystanders.have_intentions else scenario.people.without_intentions()
        staged = scenario.changed(changes | ALWAYS_ON)
        self._pipeline = Pipeline(staged, seed, terrain, predict=False)
        self._world, self._referee = self._pipeline.world, self._pipeline.robots[0].referee
        self._queue = [self._draw() for _ in range(QUEUE)]
        self._newcomers: set[int] = set()
        self._last_admitted = 0.0  # s
        self._incidental = _Quota(bystanders.share)
        self._telling = {kind: _Quota(TELLING_SHARE) for kind in ("passing", "blocking")}

    def encounters(self) -> Iterator[Labelled]:
        while staged := self._run_one():
            request, pursuit, seen = staged
            sampled = self._labelled(pursuit, seen)
            admitted = sampled is not None and self._admit(sampled.verdict, incidental=False)
            self._queue.append(self._draw() if admitted else request)
            if sampled and admitted:
                yield sampled
            for index in self._random.permutation(len(seen)):
                found, verdict = seen[index]
                if verdict.person not in self._newcomers and self._admit(verdict, incidental=True):
                    truth = self._truth(verdict.person, found.start, found.end)
                    yield Labelled(found.encounter, truth, verdict)
        yield from self._of_bystanders()

    def _of_bystanders(self) -> Iterator[Labelled]:
        """All that happen, in a room that is too small to stage any."""
        while True:
            for found, verdict in self._advance():
                if verdict.person not in self._newcomers:
                    self._last_admitted = self._world.time
                    truth = self._truth(verdict.person, found.start, found.end)
                    yield Labelled(found.encounter, truth, verdict)
            self._check_drought()

    def _admit(self, verdict: Verdict, incidental: bool) -> bool:
        """Keep to the quotas. They look at what the robot did, never at what it perceived."""
        kind, stopped = verdict.label.split("_")[0], verdict.outcome != "went_on"
        quotas = [(self._incidental, incidental)]
        if kind in self._telling:
            quotas.append((self._telling[kind], stopped == (kind == "blocking")))
        if not all(quota.allows(counts) for quota, counts in quotas):
            return False
        for quota, counts in quotas:
            quota.add(counts)
        self._last_admitted = self._world.time
        return True

    def _run_one(self) -> tuple[Request, Pursuit, Judged] | None:
        """Wait for an intention to fit, and see it through. None if a small room fits too few."""
        world = self._world
        seen: Judged = []
        since = world.time
        while not (invited := self._invite() if world.is_thinking else None):
            seen += self._advance()
            if world.time > since + LONGEST_WAIT:
                self._queue, since = [*self._queue[1:], self._draw()], world.time
            if self._is_small and world.time > SLOWEST_STAGING * (self._incidental.total + 2):
                return None
            self._check_drought()
        request, pursuit = invited
        self._newcomers.add(pursuit.person)
        while pursuit.end is None or self._is_awaited(pursuit, seen):
            seen += self._advance()
        return request, pursuit, seen

    def _advance(self) -> Judged:
        """To the next moment at which people take decisions."""
        steps = self._pipeline.steps(self._world.steps_to_thinking)
        return [found for step in steps for found in step[0].encounters]

    def _is_awaited(self, pursuit: Pursuit, seen: Judged) -> bool:
        """An encounter that perception has yet to close must not be taken for a missed one."""
        if pursuit.met is None or self._world.time > (pursuit.end or 0.0) + LONGEST_SETTLING:
            return False
        ends = [found.end for found, verdict in seen if verdict.person == pursuit.person]
        present = pursuit.person in self._world.people.actors.leaving
        under_way = self._pipeline.robots[0].perceiver.monitor.under_way
        return max(ends, default=-1.0) < pursuit.met and (present or bool(under_way()))

    def _check_drought(self) -> None:
        world = self._world
        if world.time > self._last_admitted + LONGEST_DROUGHT:
            raise ValueError(
                f"{world.scenario.map or world.scenario.name}: no encounter can be simulated. "
                "The robot needs a route of several metres, with room for a person beside it."
            )

    def _invite(self) -> tuple[Request, Pursuit] | None:
        robot = self._world.fleet.rovers[0].seen()
        for request in self._queue:
            if pursuit := self._world.people.actors.invite(self._world.time, robot, *request):
                self._queue.remove(request)
                return request, pursuit
        return None

    def _draw(self) -> Request:
        kind = intention_class(choose(self._random, self._odds))
        return kind, self._world.people.actors.draw_variant(kind)

    def _labelled(self, pursuit: Pursuit, seen: Judged) -> Labelled | None:
        """None if the two never met, as when the robot turned back for someone else."""
        met = pursuit.met
        if pursuit.began is None or met is None or pursuit.end is None:
            return None
        pieces = [found for found, verdict in seen if verdict.person == pursuit.person]
        found = min(pieces, key=lambda piece: max(piece.start - met, met - piece.end), default=None)
        start, end = (found.start, found.end) if found else (pursuit.start, pursuit.end)
        truth = self._truth(pursuit.person, pursuit.start, max(pursuit.end, end))
        if truth is None or truth.duration < LEAST_IN_REACH:
            return None
        outcome = self._referee.outcome(start, end)
        verdict = Verdict(pursuit.person, pursuit.label, pursuit.variant, pursuit.began, outcome)
        return Labelled(found.encounter if found else None, truth, verdict)

    def _truth(self, person: int, start: float, end: float) -> Encounter | None:
        """The exact positions for as long as the two were within an encounter's distance."""
        whole = self._referee.true_encounter(person, start, end)
        if whole is None:
            return None
        within = self._world.scenario.robot.perception.monitor.start_distance
        near = whole.times[whole.distances <= within]
        return whole.between(near[0], near[-1]) if len(near) > 1 else None
