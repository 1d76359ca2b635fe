"""Controllers on the same episodes of the standard cases, with confidence intervals."""

from hrsi_sim.comparison.running import Comparison, compare

__all__ = ["Comparison", "compare"]
