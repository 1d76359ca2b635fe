"""Searches: for people who wander through a building, and for an object in an office."""

from hrsi_sim.missions.search import PeopleFound, find_people

__all__ = ["PeopleFound", "find_people"]
