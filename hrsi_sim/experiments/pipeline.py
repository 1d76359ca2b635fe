"""World, perception and referee, stepped together. Runs and data sets are both made by this."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from hrsi_sim.experiments.perception import Perception
from hrsi_sim.experiments.referee import Referee, Verdict
from hrsi_sim.randomness import stream
from hrsi_sim.scenarios import Scenario
from hrsi_sim.scenarios.site import Site
from hrsi_sim.sensors.mounting import Reading
from hrsi_sim.simulator.rover import ControllerFactory, Rover
from hrsi_sim.simulator.world import Moment, World
from hrsi_sim.world.robot import RobotState
from qtc import EncounterClassifier, FinishedEncounter
from tracking import Scan, Track

Judged = list[tuple[FinishedEncounter, Verdict]]

# Steps by which the world runs ahead of perception, where no controller waits for tracks. A stage
# that runs many times in a row keeps its code and data in the processor's caches.
LEAD = 50
FELLOW_MARGIN = 0.12  # m round another robot, within which a track is that robot; nobody fits there


@dataclass(slots=True)
class Step:
    """One step, as it went for one robot. Perception fills in the tracks and the encounters."""

    number: int  # from 1
    moment: Moment
    awake: bool
    believed: RobotState
    battery: float  # from 0 to 1
    readings: dict[str, Reading]  # that its other sensors took
    scan: Scan | None  # None while the robot sleeps, and between the scans of a slow laser
    tracks: list[Track]
    encounters: Judged  # those that have just ended
    others: tuple["Step", ...] = ()  # the same for the second robot and the rest
    fellows: Sequence[tuple[float, float, float]] = ()  # other robots' discs, as they report them


class Onboard:
    """One robot's perception and controller, and the referee of its encounters."""

    STATE = ("perception", "referee")

    def __init__(self, world: World, rover: Rover, model: EncounterClassifier | None) -> None:
        self.rover, self._vehicles = rover, world.vehicles
        self.perception = Perception(world.site.building, model)
        self.referee = Referee(world, rover.number)

    def witness(self, number: int, moment: Moment) -> Step:
        """Keep what later stages need of the world as it is now."""
        rover = self.rover
        if awake := rover.awake:
            self.referee.observe(moment)
        battery = rover.duty.level(moment.time)
        step = Step(number, moment, awake, rover.believed, battery, rover.fresh, rover.scan, [], [])
        if len(self._vehicles) > 1:
            others = (each for each in self._vehicles if each is not rover)
            step.fellows = [(*each.reported_position, each.body.radius) for each in others]
        return step

    def perceive(self, steps: list[Step]) -> None:
        """Take these steps through one stage after another."""
        perception, rover = self.perception, self.rover
        for step in steps:
            if step.scan is not None:
                step.tracks = _apart_from(step.fellows, perception.tracker.update(step.scan))
        endings = [self._endings(step) for step in steps]
        for step, finished in zip(steps, endings, strict=True):
            if finished:
                step.encounters = self.judge(finished, step.moment.time)
        if rover.controller is not None and rover.scan is not None:
            situation = rover.situation(rover.scan, steps[-1].tracks, perception.intentions())
            rover.obey(rover.controller.command(situation))

    def judge(self, finished: list[FinishedEncounter], now: float) -> Judged:
        return [(found, self.referee.judge(found.encounter, now)) for found in finished]

    def _endings(self, step: Step) -> list[FinishedEncounter]:
        if step.scan is not None:
            return self.perception.follow(step.scan.time, step.believed, step.tracks)
        return [] if step.awake else self.perception.monitor.finish()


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
        self._onboard = [Onboard(self.world, each, model) for each in self.world.rovers]
        first, *self.others = self._onboard
        self.perception, self.referee = first.perception, first.referee
        is_steered = any(each.controller is not None for each in self.world.rovers)
        self._lead = 1 if is_steered else LEAD

    def step(self) -> Step:
        return self.steps(1)[0]

    def steps(self, most: int) -> list[Step]:
        """Advance by at least one step and at most `most`. The batching changes no result."""
        world, (first, *others) = self.world, self._onboard
        steps = []
        for _ in range(min(most, self._lead)):
            moment, _ = world.step()
            steps.append(first.witness(world.steps, moment))
            if others:
                steps[-1].others = tuple(
                    each.witness(world.steps, moment._replace(robot=each.rover.state))
                    for each in others
                )
            if world.at_rest:
                break
        first.perceive(steps)
        for number, each in enumerate(others):
            each.perceive([step.others[number] for step in steps])
        return steps

    def finish(self) -> Judged:
        """End every robot's encounters that are still going on."""
        return [
            found
            for each in self._onboard
            for found in each.judge(each.perception.monitor.finish(), self.world.time)
        ]


def _apart_from(fellows: Sequence[tuple[float, float, float]], tracks: list[Track]) -> list[Track]:
    """The tracker takes other robots for people."""
    for *xy, radius in fellows:
        tracks = [each for each in tracks if math.dist(each.position, xy) > radius + FELLOW_MARGIN]
    return tracks
