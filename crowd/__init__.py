"""Maps, flow fields and the pedestrians that they move.

A `GridMap` says where one can walk, a `NavigationField` leads to one goal on it, and a `Crowd`
moves people by summing flow-field layers. `Go`, `Wait`, `Queue`, `Choose` and `Leave` make up
itineraries. A `PedestrianModel`, such as `SocialForce` or `Orca`, replaces their local avoidance.

On these classes, a leading underscore marks what the package's own modules share and users may not
rely on.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is loaded on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
