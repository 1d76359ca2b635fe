"""The search mission: a robot has to find people who wander through a building."""

from hrsi_sim.missions.search import PeopleFound, find_people

__all__ = ["PeopleFound", "find_people"]
