"""Maps, flow fields and the pedestrians that they move.

A `GridMap` says where one can walk, a `NavigationField` leads to one goal on it, and a `Crowd`
moves people by summing flow-field layers. `Go`, `Wait`, `Queue`, `Choose` and `Leave` make up
itineraries.

On these classes, a leading underscore marks what the package's own modules share and users may not
rely on.
"""

from crowd.behaviour import Behaviour
from crowd.itineraries import Choose, Counter, Go, Leave, Queue, Wait
from crowd.layers import Layer
from crowd.maps import GridMap
from crowd.navigation import NavigationField
from crowd.people import Crowd
from crowd.recording import Recording
from crowd.routing import UnreachableGoalWarning
from crowd.walkers import Walkers

__all__ = [
    "Behaviour",
    "Choose",
    "Counter",
    "Crowd",
    "Go",
    "GridMap",
    "Layer",
    "Leave",
    "NavigationField",
    "Queue",
    "Recording",
    "UnreachableGoalWarning",
    "Wait",
    "Walkers",
]
