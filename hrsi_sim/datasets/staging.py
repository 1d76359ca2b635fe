"""One shift of staging: newcomers play one role after another in front of the robot."""

from collections.abc import Iterator
from dataclasses import dataclass

from hrsi_sim.intentions.actors import Intention, Role
from hrsi_sim.metrics.referee import FALSE_TRACK, IGNORING, Verdict
from hrsi_sim.people.attitudes import Intentions
from hrsi_sim.pipeline import Judged, Pipeline
from hrsi_sim.randomness import choose, stream
from hrsi_sim.scenarios.scenario import ALWAYS_ON, Scenario
from qtc import Encounter

KINDS = Intentions(
    passing=24, blocking=22, crossing=15, robot_overtaking=15, human_overtaking=15, none=9
)
UNSTAGED = (IGNORING, FALSE_TRACK)
TELLING_SHARE = 0.68  # of blocks may stop the robot, and of passes may leave it moving
HAND = 8  # roles that wait for a place in which they can be played
LONGEST_WAIT = 25.0  # s without a performance, after which the oldest role is given up
LONGEST_DROUGHT = 1800.0  # s without an encounter, after which the site is given up
SETTLING = 4.0  # s after a performance, in which perception closes its encounter
LONGEST_SETTLING = 20.0  # s, where the person's track coasts on, or passes to a bystander


@dataclass(frozen=True, slots=True)
class Company:
    """The bystanders of a shift."""

    people: tuple[int, int]  # the least and the most
    share: float  # of all encounters that may be unstaged


QUIET, BUSY = Company((1, 6), 0.15), Company((8, 20), 0.8)


@dataclass(frozen=True, slots=True)
class Sample:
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


class Shift:
    """One continuous simulation, in which newcomers play one role after another."""

    def __init__(self, scenario: Scenario, seed: int, company: Company) -> None:
        self._random = stream(seed, "roles")
        bystanders = int(self._random.integers(*company.people, endpoint=True))
        changes = {"people.count": bystanders, "people.intentions": {}, "calendar": {}}
        quiet = scenario.changed(changes | ALWAYS_ON)
        self._pipeline = Pipeline(quiet, seed, predict=False)
        self._world = self._pipeline.world
        self._hand = [self._draw() for _ in range(HAND)]
        self._last_admitted = 0.0  # s
        self._unstaged = _Quota(company.share)
        self._telling = {kind: _Quota(TELLING_SHARE) for kind in ("passing", "blocking")}

    def examples(self) -> Iterator[Sample]:
        while True:
            role, intention, seen = self._perform()
            example = self._staged_example(intention, seen)
            admitted = example is not None and self._admit(example.verdict)
            self._hand.append(self._draw() if admitted else role)
            if example and admitted:
                yield example
            for index in self._random.permutation(len(seen)):
                found, verdict = seen[index]
                unstaged = verdict.variant in UNSTAGED and verdict.person != intention.person
                if unstaged and self._admit(verdict):
                    truth = self._truth(verdict.person, found.start, found.end)
                    yield Sample(found.encounter, truth, verdict)

    def _admit(self, verdict: Verdict) -> bool:
        """Keep to the quotas. They look at what the robot did, never at what it perceived."""
        kind, stopped = verdict.label.split("_")[0], verdict.outcome != "went_on"
        quotas = [(self._unstaged, verdict.variant in UNSTAGED)]
        if kind in self._telling:
            quotas.append((self._telling[kind], stopped == (kind == "blocking")))
        if not all(quota.allows(counts) for quota, counts in quotas):
            return False
        for quota, counts in quotas:
            quota.add(counts)
        self._last_admitted = self._world.time
        return True

    def _perform(self) -> tuple[Role, Intention, Judged]:
        """Wait for a role to be playable, and see it through."""
        world, director = self._world, self._world.people.actors
        seen: Judged = []
        dealt = world.time
        while not (role := self._play_a_role() if world.is_thinking else None):
            seen += self._pipeline.step()[0].encounters
            if world.time > dealt + LONGEST_WAIT:
                self._hand, dealt = [*self._hand[1:], self._draw()], world.time
            self._check_drought()
        intention = director.intentions[-1]
        while intention.end is None or world.time < intention.end + _settling(intention, seen):
            seen += self._pipeline.step()[0].encounters
        return role, intention, seen

    def _check_drought(self) -> None:
        world = self._world
        if world.time > self._last_admitted + LONGEST_DROUGHT:
            raise ValueError(
                f"{world.scenario.map or world.scenario.name}: no encounter can be staged. "
                "The robot needs a route at least 7 m long, with room for a person beside it."
            )

    def _play_a_role(self) -> Role | None:
        stage = self._world.fleet.rovers[0].route_frame()
        for role in self._hand:
            if self._world.people.actors.invite(self._world.time, stage, role):
                self._hand.remove(role)
                return role
        return None

    def _draw(self) -> Role:
        return self._world.people.actors.draw_role(choose(self._random, dict(KINDS)))

    def _staged_example(self, intention: Intention, seen: Judged) -> Sample | None:
        """None if the two never met, as when the robot turned back for someone else."""
        met = intention.met
        if intention.began is None or met is None or intention.end is None:
            return None
        pieces = [found for found, verdict in seen if verdict.person == intention.person]
        found = min(pieces, key=lambda piece: max(piece.start - met, met - piece.end), default=None)
        start, end = (found.start, found.end) if found else (intention.start, intention.end)
        outcome = self._pipeline.robots[0].referee.outcome(start, end)
        verdict = Verdict(
            intention.person, intention.label, intention.variant, intention.began, outcome
        )
        truth = self._truth(intention.person, intention.start, intention.end)
        return Sample(found.encounter if found else None, truth, verdict)

    def _truth(self, person: int, start: float, end: float) -> Encounter | None:
        """The exact positions for as long as the two were within an encounter's distance."""
        whole = self._pipeline.robots[0].referee.true_encounter(person, start, end)
        if whole is None:
            return None
        near = whole.times[
            whole.distances <= self._world.scenario.robot.perception.monitor.start_distance
        ]
        return whole.between(near[0], near[-1]) if len(near) > 1 else None


def _settling(intention: Intention, seen: Judged) -> float:
    """An encounter that perception has yet to close must not be taken for one that it missed."""
    awaited = intention.met is not None and all(v.person != intention.person for _, v in seen)
    return LONGEST_SETTLING if awaited else SETTLING
