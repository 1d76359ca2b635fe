"""Scenes of objects on a desk or in a room, written as qualitative relations.

A tree of a `RootNode` and `ObjectNode`s describes a scene, and `place_objects` draws a `Scene` that
meets the description. `SceneModel` learns from scenes where things usually are.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is loaded on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
