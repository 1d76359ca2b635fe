"""From laser scans to legs to people.

`read_scans` streams each `Scan` of a recording, `LegDetector` finds the legs in one scan, and
`LegTracker` follows people from scan to scan, with a choice of `filters` and of association.
`smooth_tracks`, `write_tracks` and `score_tracks` work on what it returns.
"""

from tracking import filters
from tracking.association import JPDA, NearestNeighbour
from tracking.detections import Detections
from tracking.legs import LegDetector
from tracking.maps import StaticMap
from tracking.own_map import OwnMap
from tracking.recordings.scans import read_scans
from tracking.scan import Scan
from tracking.scorers import BoostedTrees
from tracking.scoring import TrackScores, score_tracks
from tracking.smoothing import smooth_tracks
from tracking.table import write_tracks
from tracking.tracker import LegTracker
from tracking.tracks import Track

__all__ = [
    "JPDA",
    "BoostedTrees",
    "Detections",
    "LegDetector",
    "LegTracker",
    "NearestNeighbour",
    "OwnMap",
    "Scan",
    "StaticMap",
    "Track",
    "TrackScores",
    "filters",
    "read_scans",
    "score_tracks",
    "smooth_tracks",
    "write_tracks",
]
