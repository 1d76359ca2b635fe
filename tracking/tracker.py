"""From scans to people."""

import copy
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from tracking.association import Associator, NearestNeighbour
from tracking.detections import Detections
from tracking.filters import CompiledKalman, Filter
from tracking.legs import Detector, LegDetector, find_legs
from tracking.maps import LocalMap, StaticMap
from tracking.odometry import ScanOdometry
from tracking.pairing import pair_legs
from tracking.scan import ORIGIN, Beams, Pose, Scan
from tracking.tracks import LONGEST_UNSEEN, Track, Tracks

# Log-odds that a thing is a person: among furniture, and on ground that is known to be open.
PRIOR, OPEN_GROUND_PRIOR = 0.8, 4.0


class LegTracker:
    """Follows people through the scans of one laser, or of several with known poses.

    `laser_pose` is the pose of the latest scan: its own, or else one estimated by scan matching.

    Args:
        static_map: the building, whose walls are never people.
        detector: anything with `detect(scan)`, which gives the (n, 2) positions of legs or people.
        filter: estimates each track's motion; see `tracking.filters`.
        associator: anything with `match(tracks, detections)`, as `JPDA` has.
    """

    def __init__(
        self,
        static_map: StaticMap | None = None,
        *,
        detector: Detector | None = None,
        filter: Filter | None = None,
        associator: Associator | None = None,
    ) -> None:
        own_map = getattr(detector, "static_map", None)
        if isinstance(detector, LegDetector) and static_map not in (None, own_map):
            if own_map:
                raise ValueError("The detector has another map. Give the map to one of the two.")
            detector = copy.copy(detector)
            detector.static_map = static_map
        self.laser_pose: Pose = ORIGIN
        self.detector = _checked(detector or LegDetector(static_map), "detect")
        self._map = static_map or (own_map if isinstance(own_map, StaticMap) else None)
        self._associator = _checked(associator or NearestNeighbour(), "match")
        self._filter = _checked(filter or CompiledKalman(), "predict", "correct")
        self._tracks = Tracks(self._filter)
        self._local_map = LocalMap()
        self._odometry = ScanOdometry()
        self._time = math.nan
        self._posed = True

    def update(self, scan: Scan) -> list[Track]:
        """Take in one scan and return the confirmed people, as they were at its time."""
        return self._as_the_caller_sees(self.update_in_world(scan))

    def update_in_world(self, scan: Scan) -> list[Track]:
        """As `update`, but a scan without a pose gives people in the frame of the first scan."""
        beams = Beams.of(scan)
        legs = find_legs(self.detector, scan, beams, self._map)
        seconds = self._advance(scan.time, posed=scan.pose is not None)
        if not self._posed:
            beams = self._odometry.place(seconds, beams, legs)
        self.laser_pose = beams.pose
        self._local_map.judge(self._time, legs, self._trust())
        self._local_map.remember(self._time, beams)
        return self._absorb(pair_legs(legs, self._tracks.rows), beams)

    def fuse(self, detections: Detections) -> list[Track]:
        """Take in what another sensor saw. Its silence about someone is not held against them."""
        people = detections.rows()
        blind = Beams.of(Scan(detections.time, np.empty(0), pose=(*detections.sensor, 0.0)))
        self._advance(detections.time, self._posed)
        if not self._posed:
            people, blind = detections.rows(self.laser_pose), blind._replace(pose=self.laser_pose)
        return self._as_the_caller_sees(self._absorb(people, blind))

    def snapshot(self) -> dict[str, np.ndarray]:
        """The whole state as plain arrays, from which `restore` continues exactly."""
        state = {"latest": np.array([self._time, self._posed, *self.laser_pose])}
        for name, part in self._parts().items():
            state |= {f"{name}.{key}": value for key, value in part.snapshot().items()}
        return state

    def restore(self, snapshot: Mapping[str, np.ndarray]) -> None:
        """Continue from the snapshot of a tracker that was built with the same arguments."""
        if missing := self.snapshot().keys() - snapshot.keys():
            raise ValueError(
                f"The snapshot lacks {min(missing)!r}. "
                "Build the tracker with the same arguments as the one that it came from."
            )
        self._time, posed, x, y, yaw = snapshot["latest"].tolist()
        self._posed, self.laser_pose = bool(posed), (x, y, yaw)
        for name, part in self._parts().items():
            own = (key for key in snapshot if key.startswith(f"{name}."))
            part.restore({key.removeprefix(f"{name}."): snapshot[key] for key in own})

    def _absorb(self, people: np.ndarray, beams: Beams) -> list[Track]:
        weights = self._associator.match(self._tracks.rows, people)
        mapped = self._map is not None
        self._tracks.correct(people, weights, beams, self._prior(), self._trust(), mapped)
        self._tracks.renew(people, weights)
        return self._tracks.confirmed()

    def _prior(self) -> float:
        """Ground is open where a map says so, or where scan matching finds nothing to grip."""
        if self._map:
            return OPEN_GROUND_PRIOR
        return OPEN_GROUND_PRIOR + self._trust() * (PRIOR - OPEN_GROUND_PRIOR)

    def _trust(self) -> float:
        """How well the laser's pose is known, from 0 to 1."""
        return 1.0 if self._posed else self._odometry.trust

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
        # A first scan, a long gap, a clock set back or another frame: nothing carries over.
        self._tracks.clear()
        self._local_map, self._odometry, self._posed = LocalMap(), ScanOdometry(), posed
        if not posed:
            self.laser_pose = ORIGIN
        return 0.0

    def _as_the_caller_sees(self, people: list[Track]) -> list[Track]:
        return people if self._posed else [person.seen_from(self.laser_pose) for person in people]

    def _parts(self) -> dict[str, Any]:
        return {
            "tracks": self._tracks,
            **({"filter": self._filter} if hasattr(self._filter, "snapshot") else {}),
            "local_map": self._local_map,
            "odometry": self._odometry,
        }


def _checked(part: Any, *methods: str) -> Any:
    for name in methods:
        if not callable(getattr(part, name, None)):
            raise ValueError(
                f"{type(part).__name__} has no method {name}, which the tracker needs."
            )
    return part
