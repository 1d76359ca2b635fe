"""A planner that foresees where people will walk, and acts on what they seem to intend."""

import cmath
import math
from typing import Annotated

import numpy as np
from pydantic import Field

from hrsi_sim.bodies.robot import RobotState
from hrsi_sim.controllers import rollout
from hrsi_sim.controllers.obstacles import SETTLING_TIME, Obstacles
from hrsi_sim.controllers.protocol import Briefing, Command, Situation
from hrsi_sim.controllers.rollout import FOLLOW, HEADING, SPEED, Comfort, Limits
from hrsi_sim.controllers.wayfinder import PlannerSettings, Wayfinder
from hrsi_sim.controllers.wishes import Courtesy, Etiquette, Neighbour, Wish
from hrsi_sim.robots.patrol import CRAWL, steer_towards

TIMES = np.cumsum([0.25] * 12 + [0.5] * 6)  # s ahead at which a manoeuvre is judged
STANDING = 0.12  # m/s
STRIDE = 0.55  # m from a walker's centre within which returns are their legs
LONGEST_GRUDGE = 20.0  # s of being held up that it remembers
COASTING = 1.0  # s for which someone who has gone out of sight is taken to walk on

# As `score_manoeuvres` reads them, with headings from the way on and speeds as shares of the top.
SEQUELS = ((1, 0, 0), (2, 0, 0), (3.5, 0, 0), (1, 1, 6), (2, 1, 6), (1.5, 0, 4), (3, 0, 6))
MANOEUVRES = np.array(
    [(FOLLOW, 1, 0, 0, 0)]
    + [(FOLLOW, pace, until, 0, 0) for pace in (0, 0.35, 0.7) for until in (1, 2.5, 6)]
    + [(0, 1, until, 0, 0) for until in (1.5, 3, 6)]
    + [
        (side * turn, 1, *sequel)
        for side in (-1, 1)
        for turn in (0.15, 0.35, 0.6, 0.9, 1.3, 1.8)
        for sequel in SEQUELS
    ]
)
FOLLOWING = MANOEUVRES[:, HEADING] == FOLLOW


class HumanAwareSettings(PlannerSettings, Etiquette):
    use_intentions: bool = True
    personal_space: Annotated[float, Field(ge=0.05, le=3)] = 0.55  # m between surfaces
    softness: Annotated[float, Field(ge=0.01, le=5)] = 0.2  # m over which its cost fades
    doubt: Annotated[float, Field(ge=0, le=2)] = 0.1  # m/s by which that grows with the time ahead
    space_weight: Annotated[float, Field(ge=0, le=100)] = 8.0  # s that a s within it costs
    foresight: Annotated[float, Field(ge=0.5, le=100)] = 4.0  # s ahead at which that has halved
    timidity: Annotated[float, Field(ge=1, le=10)] = 6.0  # s held up, by which it has halved too
    smoothing: Annotated[float, Field(ge=0.01, le=5)] = 0.3  # s over which velocities are averaged
    steadiness: Annotated[float, Field(ge=0, le=10)] = 0.3  # s for each m/s of a change of mind
    easing: Annotated[float, Field(ge=0.01, le=2)] = 0.25  # s over which a new choice takes hold
    turning_weight: Annotated[float, Field(ge=0, le=20)] = 0.7  # s for a quarter turn
    firmness: Annotated[float, Field(ge=0, le=1000)] = 2.0  # s that breaking a wish must save
    blocker_time: Annotated[float, Field(ge=0, le=60)] = 5.0  # s that a blocker is expected to stay


