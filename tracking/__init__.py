"""From laser scans to legs to people.

`LegDetector` finds the legs in one `Scan`, and `LegTracker` follows people from scan to scan.
"""

from tracking import filters
from tracking.legs import LegDetector
from tracking.maps import StaticMap
from tracking.recordings import read_scans
from tracking.scan import Scan
from tracking.tracker import LegTracker
from tracking.tracks import Track

__all__ = ["LegDetector", "LegTracker", "Scan", "StaticMap", "Track", "filters", "read_scans"]
