"""The most memory that this process has held."""

import math
import sys


def peak_megabytes() -> float:
    """NaN on Windows, which has no `resource`."""
    if sys.platform == "win32":
        return math.nan
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6
