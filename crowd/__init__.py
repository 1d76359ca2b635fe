"""Maps, flow fields and the pedestrians that they move."""

from crowd.maps import GridMap
from crowd.navigation import NavigationField

__all__ = ["GridMap", "NavigationField"]
