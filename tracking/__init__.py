"""From laser scans to legs to people.

`read_scans` streams each `Scan` of a recording, `LegDetector` finds the legs in one scan, and
`LegTracker` follows people from scan to scan. `score_tracks` compares tracks with the truth.
"""

from tracking import filters
from tracking.legs import LegDetector
from tracking.maps import StaticMap
from tracking.recordings import read_scans
from tracking.scan import Scan
from tracking.scorers import BoostedTrees, WidthRule
from tracking.scoring import TrackScores, score_tracks
from tracking.tracker import LegTracker
from tracking.tracks import Track

__all__ = [
    "BoostedTrees",
    "LegDetector",
    "LegTracker",
    "Scan",
    "StaticMap",
    "Track",
    "TrackScores",
    "WidthRule",
    "filters",
    "read_scans",
    "score_tracks",
]
