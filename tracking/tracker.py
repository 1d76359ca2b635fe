"""From scans to people."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from tracking.association import Associator, NearestNeighbour
from tracking.filters import CompiledKalman, Filter
from tracking.legs import LegDetector
from tracking.maps import LocalMap, StaticMap
from tracking.odometry import ScanOdometry
from tracking.pairing import pair_legs
from tracking.scan import Beams, Scan
from tracking.tracks import LONGEST_UNSEEN, Track, Tracks

# Log-odds that a thing is a person. It counts for something to stand where a map is free.
PRIOR, MAP_PRIOR = 0.3, 3.2


class LegTracker:
    """Follows people through the scans of one laser, or of several with known poses."""

    def __init__(
        self,
        static_map: StaticMap | None = None,
        *,
        detector: LegDetector | None = None,
        filter: Filter | None = None,
        associator: Associator | None = None,
    ) -> None:
        if static_map and detector:
            raise ValueError("Give the map to the detector: LegDetector(static_map).")
        self._detector = detector or LegDetector(static_map)
        self._associator = associator or NearestNeighbour()
        self._filter = filter or CompiledKalman()
        self._tracks = Tracks(self._filter, MAP_PRIOR if self._detector.static_map else PRIOR)
        self._local_map = LocalMap()
        self._odometry = ScanOdometry()
        self._time = math.nan

    def update(self, scan: Scan) -> list[Track]:
        """Take in one scan and return the confirmed people, as they were at its time."""
        beams = Beams.of(scan)
        legs = self._detector.candidates(beams)
        seconds = self._advance(scan.time)
        if scan.pose is None:
            beams = self._odometry.place(seconds, beams, legs)
        self._local_map.judge(
            self._time, legs, 1.0 if scan.pose is not None else self._odometry.trust
        )
        self._local_map.remember(self._time, beams)
        people = self._absorb(pair_legs(legs, self._tracks.rows), beams)
        return people if scan.pose is not None else [one.seen_from(beams.pose) for one in people]

    def _absorb(self, people: np.ndarray, beams: Beams) -> list[Track]:
        weights = self._associator.match(self._tracks.rows, people)
        self._tracks.correct(people, weights, beams)
        self._tracks.renew(people, weights)
        return self._tracks.confirmed()

    def _advance(self, time: float) -> float:
        if not math.isfinite(time):
            raise ValueError(f"time is {time}. Give a finite time in seconds.")
        seconds, self._time = float(time) - self._time, float(time)
        if abs(seconds) <= LONGEST_UNSEEN:
            self._tracks.predict(seconds)
            return seconds
        # This is the first scan, or there was a long gap, or the clock was set back.
        self._tracks.clear()
        self._local_map, self._odometry = LocalMap(), ScanOdometry()
        return 0.0

    def snapshot(self) -> dict[str, np.ndarray]:
        """The whole state as plain arrays, from which `restore` continues exactly."""
        state = {"time": np.array(self._time)}
        for name, part in self._parts().items():
            state |= {f"{name}.{key}": value for key, value in part.snapshot().items()}
        return state

    def restore(self, snapshot: Mapping[str, np.ndarray]) -> None:
        """Continue from the snapshot of a tracker that was built with the same arguments."""
        self._time = float(snapshot["time"])
        for name, part in self._parts().items():
            own = (key for key in snapshot if key.startswith(f"{name}."))
            part.restore({key.removeprefix(f"{name}."): snapshot[key] for key in own})

    def _parts(self) -> dict[str, Any]:
        return {
            "tracks": self._tracks,
            "filter": self._filter,
            "local_map": self._local_map,
            "odometry": self._odometry,
        }
