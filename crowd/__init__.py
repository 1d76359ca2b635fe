"""Maps, flow fields and the pedestrians that they move."""

from crowd.behaviour import Behaviour
from crowd.layers import Layer
from crowd.maps import GridMap
from crowd.navigation import NavigationField
from crowd.people import Crowd
from crowd.walkers import Walkers

__all__ = ["Behaviour", "Crowd", "GridMap", "Layer", "NavigationField", "Walkers"]
