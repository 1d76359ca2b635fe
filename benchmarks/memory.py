"""The most memory that this process has held."""

import math
import re
import sys
from pathlib import Path


def peak_megabytes() -> float:
    """NaN on Windows, which has no `resource`."""
    if sys.platform == "win32":
        return math.nan
    if sys.platform == "linux":  # where `resource` counts the parent's peak too
        status = Path("/proc/self/status").read_text(encoding="utf-8")
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
