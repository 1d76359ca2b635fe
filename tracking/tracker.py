"""From scans to people."""

import copy
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from tracking import mapped
from tracking.association import Associator, NearestNeighbour
from tracking.detections import Detections
from tracking.evidence import Circumstances
from tracking.filters import CompiledKalman, Filter
from tracking.legs import Detector, LegDetector, find_legs
from tracking.maps import NO_MAP, LocalMap, StaticMap
from tracking.matching import outline_of
from tracking.migrations import VERSION, migrated
from tracking.odometry import ScanOdometry
from tracking.own_map import OwnMap
from tracking.pairing import pair_legs
from tracking.poses import compose, inverse, move_rows
from tracking.recognition import Recognition
from tracking.records import LEG
from tracking.reports import Report, Track
from tracking.scan import ORIGIN, Beams, Pose, Scan, unpacked
from tracking.scorers import BoostedTrees
from tracking.sweeps import LaserMotion
from tracking.tracks import LONGEST_UNSEEN, Tracks


class LegTracker:
    """Follows people through the scans of one laser, or of several with known poses.

    Args:
        static_map: the building, whose walls are never people.
        detector: anything with `detect(scan)`, which gives the (n, 2) positions of legs or people.
        filter: estimates each track's motion; see `tracking.filters`.
        associator: anything with `match(tracks, detections)`, as `JPDA` has.
        own_map: a map to go on building. Without a static map, the default is an empty one.
        correct_poses: whether to check the scans' poses by scan matching. By default they are
            checked unless there is a static map, on which the robot must be localised anyway.
        recognise: whether to know people again after minutes, by their legs and their walk. An id
            may then change in a person's first seconds in sight, or be another's who is much alike.

    Attributes:
        laser_pose: of the latest scan: its own, or else one estimated by scan matching.
        corrected_pose: the same without the slip of the odometry since the first scan.
        own_map: what the tracker has mapped, or None.
    """

    def __init__(
        self,
        static_map: StaticMap | None = None,
        *,
        detector: Detector | None = None,
        filter: Filter | None = None,
        associator: Associator | None = None,
        own_map: OwnMap | None = None,
        correct_poses: bool | None = None,
        recognise: bool = False,
    ) -> None:
        its_map = getattr(detector, "static_map", None)
        if isinstance(detector, LegDetector) and static_map not in (None, its_map):
            if its_map:
                raise ValueError("The detector has another map. Give the map to one of the two.")
            detector = copy.copy(detector)
            detector.static_map = static_map
        if not isinstance(own_map, OwnMap | None):
            raise ValueError(
                f"own_map is a {type(own_map).__name__}. Give OwnMap(), OwnMap.from_grid(...), "
                "or None."
            )
        self.laser_pose: Pose = ORIGIN
        self.corrected_pose: Pose = ORIGIN
        self.detector: Any = _checked(detector or LegDetector(static_map), "detect")
        self._map = static_map or (its_map if isinstance(its_map, StaticMap) else None)
        self._associator = _checked(associator or NearestNeighbour(), "match")
        self._filter = _checked(filter or CompiledKalman(), "predict", "correct")
        self._tracks = Tracks(self._filter)
        self._local_map = LocalMap()
        self.own_map = own_map or (None if self._map else OwnMap())
        self.correct_poses = not self._map if correct_poses is None else correct_poses
        self._odometry = ScanOdometry()
        self._motion = LaserMotion()
        self.recognise, self._recognition = recognise, Recognition()
        self._time = math.nan
        self._posed = True

    def update(self, scan: Scan) -> list[Track]:
        """Take in one scan and return the confirmed people, as they were at its time."""
        return [*self._as_the_caller_sees(self._follow(scan))]

    def update_in_world(self, scan: Scan) -> list[Track]:
        """As `update`, but a scan without a pose gives people in the frame of the first scan."""
        return [*self._report(scan)]

    def fuse(self, detections: Detections) -> list[Track]:
        """Take in what another sensor saw. Its silence about someone is not held against them."""
        people, sensor = detections.rows(), (*detections.sensor, 0.0)
        seconds = self._advance(detections.time, self._posed)
        if frame := self._callers_frame():
            people, sensor = detections.rows(frame), compose(frame, sensor)
        blind = Beams.of(Scan(detections.time, np.empty(0), pose=sensor))
        return [*self._as_the_caller_sees(self._absorb(seconds, people, blind, np.empty(0, LEG)))]

    def snapshot(self) -> dict[str, np.ndarray]:
        """The whole state as plain arrays, from which `restore` continues exactly."""
        latest = [self._time, self._posed, *self.laser_pose, *self.corrected_pose]
        state = {"version": np.array(VERSION), "latest": np.array(latest)}
        for name, part in self._parts().items():
            state |= {f"{name}.{key}": value for key, value in part.snapshot().items()}
        return state

    def restore(self, snapshot: Mapping[str, np.ndarray]) -> None:
        """Continue from the snapshot of a tracker that was built with the same arguments."""
        own_state = self.snapshot()
        snapshot = migrated(snapshot)
        if missing := own_state.keys() - snapshot.keys():
            raise ValueError(
                f"The snapshot lacks {min(missing)!r}. "
                "Build the tracker with the same arguments as the one that it came from."
            )
        self._time, posed, *poses = snapshot["latest"].tolist()
        self._posed = bool(posed)
        self.laser_pose, self.corrected_pose = tuple(poses[:3]), tuple(poses[3:])
        for name, part in self._parts().items():
            own = (key for key in snapshot if key.startswith(f"{name}."))
            part.restore({key.removeprefix(f"{name}."): snapshot[key] for key in own})

    def _report(self, scan: Scan) -> Report:
        """As `update_in_world`, without making an object of each person."""
        if self._is_plain(scan):  # and so in the caller's frame already
            return self._follow_in_one_call(scan)
        people = self._follow_in_stages(scan)
        return self._as_the_caller_sees(people) if self._posed else people

    def _follow(self, scan: Scan) -> Report:
        """The people in the tracker's own frame, which does not slip."""
        if self._is_plain(scan):
            return self._follow_in_one_call(scan)
        return self._follow_in_stages(scan)

    def _follow_in_stages(self, scan: Scan) -> Report:
        beams = self._motion.straightened(Beams.of(scan), self.corrected_pose[2])
        legs = find_legs(self.detector, scan, beams, self._map)
        seconds = self._advance(scan.time, posed=scan.pose is not None)
        beams = self._place(seconds, beams, legs)
        self._motion.note(self._time, beams.pose)
        trust = self._trust()
        self._local_map.judge(self._time, legs, trust)
        self._local_map.remember(self._time, beams)
        if self.own_map:
            self.own_map.judge(legs, trust)
        people = self._absorb(seconds, pair_legs(legs, self._tracks.rows), beams, legs)
        if self.own_map:
            self.own_map.draw(self._time, beams, self._tracks.rows)
        return people

    def _is_plain(self, scan: Scan) -> bool:
        """Whether this is a plain scan with a pose, for the built-in parts on a static map."""
        detector = self.detector
        return (
            type(detector) is LegDetector
            and type(detector._scorer) is BoostedTrees
            and type(self._filter) is CompiledKalman
            and type(self._associator) is NearestNeighbour
            and self._map is not None
            and not (self.own_map or self.correct_poses or self.recognise or scan.time_increment)
            and scan.pose is not None
        )

    def _follow_in_one_call(self, scan: Scan) -> Report:
        beams, time = unpacked(scan), float(scan.time)
        if not abs(time - self._time) <= LONGEST_UNSEEN:
            self._advance(time, posed=True)  # which starts afresh
        detector, tracks, past = self.detector, self._tracks, self._local_map
        known = detector.static_map or NO_MAP
        tracks.count, tracks.windows.count, report = mapped.update.call(
            beams,
            time,
            time - self._time,
            (known.walls, known.to_cells),
            (*detector._scorer.trees, detector._strictness),
            float(self._filter.agility),
            (self._motion.recent, self._motion.velocity),
            (past.clear, past.views, past.latest),
            tracks.count,
            tracks.arrays,
            tracks.windows.arrays,
            tracks.network[:],
        )
        self._time = time
        self.laser_pose = self.corrected_pose = beams[-1]
        return Report(report)

    def _place(self, seconds: float, beams: Beams, legs: np.ndarray) -> Beams:
        """Give beams their best pose, and move the legs that were found in them to match."""
        self.laser_pose = self.corrected_pose = beams.pose
        if self._posed and not self.correct_poses:
            return beams
        outline = outline_of(beams, legs)
        pose = self._odometry.locate(seconds, outline, beams.pose if self._posed else None)
        move_rows(legs, compose(pose, inverse(beams.pose)))
        self.laser_pose, self.corrected_pose = beams.pose if self._posed else pose, pose
        if self.own_map:
            self.own_map.align(self._time, outline, pose)
        return beams._replace(pose=pose)

    def _absorb(self, seconds: float, people: np.ndarray, beams: Beams, legs: np.ndarray) -> Report:
        weights = self._associator.match(self._tracks.rows, people)
        vx, vy, _ = self._motion.velocity.tolist()
        on_map = float(self._map is not None)
        wheels = float(self._posed) * (self._odometry.reliability if self.correct_poses else 1.0)
        circumstances = Circumstances(self._time, seconds, self._trust(), on_map, vx, vy, wheels)
        self._tracks.absorb(people, weights, beams, self._local_map, circumstances)
        found = self._tracks.confirmed()
        if not self.recognise:
            return found
        rows = self._tracks.rows[np.isin(self._tracks.rows["id"], found.ids)]
        ids = self._recognition.identify(self._time, rows, legs, beams.ranges)
        return Report.of([each._replace(id=id_) for each, id_ in zip(found, ids, strict=True)])

    def _trust(self) -> float:
        """How well the laser's pose is known, from 0 to 1."""
        return 1.0 if self._posed and not self.correct_poses else self._odometry.trust

    def _advance(self, time: float, posed: bool) -> float:
        """Predict the tracks to this time, and give the seconds since the last."""
        if not math.isfinite(time):
            raise ValueError(f"time is {time}. Give a finite time in seconds.")
        if not posed and self._map:
            raise ValueError(
                f"scan at {time} s has no pose. Give the laser's pose on the map, or use no map."
            )
        seconds, self._time = float(time) - self._time, float(time)
        if abs(seconds) <= LONGEST_UNSEEN and posed == self._posed:
            self._tracks.predict(seconds)
            return seconds
        # A first scan, a long gap, a clock set back or another frame: only the map carries over.
        if self.own_map and not math.isnan(seconds):
            self.own_map.rebase(self._callers_frame() or ORIGIN if posed and self._posed else None)
        self._tracks.clear()
        self._recognition.forget()
        self._local_map, self._odometry, self._motion = LocalMap(), ScanOdometry(), LaserMotion()
        self._posed = posed
        if not posed:
            self.laser_pose = self.corrected_pose = ORIGIN
        return 0.0

    def _callers_frame(self) -> Pose | None:
        """Where the frame of `update`'s results lies in the tracker's own; None if they are one."""
        if not self._posed:
            return self.corrected_pose
        return self._odometry.correction if self.correct_poses else None

    def _as_the_caller_sees(self, people: Report) -> Report:
        frame = self._callers_frame()
        return Report.of([person.seen_from(frame) for person in people]) if frame else people

    def _parts(self) -> dict[str, Any]:
        return {
            "tracks": self._tracks,
            **({"filter": self._filter} if hasattr(self._filter, "snapshot") else {}),
            "local_map": self._local_map,
            "odometry": self._odometry,
            "motion": self._motion,
            **({"own_map": self.own_map} if self.own_map else {}),
            **({"recognition": self._recognition} if self.recognise else {}),
        }


def _checked(part: Any, *methods: str) -> Any:
    for name in methods:
        if not callable(getattr(part, name, None)):
            raise ValueError(
                f"{type(part).__name__} has no method {name}, which the tracker needs."
            )
    return part
