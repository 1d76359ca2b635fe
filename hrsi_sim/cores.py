"""How much of the machine this process may use."""

import os


def usable_cores() -> int:
    """As `os.process_cpu_count`, which needs Python 3.13."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
