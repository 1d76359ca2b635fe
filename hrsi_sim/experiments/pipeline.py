"""World, perception and referee, stepped together. Runs and data sets are both made by this."""

from typing import NamedTuple

from hrsi_sim.experiments.perception import Perception
from hrsi_sim.experiments.referee import Referee, Verdict
from hrsi_sim.experiments.rover import ControllerFactory
from hrsi_sim.experiments.world import Moment, World
from hrsi_sim.randomness import stream
from hrsi_sim.scenarios import Scenario
from hrsi_sim.scenarios.site import Site
from qtc import EncounterClassifier, FinishedEncounter
from tracking import Scan, Track

Judged = list[tuple[FinishedEncounter, Verdict]]


class Step(NamedTuple):
    moment: Moment
    scan: Scan | None  # None while the robot sleeps
    tracks: list[Track]
    encounters: Judged  # those that have just ended


class Pipeline:
    STATE = ("world", "perception", "referee")

    def __init__(
        self,
        scenario: Scenario,
        seed: int,
        model: EncounterClassifier | None,
        controller: ControllerFactory | None = None,
    ) -> None:
        """`controller` takes the place of the one that the scenario names."""
        site = Site.prepare(scenario, stream(seed, "site"))
        self.world = World(scenario, site, seed, controller)
        self.perception = Perception(site.building, model)
        self.referee = Referee(self.world)

    def step(self) -> Step:
        rover = self.world.rover
        was_awake = rover.awake
        moment, scan = self.world.step()
        if scan is None:
            return Step(moment, None, [], self.finish() if was_awake else [])
        tracks, finished = self.perception.update(scan, rover.believed)
        if rover.controller is not None:
            situation = rover.situation(scan, tracks, self.perception.intentions())
            rover.obey(rover.controller.command(situation))
        self.referee.observe(moment)
        return Step(moment, scan, tracks, self._judge(finished))

    def finish(self) -> Judged:
        """End the encounters that are still going on."""
        return self._judge(self.perception.monitor.finish())

    def _judge(self, finished: list[FinishedEncounter]) -> Judged:
        return [(found, self.referee.judge(found.encounter)) for found in finished]
