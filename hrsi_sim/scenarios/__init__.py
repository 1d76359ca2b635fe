"""Scenario files, and the sites that they describe."""

from hrsi_sim.scenarios.scenario import Scenario

__all__ = ["Scenario"]
