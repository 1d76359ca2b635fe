"""Has numba compile or load perception's kernels before anything must wait for them."""

from dataclasses import replace

import numpy as np

from hrsi_sim.perception.parts import Perception
from hrsi_sim.perception.perceiver import Perceiver
from hrsi_sim.perception.recordings import replay
from qtc import FinishedEncounter, Predictor
from tracking import Scan, StaticMap, Track
from tracking.recordings.interpolation import between

ANGLES = np.linspace(-2.0, 2.0, 541)
TIMES = np.arange(1, 41) / 10  # s
ROOM = 6.0  # m from the laser to each wall
LEG_RADIUS = 0.06  # m


def rehearse(parts: Perception, predictor: Predictor | None) -> None:
    """Someone walks past a laser that has a map, a pose alone, or neither."""
    for static_map, is_posed in (_floor(), True), (None, True), (None, False):
        perceiver = Perceiver(parts, predictor, static_map)
        for _ in replay(perceiver, ((_scan(time, is_posed), None) for time in TIMES.tolist())):
            perceiver.intentions()
    for found in rehearse_for_a_run(parts, predictor):
        found.encounter.encode()  # as a window does
    between(np.ones((1, 7)), np.ones((1, 7)), np.zeros(1))  # as tf needs


def rehearse_for_a_run(parts: Perception, predictor: Predictor | None) -> list[FinishedEncounter]:
    """Only what simulated scans need. They take no time, and so have a kernel of their own."""
    perceiver = Perceiver(parts, predictor, _floor())
    perceiver.track(replace(_scan(0.0, is_posed=True), time_increment=0.0))
    for time in TIMES.tolist():  # a user's detector may find nobody in that room
        walker = Track(0, np.array(_place(time)), np.zeros(2), np.eye(4))
        perceiver.follow(time, (0.0, 0.0, 0.0), [walker])
        perceiver.intentions()
    return perceiver.finish()


def _floor() -> StaticMap:
    return StaticMap(np.ones((120, 120), bool), ROOM / 60, (-ROOM, -ROOM, 0.0))


def _place(time: float) -> tuple[float, float]:
    return 4.5 - time, 0.8


def _scan(time: float, is_posed: bool) -> Scan:
    pose = (0.1 * time, 0.0, 0.05 * time)
    x, y, yaw = pose
    beams = np.exp(1j * (ANGLES + yaw))
    with np.errstate(divide="ignore"):
        to_ends = (ROOM - x * np.sign(beams.real)) / np.abs(beams.real)
        ranges = np.minimum(to_ends, ROOM / np.abs(beams.imag))
    for side in -1, 1:
        leg = (
            complex(*_place(time)) + side * (0.2 * np.sin(6 * time) + 0.1j) - complex(x, y)
        ) / beams
        hit = (np.abs(leg.imag) < LEG_RADIUS) & (leg.real > 0)
        near_face = leg.real[hit] - np.sqrt(LEG_RADIUS**2 - leg.imag[hit] ** 2)
        ranges[hit] = np.minimum(ranges[hit], near_face)
    step = float(ANGLES[1] - ANGLES[0])
    return Scan(time, ranges, -2.0, step, 0.05, 30.0, pose if is_posed else None, None, 2e-5)


if __name__ == "__main__":  # as the helper of a first run
    rehearse_for_a_run(Perception(), Perception().predictor.build())
