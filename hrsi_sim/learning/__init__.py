"""Gymnasium environments, in which a policy drives the robot to its next waypoint."""

from hrsi_sim.learning.environment import CorridorEnv, Rewards, ScenarioEnv

__all__ = ["CorridorEnv", "Rewards", "ScenarioEnv"]
