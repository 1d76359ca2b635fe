"""From laser scans to legs to people.

`read_scans` streams each `Scan` of a recording, `LegDetector` finds the legs in one scan, and
`LegTracker` follows people from scan to scan, with a choice of `filters` and of association.
`scorers` judge the shape of a cluster.
`smooth_tracks`, `write_tracks` and `score_tracks` work on what it returns.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is loaded on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
