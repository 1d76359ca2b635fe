"""World, perception and referee, stepped together. Runs and data sets are both made by this."""

from typing import NamedTuple

from hrsi_sim.experiments.perception import Perception
from hrsi_sim.experiments.referee import Referee, Verdict
from hrsi_sim.experiments.rover import ControllerFactory, Rover
from hrsi_sim.experiments.world import Moment, World
from hrsi_sim.randomness import stream
from hrsi_sim.scenarios import Scenario
from hrsi_sim.scenarios.site import Site
from qtc import EncounterClassifier, FinishedEncounter
from tracking import Scan, Track

Judged = list[tuple[FinishedEncounter, Verdict]]


class Step(NamedTuple):
    """One step, as it went for one robot."""

    moment: Moment
    scan: Scan | None  # None while the robot sleeps, and between the scans of a slow laser
    tracks: list[Track]
    encounters: Judged  # those that have just ended
    others: tuple["Step", ...] = ()  # the same for the second robot and the rest


class Onboard:
    """One robot's perception and controller, and the referee of its encounters."""

    STATE = ("perception", "referee")

    def __init__(self, world: World, rover: Rover, model: EncounterClassifier | None) -> None:
        self.rover = rover
        self.perception = Perception(world.site.building, model)
        self.referee = Referee(world, rover.number)

    def step(self, moment: Moment) -> Step:
        rover, scan = self.rover, self.rover.scan
        if scan is None and not rover.awake:
            return Step(moment, None, [], self.finish())
        if scan is None:
            self.referee.observe(moment)
            return Step(moment, None, [], [])
        tracks, finished = self.perception.update(scan, rover.believed)
        if rover.controller is not None:
            situation = rover.situation(scan, tracks, self.perception.intentions())
            rover.obey(rover.controller.command(situation))
        self.referee.observe(moment)
        return Step(moment, scan, tracks, self._judge(finished))

    def finish(self) -> Judged:
        return self._judge(self.perception.monitor.finish())

    def _judge(self, finished: list[FinishedEncounter]) -> Judged:
        return [(found, self.referee.judge(found.encounter)) for found in finished]


class Pipeline:
    """`perception` and `referee` are the first robot's."""

    STATE = ("world", "perception", "referee", "others")

    def __init__(
        self,
        scenario: Scenario,
        seed: int,
        model: EncounterClassifier | None,
        controller: ControllerFactory | None = None,
    ) -> None:
        """`controller` takes the place of the one that the scenario names for the first robot."""
        site = Site.prepare(scenario, stream(seed, "site"))
        self.world = World(scenario, site, seed, controller)
        self._first, *self.others = (Onboard(self.world, each, model) for each in self.world.rovers)
        self.perception, self.referee = self._first.perception, self._first.referee

    def step(self) -> Step:
        moment, _ = self.world.step()
        step = self._first.step(moment)
        if not self.others:
            return step
        others = (each.step(moment._replace(robot=each.rover.state)) for each in self.others)
        return step._replace(others=tuple(others))

    def finish(self) -> Judged:
        """End every robot's encounters that are still going on."""
        return [found for each in (self._first, *self.others) for found in each.finish()]
