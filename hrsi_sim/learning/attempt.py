"""One episode of a policy. It runs only the stages that its observations and rewards need."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

from hrsi_sim.controllers import Briefing, Command, Situation
from hrsi_sim.learning.observations import Sensed
from hrsi_sim.metrics.catalogue import Definition
from hrsi_sim.metrics.episode import Ending
from hrsi_sim.metrics.logbook import Logbook
from hrsi_sim.metrics.measuring import measure_episodes
from hrsi_sim.metrics.proximity import ZONES, least_gap
from hrsi_sim.metrics.trips import WaysToGoals
from hrsi_sim.pipeline import Onboard, perceiver_of
from hrsi_sim.scenarios import Scenario
from hrsi_sim.scenarios.site import Terrain
from hrsi_sim.settings import Settings
from hrsi_sim.world.world import World, step_together
from qtc import Predictor
from tracking import Scan


class Rewards(Settings):
    """The weights of the terms whose sum is an environment's reward."""

    progress: float = 1.0  # for each m along the route
    time: float = -0.05  # for each s
    intimacy: float = -1.0  # for each s within 0.45 m of anyone
    arrival: float = 5.0
    contact: float = -10.0  # for driving into a person or a wall


class Outside:
    """Stands in for a controller, so that the patrol leaves the driving to the policy."""

    def __init__(self, briefing: Briefing) -> None: ...

    def command(self, situation: Situation) -> Command:
        raise NotImplementedError("The policy's commands go straight to the robot.")


@dataclass(frozen=True, slots=True, kw_only=True)
class Rules:
    """What all the episodes of an environment share, and all the worlds of a vector of them."""

    scenario: Scenario  # whose first robot is driven from `Outside`
    terrain: Terrain
    rewards: Rewards
    repeat: int  # steps for which an action holds
    tracks: bool  # whether anything looks at the tracker's results
    predictor: Predictor | None  # None unless its results are observed
    metrics: Mapping[str, Definition] | None  # the user's own; None measures nothing at all
    ways_to_goals: WaysToGoals


class Attempt:
    """A step is `drive`, and then `track` and `situation`."""

    def __init__(self, rules: Rules, seed: int) -> None:
        self.rules = rules
        self.world = world = World(rules.scenario, seed, rules.terrain)
        self.outcome = ""
        self._rover, *others = world.fleet.rovers
        self._others = [
            Onboard(world, each, seed, rules.predictor)
            for each in others
            if each.controller is not None
        ]
        self._perceiver = perceiver_of(world, 0, seed, rules.predictor) if rules.tracks else None
        self._logbook = None if rules.metrics is None else Logbook(world)
        self._gap, self._intimate_time = math.inf, 0.0
        self._sensed: list[Sensed] = []  # since the last situation
        self._command, self._to_go = Command(), 0.0  # the action, and m of the route that are left
        while not self._rover.has_scanned:  # a laser may scan less often than the world steps
            world.step()
            self._take_stock()
        self._sense()

    def track(self) -> None:
        """Find the people in the scans since the last situation."""
        if perceiver := self._perceiver:
            for each in self._sensed:
                each.tracks = perceiver.track(each.scan, each.other_robots, each.fresh, each.pose)

    def situation(self) -> Sensed:
        """As of the latest scan."""
        if not self._sensed:
            return self._latest
        self._latest: Sensed = self._sensed[-1]
        self._latest.readings = self._rover.readings
        if (perceiver := self._perceiver) and self.rules.predictor is not None:
            for each in self._sensed:
                perceiver.follow(each.scan.time, each.pose, each.tracks, each.way_ahead)
            self._latest.intentions = perceiver.intentions()
            self._latest.states = perceiver.monitor.states
        self._sensed = []
        return self._latest

    def facts(self) -> dict[str, Any]:
        """What every `info` holds."""
        return {
            "time": self.world.time,
            "outcome": self.outcome,
            "is_success": self.outcome == "arrived",
            "distance": self._gap,
            "intimate_time": self._intimate_time,
        }

    def metrics(self) -> dict[str, Any]:
        """What the last `info` holds too."""
        if not (self.outcome and self._logbook):
            return {}
        episode = self._logbook.episode(cast(Ending, self.outcome))
        found = measure_episodes([episode], self.rules.metrics or {}, self.rules.ways_to_goals)
        values = {name: found[name] for name in found if name not in found.empty}
        return {"metrics": values, "empty_metrics": found.empty}

    def _hold(self, speed: float, turn_rate: float) -> None:
        body = self._rover.body
        self._command = Command(speed * body.max_speed, turn_rate * body.max_turn_rate)
        self._rover.obey(self._command)

    def _reward(self) -> float:
        """For the step that the world has just taken, which may have settled the `outcome`."""
        rewards, scenario = self.rules.rewards, self.rules.scenario
        to_go, intimate = self._to_go, self._intimate_time
        events = self._take_stock()
        reward = rewards.time * scenario.step + rewards.intimacy * (self._intimate_time - intimate)
        if "contact" in events:
            self.outcome = "contact"
            return reward + rewards.contact
        if "waypoint" in events:
            self.outcome = "arrived"
            return reward + rewards.arrival
        if self.world.time >= scenario.duration - 1e-6:
            self.outcome = "timed out"
        return reward + rewards.progress * (to_go - self._to_go)

    def _take_stock(self) -> list[str]:
        """See to what follows a step, and give the kinds of event that befell the robot."""
        world, rover = self.world, self._rover
        for other in self._others:
            other.perceive([other.witness(world.moments()[other.rover.number])])
        if rover.body.drive == "car" and rover.has_scanned:  # it shunts by where it has got to
            rover.obey(self._command)
        self._to_go = rover.patrol.route.length - rover.patrol.progress.along
        self._gap = least_gap(world.crowd, *rover.disc)
        if self._gap < ZONES["intimate"]:
            self._intimate_time += self.rules.scenario.step
        if world.is_thinking:
            world.people.actors.forget(world.time)
        events = world.log.drain()
        if self._logbook:
            self._logbook.add(events, world.bodies)
        return [event.kind for event in events if event.robot == 0] if events else []

    def _sense(self) -> None:
        rover, patrol = self._rover, self._rover.patrol
        others = self.world.fleet.discs_of_others(rover)
        way = None if self.rules.predictor is None else patrol.way_ahead()
        known = rover.believed, patrol.route, patrol.progress.along, rover.readings, rover.fresh
        self._sensed.append(Sensed(cast(Scan, rover.scan), *known, others, way))


def drive(attempts: Sequence[Attempt], actions: Sequence[Sequence[float]]) -> list[float]:
    """Have each robot hold its action, as shares of its limits, and give the rewards."""
    for attempt, action in zip(attempts, actions, strict=True):
        attempt._hold(*action)
    rewards, going = dict.fromkeys(attempts, 0.0), attempts
    for steps_left in reversed(range(attempts[0].rules.repeat) if attempts else ()):
        step_together([each.world for each in going])
        for each in going:
            rewards[each] += each._reward()
        for each in going:
            # Without a tracker only the last scan is observed, unless the last step may have none.
            is_observed = each.rules.tracks or each.outcome or not steps_left
            if (is_observed or each._rover.laser.model.rate) and each._rover.has_scanned:
                each._sense()
        going = [each for each in going if not each.outcome]
    return [*rewards.values()]
