"""Rules that label encounters without training: the baselines to beat."""

import math
from dataclasses import dataclass

import numpy as np

from qtc.encounter import Encounter
from qtc.intention.measures import STEP, Measure
from qtc.intention.observer import Observer


@dataclass(frozen=True, slots=True)
class GeometricRule:
    """It reads the same smoothed frames as the classifier. The first match wins.

    1. Lingering just ahead of the robot, other than going its way, is blocking.
    2. Staying far off, or hardly moving, is none.
    3. The angle between the two courses tells passing, crossing and overtaking apart.
    """

    lane_half_width: float = 0.5  # m
    lane_length: float = 1.8  # m
    linger_time: float = 1.0  # s
    linger_speed: float = 0.5  # m/s
    clear_distance: float = 3.0  # m
    least_travel: float = 0.8  # m
    passing_angle: float = 140.0  # degrees
    crossing_angle: float = 45.0  # degrees

    def label(self, encounter: Encounter) -> str:
        return self.label_frames(Observer().push(encounter.rows()))

    def label_frames(self, frames: np.ndarray) -> str:
        if not len(frames):
            return "none"
        closest = frames[np.argmin(frames[:, Measure.DISTANCE])]
        going_along = np.cos(frames[:, Measure.STEADY_HEADING]) * frames[:, Measure.STEADY_SPEED]
        lingering = (
            (np.abs(frames[:, Measure.LEFT]) < self.lane_half_width)
            & (np.abs(frames[:, Measure.AHEAD] - self.lane_length / 2) < self.lane_length / 2)
            & (frames[:, Measure.SPEED] < self.linger_speed)
            & (going_along < 0.1)
        )
        if lingering.sum() * STEP >= self.linger_time:
            return "blocking"
        travel = frames[-1, Measure.TRAVEL]
        if closest[Measure.DISTANCE] > self.clear_distance or travel < self.least_travel:
            return "none"
        course = (
            closest[Measure.COURSE] if closest[Measure.TRAVEL] > 1 else frames[-1, Measure.COURSE]
        )
        angle = abs(math.degrees(course))
        side = "left" if closest[Measure.LEFT] > 0 else "right"
        if angle >= self.passing_angle:
            return f"passing_{side}"
        if angle > self.crossing_angle:
            return "crossing_left" if course < 0 else "crossing_right"
        return f"{'human' if frames[-1, Measure.PACE] > 0.5 else 'robot'}_overtaking_{side}"


@dataclass(frozen=True, slots=True)
class ConstantVelocityRule:
    """Foresees a meeting from the mean velocities over the last second."""

    window: float = 1.0  # s
    standing_speed: float = 0.25  # m/s
    lane_half_width: float = 0.5  # m

    def label(self, encounter: Encounter, time: float) -> str:
        seen = np.isfinite(encounter.distances)
        (_, human), (_, robot) = paths = [
            np.interp([time - self.window, time], encounter.times[seen], xy[seen] @ (1, 1j))
            for xy in (encounter.human_xy, encounter.robot_xy)
        ]
        walked, driven = np.diff(paths)[:, 0] / self.window
        turn = np.exp(-1j * np.angle(driven))
        place, walked = (human - robot) * turn, walked * turn
        if abs(walked) < self.standing_speed:
            return (
                "blocking" if place.real > 0 and abs(place.imag) < self.lane_half_width else "none"
            )
        if 45 <= (angle := abs(np.angle(walked, deg=True))) <= 135:
            return "crossing_left" if walked.imag < 0 else "crossing_right"
        closing = walked - abs(driven)
        miss = place - closing * (place / (closing or 1e-9)).real
        kind = (
            "passing"
            if angle > 135
            else f"{'human' if abs(walked) > abs(driven) else 'robot'}_overtaking"
        )
        return f"{kind}_{'left' if miss.imag > 0 else 'right'}"
