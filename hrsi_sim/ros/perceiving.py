"""`hrsi ros perceive`: from a robot's scans to its people and their intentions."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from crowd import GridMap
from hrsi_sim.perception.recordings import Percept
from hrsi_sim.perception.stream import Stream
from hrsi_sim.ros.capture import Capture
from hrsi_sim.ros.inputs import DISCOVERY, Inputs
from hrsi_sim.ros.outputs import Outputs
from hrsi_sim.ros.port import Port, warn_of_unused_names
from hrsi_sim.ros.topics import check_name
from qtc import FinishedEncounter
from tracking import Track
from tracking.recordings.feed import Placed

LONGEST_WAIT = 0.05  # s before it looks whether it should stop
LOOK_AROUND = 0.25  # s between looks at the other nodes
SILENCE = 3.0  # s without a scan, after which it says what it sees
LOSSES = ("dropped", "late", "repeated", "malformed", "without_pose")


@dataclass(frozen=True, slots=True, kw_only=True)
class Wishes:
    """The options of the command."""

    lasers: Sequence[str] = ("scan",)
    frame: str | None = None
    grid: GridMap | None = None  # in place of the map on the topic
    takes_map: bool = True
    rep_155: bool = True
    max_lag: float = 0.5  # s, after which a scan is dropped if there is a newer one
    out: Path | None = None  # the MCAP file
    force: bool = False

    def __post_init__(self) -> None:
        for name in self.lasers:
            check_name(name)
        if not self.max_lag > 0:
            raise ValueError(f"The greatest lag is {self.max_lag}. Give seconds above zero.")


class Perceiving:
    """Call `spin` again and again, and then `close`."""

    def __init__(self, port: Port, stream: Stream, wishes: Wishes) -> None:
        self.stream = stream
        self.latest: Percept | None = None
        self._node, self._notices, self._wishes = port.node, port.node.notices, wishes
        self._port, self._outputs = port, Outputs(port, wishes.rep_155)
        self._capture = Capture(wishes.out, wishes.force) if wishes.out else None
        self._map_frame: str | None = None
        frame = (wishes.frame or "").lstrip("/") or ("map" if wishes.grid else None)
        if wishes.grid and frame:
            self._set_map(frame, wishes.grid)
        on_map = self._set_map if wishes.takes_map and not wishes.grid else None
        self._inputs = Inputs(port, wishes.lasers, frame, on_map, self._capture)
        self._taken_at = self._looked_at = self._node.now()
        self._settled_at = self._looked_at + 2 * DISCOVERY  # any further tf and odometry is found
        self._basis: tuple[Any, ...] = (None, "none", False)  # frame, source, and whether mapped
        self._scans = 0
        self._tracks = 0  # a bit for each id, so that a month of them takes next to no memory
        self._labels: Counter[str] = Counter()

    @property
    def lasers(self) -> list[str]:
        return self._inputs.lasers

    def spin(self, timeout: float = LONGEST_WAIT) -> int:
        """Wait for messages for up to `timeout` seconds, answer the scans, and say how many."""
        earliest, ready = self._taken_at, self._inputs.take(timeout)
        self._taken_at, answered = self._node.now(), self._scans
        deadline = earliest + timeout + self._wishes.max_lag
        for placed in ready:
            if placed is not ready[-1] and self._node.now() > deadline:
                self._notices.count("dropped", "Perception has fallen behind, and drops old scans.")
            else:
                self._answer(placed)
        if ready:
            self._inputs.feed.review(self._taken_at)
        if self._taken_at > self._looked_at + LOOK_AROUND:
            self._look_around()
        return self._scans - answered

    def close(self) -> None:
        """Answer the scans that still wait, end the open encounters, and finish the file."""
        try:
            for placed in self._inputs.feed.release(math.inf):
                self._answer(placed)
            self._publish(self.stream.finish())
        finally:
            if self._capture:
                self._capture.close()

    def summary(self) -> dict[str, Any]:
        frame, source, is_mapped = self._basis
        return {
            "scans": self._scans,
            "tracks": self._tracks.bit_count(),
            "encounters": self.stream.encounters,
            "by_label": dict(sorted(self._labels.items())),
            "frame": frame,
            "pose_source": source,
            "map": is_mapped,
            **{name: self._notices.counts[name] for name in (*LOSSES, "clock_restarts")},
            "lasers": self.lasers,
            "out": self._capture and self._capture.stored,
        }

    def _set_map(self, frame: str, grid: GridMap) -> None:
        self._map_frame = frame
        self.stream.set_map(frame, grid)

    def _answer(self, placed: Placed) -> None:
        percept, ended = self.stream.perceive(placed)
        if percept:
            tracks = percept.tracks
            if placed.scan.pose is None and percept.scan.pose:
                tracks = [_mirrored(t.seen_from(percept.scan.pose), placed.mirror) for t in tracks]
            stamp = placed.message.header.stamp
            self._outputs.people(stamp, placed.frame, tracks, self.stream.beliefs)
            for track in tracks:
                self._tracks |= 1 << int(track.id)
            self.latest, self._scans = percept, self._scans + 1
        else:
            self._notices.count("late", "Left out a scan that is older than the last answer.")
        self._publish(ended)
        self._describe(placed)

    def _publish(self, ended: list[FinishedEncounter]) -> None:
        for found in ended:
            self._outputs.encounter(found, self.stream.perceiver.monitor.classes)
            self._labels[found.label] += 1

    def _describe(self, placed: Placed) -> None:
        """Say what the answers rest on, whenever that changes."""
        poses, is_mapped = placed.poses, self.stream.grid is not None
        if self._map_frame and not is_mapped:
            self._notices.warn(
                f"The map is not used, as scans are not placed in its frame {self._map_frame!r}."
            )
        basis = poses.frame, poses.pose_source, is_mapped
        if basis != self._basis or self._scans == 1:
            text = f"Without tf or odometry, people are in the laser's frame {placed.frame!r}."
            if poses.frame:
                source = f"{poses.pose_source} ({', '.join(poses.pose_topics)})"
                on_map = ", on the map" * is_mapped
                text = f"Tracking in the frame {poses.frame!r}, by {source}{on_map}."
            self._notices.say(text)
        self._basis = basis

    def _look_around(self) -> None:
        earlier, now = self._looked_at, self._node.now()
        self._looked_at = now
        self._inputs.look_around()
        if earlier <= self._settled_at < now:
            warn_of_unused_names([self._port], self._wishes.lasers)
        self._node.warn_of_mismatches()
        for laser, heard_at in self._inputs.heard_at.items():
            if now > heard_at + SILENCE:
                self._node.warn_of_silence(laser, heard_at)


def _mirrored(track: Track, mirror: float) -> Track:
    """The frame of a laser that is upside down has its y to the right."""
    flip = np.array([1.0, mirror])
    return track._replace(position=track.position * flip, velocity=track.velocity * flip)
