"""How near the robot comes to people, by the ground truth and from surface to surface."""

import math

import numpy as np

from hrsi_sim.simulator.world import Moment
from hrsi_sim.world.contacts import PARTED, PUSHING_SPEED, TOUCHING

ZONES = {"intimate": 0.45, "personal": 1.2, "social": 3.6}  # m, Hall (1966)


class Proximity:
    """Counts contacts that the robot drives into, forwards or backwards, and times the zones."""

    def __init__(self, radius: float) -> None:
        self.gap = self.least_gap = math.inf  # m to the nearest person: now, and at the least
        self.zone_times = dict.fromkeys(ZONES, 0.0)  # s with anyone within each distance
        self.contacts = 0
        self._radius = radius
        self._touched: set[int] = set()

    def update(self, moment: Moment, radii: np.ndarray, dt: float) -> None:
        robot = moment.robot
        offsets = moment.positions.view(np.complex128)[:, 0] - complex(robot.x, robot.y)
        gaps = np.abs(offsets) - radii - self._radius
        self.gap = max(float(gaps.min(initial=math.inf)), 0.0)
        self.least_gap = min(self.least_gap, self.gap)
        for zone, distance in ZONES.items():
            self.zone_times[zone] += dt * (self.gap < distance)
        if self.gap < PARTED or self._touched:
            self._touched &= set(moment.ids[gaps < PARTED].tolist())
            towards = robot.speed * np.cos(np.angle(offsets) - robot.yaw)
            hit = set(moment.ids[(gaps < TOUCHING) & (towards > PUSHING_SPEED)].tolist())
            self.contacts += len(hit - self._touched)
            self._touched |= hit
