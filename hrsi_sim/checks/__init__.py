"""System tests: scenarios with expectations, reported as JUnit XML."""

from hrsi_sim.checks.running import Outcome, check

__all__ = ["Outcome", "check"]