class HumanAware:
    """Takes the quickest manoeuvre that keeps out of people's space and meets its QTC wishes."""

    def __init__(self, briefing: Briefing, settings: HumanAwareSettings) -> None:
        self.obstacles = Obstacles(briefing.grid)
        self.wayfinder = Wayfinder(briefing, settings)
        self.courtesy = Courtesy(briefing.body, settings)
        self.walkers: dict[int, tuple[float, ...]] = {}  # x, y, vx, vy and when last seen
        self.chosen = (0.0, 0.0)  # the last heading and speed
        self.held_up = 0.0  # s, lately, with a way open
        self.wishes: list[Wish] = []
        self._step, self._settings = briefing.step, settings
        self._limits = Limits.of(briefing.body, settings.stop_gap)
        self._manoeuvres = MANOEUVRES * (1, self._limits.speed, 1, self._limits.speed, 1)

    def command(self, situation: Situation) -> Command:
        if self.wayfinder.gives_up(situation):
            return Command(gives_up=True)
        self.obstacles.update(situation.scan)
        people = self._follow_people(situation)
        motions = np.array([(each.position, each.velocity) for each in people], complex)
        motions = motions.reshape(-1, 2).view(np.float64)
        if self.wayfinder.is_due(situation):
            self._replan(situation, people, self._fixed(motions))
        self.wishes = self.courtesy.wishes(situation, people)
        heading, speed = self.chosen = self._eased(situation, *self._choose(situation, motions))
        pose, points = situation.pose, self.obstacles.points.copy()
        target = (pose.x + math.cos(heading), pose.y + math.sin(heading))
        speed, turn_rate = steer_towards(pose, target, speed)
        around = pose, self._limits, self.wayfinder.cost_map, points, motions
        return Command(min(speed, rollout.safe_speed(around, self._step)), turn_rate)

    def _follow_people(self, situation: Situation) -> list[Neighbour]:
        """The tracks with their velocities smoothed, and those who have just gone out of sight."""
        now, dt, walkers = situation.time, self._step, {}
        share = min(dt / self._settings.smoothing, 1.0)
        for track in situation.tracks:
            vx, vy = track.velocity.tolist()
            if known := self.walkers.get(track.id):
                vx, vy = known[2] + share * (vx - known[2]), known[3] + share * (vy - known[3])
            walkers[track.id] = (*track.position.tolist(), vx, vy, now)
        for lost, (x, y, vx, vy, seen) in self.walkers.items():
            taken_over = any(math.dist((x, y), other[:2]) < STRIDE for other in walkers.values())
            if lost not in walkers and now - seen < COASTING and not taken_over:
                walkers[lost] = (x + vx * dt, y + vy * dt, vx, vy, seen)
        self.walkers = walkers
        intentions = situation.intentions if self._settings.use_intentions else {}
        return [
            Neighbour(
                track,
                complex(x, y),
                complex(vx, vy) * (math.hypot(vx, vy) > STANDING),
                intentions.get(track, {}),
            )
            for track, (x, y, vx, vy, _) in walkers.items()
        ]

    def _replan(self, situation: Situation, people: list[Neighbour], fixed: np.ndarray) -> None:
        """Route round what has settled. A blocker counts as having stood there for a while."""
        settings, points, ages = self._settings, self.obstacles.points, self.obstacles.ages
        for person in people:
            if (blocking := person.intention.get("blocking", 0.0)) > settings.belief:
                theirs = np.abs(points @ (1, 1j) - person.position) < STRIDE
                ages[theirs] += blocking * settings.blocker_time
        settled = fixed & (ages >= SETTLING_TIME)
        self.wayfinder.plan(situation, points[settled], ages[settled])

    def _choose(self, situation: Situation, motions: np.ndarray) -> tuple[float, float]:
        """The heading and speed with which the best manoeuvre begins."""
        settings, pose, cost_map = self._settings, situation.pose, self.wayfinder.cost_map
        _, way_x, way_y = rollout.way_on(cost_map, pose.x, pose.y)
        way = math.atan2(way_y, way_x)
        fixed = self._fixed(motions)
        points = self.obstacles.points[fixed]
        settled = self.obstacles.points[fixed & (self.obstacles.ages >= SETTLING_TIME)]
        is_open = rollout.way_is_open(pose, self._limits, cost_map, settled)
        comfort = self._comfort(pose, way, is_open)
        if not (is_open or motions[:, 2:].any()):
            return way, 0.0  # until it clears, or has stayed long enough to be worth a detour
        if not (len(motions) or len(points)):
            return way, self._limits.speed
        manoeuvres = self._manoeuvres.copy()
        manoeuvres[~FOLLOWING, HEADING] += way
        headings = np.where(FOLLOWING, way, manoeuvres[:, HEADING])
        velocities = manoeuvres[:, SPEED] * np.exp(1j * headings)
        costs = settings.steadiness * np.abs(velocities - cmath.rect(*self.chosen[::-1]))
        costs += settings.turning_weight * (1 - np.cos(headings - pose.yaw))
        for wish in self.wishes:
            costs += settings.firmness * ~wish.allows(velocities)
        forecast = np.empty((len(TIMES), len(motions), 2))
        rollout.walk_on(motions, TIMES, cost_map, forecast)
        around = pose, self._limits, cost_map, points, forecast
        rollout.score_manoeuvres(manoeuvres, TIMES, around, comfort, costs)
        best = costs.argmin()
        return float(headings[best]), float(manoeuvres[best, SPEED])

    def _comfort(self, pose: RobotState, way: float, is_open: bool) -> Comfort:
        """It grows bolder while it hangs back from a way that is tight, but open."""
        settings = self._settings
        progress = pose.speed * math.cos(pose.yaw - way) / self._limits.speed
        if progress > 0.5 or not is_open:
            self.held_up = max(self.held_up - self._step, 0.0)
        else:
            self.held_up = min(self.held_up + self._step, LONGEST_GRUDGE)
        weight = settings.space_weight / (1 + (self.held_up / settings.timidity) ** 4)
        return Comfort(
            settings.personal_space, settings.softness, settings.doubt, weight, settings.foresight
        )

    def _eased(self, situation: Situation, heading: float, speed: float) -> tuple[float, float]:
        """Part of the way from the last choice, so that near ties do not make the robot weave."""
        last_heading, last_speed = self.chosen
        if situation.pose.speed == last_speed == 0.0:
            last_heading = heading
        share = 1 - math.exp(-self._step / self._settings.easing)
        turn = math.remainder(heading - last_heading, math.tau)
        eased = last_speed + share * (speed - last_speed)
        return last_heading + share * turn, eased if eased > CRAWL or speed else 0.0

    def _fixed(self, motions: np.ndarray) -> np.ndarray:
        """Which returns are not the legs of someone who is walking."""
        points = self.obstacles.points
        walking = motions[motions[:, 2:].any(axis=1)]
        apart = np.hypot(points[:, :1] - walking[:, 0], points[:, 1:] - walking[:, 1])
        return (apart > STRIDE).all(axis=1)
