"""Spectral models of what comes and goes with the day and the week."""

from hrsi_sim.periodic.model import PeriodicModel

__all__ = ["PeriodicModel"]
