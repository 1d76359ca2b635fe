"""A robot's readings as SEN lines, in the order and to the decimals of a real server."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from hrsi_sim.sensors.bumper import Touch
from hrsi_sim.sensors.camera import CameraFrame
from hrsi_sim.sensors.mounting import PERSON, mounted, relative
from hrsi_sim.sensors.odometry import Reckoning
from hrsi_sim.usarsim.descriptions import ENCODERS, LASER, TICK
from hrsi_sim.usarsim.syntax import ground_truth, located, message, numbers, truncated
from hrsi_sim.world.vehicle import Vehicle
from tracking import Scan

BODY_PARTS = {"Head": 1.6, "Chest": 1.3, "Leg": 0.5}  # m above the floor


class Telemetry:
    """Gathers readings at every step, and reports the latest of each that is new."""

    def __init__(self, vehicle: Vehicle, z: float) -> None:
        self._vehicle, self._z = vehicle, z
        self._start = vehicle.state[:3]
        self._scan: Scan | None = None
        self._new: dict[str, Any] = {}
        self._reckoned = self._zero = Reckoning(0.0, (0.0, 0.0, 0.0), 0.0, 0.0)
        self._zero_ticks = dict.fromkeys(ENCODERS, 0)

    def gather(self) -> None:
        self._scan = self._vehicle.scan or self._scan
        for name, reading in self._vehicle.fresh.items():
            earlier = self._new.get(name)
            if not (isinstance(earlier, Touch) and earlier.pressed):  # no bump goes unreported
                self._new[name] = reading
            if isinstance(reading, Reckoning):
                self._reckoned = reading

    def reset_odometry(self) -> None:
        self._zero = self._reckoned

    def reset_encoder(self, name: str) -> None:
        self._zero_ticks[name] = self._ticks()[name]

    def report(self, time: float) -> list[str]:
        lines = list(self._lines(time))
        self._scan, self._new = None, {}
        return lines

    def _lines(self, time: float) -> Iterator[str]:
        sensors, new = self._vehicle.hardware.sensors, self._new
        if sensors.sonar and (echoes := new.get(sensors.sonar.name)):
            ranges = (f"Name {name} Range {metres:.4f}" for name, metres in echoes.ranges.items())
            yield message("SEN", f"Time {echoes.time:.4f}", "Type Sonar", *ranges)
        if self._scan:
            yield _scan_line(LASER, self._scan)
        yield from (_scan_line(m.name, new[m.name].scan) for m in sensors.lasers if m.name in new)
        if sensors.odometry and sensors.odometry.name in new:
            yield from self._dead_reckoning(sensors.odometry.name)
        if sensors.bumper and (touch := new.get(sensors.bumper.name)):
            yield message("SEN", "Type Touch", f"Name {sensors.bumper.name} Touch {touch.pressed}")
        yield from (_victim_line(m.name, new[m.name]) for m in sensors.cameras if m.name in new)
        yield ground_truth(time, self._vehicle.state, self._z)

    def _dead_reckoning(self, name: str) -> Iterator[str]:
        pose = self._reckoned.pose
        yield message("SEN", "Type INS", "Name INS", *located(mounted(self._start, pose), self._z))
        x, y, yaw = relative(pose, self._zero.pose)
        yield message("SEN", "Type Odometry", f"Name {name}", f"Pose {numbers([x, -y, -yaw])}")
        ticks = (
            f"Name {n} Tick {count - self._zero_ticks[n]}" for n, count in self._ticks().items()
        )
        yield message("SEN", "Type Encoder", *ticks)

    def _ticks(self) -> dict[str, int]:
        body, (_, _, driven, turned) = self._vehicle.body, self._reckoned
        return {
            name: round((driven + side * turned * body.track / 2) / body.wheel_radius / TICK)
            for name, side in zip(ENCODERS, (-1, 1), strict=True)
        }


def _scan_line(name: str, scan: Scan) -> str:
    return message(
        "SEN",
        *(f"Time {scan.time:.2f}", "Type RangeScanner", f"Name {name}"),
        f"Resolution {truncated(scan.angle_increment)}",
        f"FOV {truncated(-2 * scan.angle_min)}",
        f"Range {numbers(np.clip(scan.ranges, scan.range_min, scan.range_max).tolist())}",
    )


def _victim_line(name: str, view: CameraFrame) -> str:
    groups = []
    for _, label, distance, bearing in view.sightings:
        x, y = distance * math.cos(bearing), -distance * math.sin(bearing)
        for part, height in BODY_PARTS.items() if label == PERSON else ():
            groups += [f"PartName {part}", f"Location {numbers([x, y, -height], 2)}"]
    if groups:
        return message("SEN", "Type VictSensor", f"Name {name}", *groups)
    nobody = "Type VictSensor", f"Name {name}", "Status NoVictims"
    return message("SEN", f"Time {view.time:.4f}", *nobody)
