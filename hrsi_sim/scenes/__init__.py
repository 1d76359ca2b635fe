"""Scenes of objects on a desk or in a room, written as qualitative relations.

A tree of a `RootNode` and `ObjectNode`s describes a scene, and `place_objects` draws a `Scene` that
meets the description. `SceneModel` learns from scenes where things usually are.
"""

from hrsi_sim.scenes.density import Density
from hrsi_sim.scenes.desks import office_desk
from hrsi_sim.scenes.files import read_scenes, write_scenes
from hrsi_sim.scenes.nodes import ObjectNode, RootNode
from hrsi_sim.scenes.scene import Scene, SceneObject
from hrsi_sim.scenes.statistics import SceneModel
from hrsi_sim.scenes.vocabulary import Relation, Surface

__all__ = [
    "Density",
    "ObjectNode",
    "Relation",
    "RootNode",
    "Scene",
    "SceneModel",
    "SceneObject",
    "Surface",
    "office_desk",
    "read_scenes",
    "write_scenes",
]
