"""A grid of settings and seeds, run anywhere, as one table with confidence intervals."""

from hrsi_sim.sweeps.running import SweepResult, sweep

__all__ = ["SweepResult", "sweep"]
