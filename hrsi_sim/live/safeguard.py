"""Slows a driver's command to what the robot could still stop from."""

import cmath
import math

import numpy as np

from hrsi_sim.controllers import Briefing, Command, Situation
from hrsi_sim.controllers.obstacles import Obstacles

WALL_GAP = 0.06  # m that it keeps from mapped walls
OBSTACLE_GAP = 0.3  # m from what the laser sees, because bodies reach beyond their legs
REACTION_STEPS = 2
BRAKING = 0.8  # share of its greatest deceleration that it counts on
SHARES = (1.0, 0.75, 0.5, 0.3, 0.15, 0.05)  # of the wanted speed
SAMPLES = np.linspace(0, 1, 9)


class Safeguard:
    """It knows the map, and what the laser sees or has lately seen. It may always back away."""

    def __init__(self, briefing: Briefing) -> None:
        self._briefing = briefing
        self._obstacles = Obstacles(briefing.grid)

    def watch(self, situation: Situation) -> None:
        self._obstacles.update(situation.scan)

    def limit(self, command: Command, situation: Situation) -> Command:
        pose = situation.pose
        if not self._is_safe(situation, pose.speed, pose.turn_rate):
            return Command(0.0, command.turn_rate)
        for share in SHARES:
            if self._is_safe(situation, share * command.speed, command.turn_rate):
                return Command(share * command.speed, command.turn_rate)
        return Command(0.0, command.turn_rate)

    def _is_safe(self, situation: Situation, speed: float, turn_rate: float) -> bool:
        """Whether it could stop, both on that arc and if it went straight on."""
        briefing, (x, y, yaw, *_) = self._briefing, situation.pose
        body = briefing.body
        seconds = REACTION_STEPS * briefing.step + abs(speed) / (
            2 * BRAKING * body.max_acceleration
        )
        times = seconds * SAMPLES
        turn_rate = min(max(turn_rate, -body.max_turn_rate), body.max_turn_rate)
        turns = turn_rate * times
        arc = times * np.sinc(turns / math.tau) * np.exp(0.5j * turns)
        path = complex(x, y) + speed * cmath.rect(1.0, yaw) * np.append(times, arc)
        walls = briefing.grid.clearance_at(np.column_stack([path.real, path.imag]))
        things = np.abs(path[:, None] - self._obstacles.points @ (1, 1j)).min(1, initial=math.inf)
        return all(
            distances.min() >= min(body.radius + gap, distances[0]) - 1e-6
            for distances, gap in ((walls, WALL_GAP), (things, OBSTACLE_GAP))
        )
