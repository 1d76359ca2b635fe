"""Scenes in a versioned JSON file."""

import os
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationError

from hrsi_sim.scenes.scene import MOST_OBJECTS, Scene, SceneObject
from hrsi_sim.scenes.vocabulary import Relation, Surface
from hrsi_sim.settings import Settings
from qtc.storage import read_document, write_document

KIND, VERSION = "scenes", 1
MOST_SCENES = 10_000


class _StoredScene(Settings):
    surface: Surface = Surface()
    objects: Annotated[list[SceneObject], Field(max_length=MOST_OBJECTS)]
    requested: Annotated[list[Relation], Field(max_length=MOST_OBJECTS)] = Field(default=[])


def as_plain(scene: Scene) -> dict[str, Any]:
    return {
        "surface": asdict(scene.surface),
        "objects": [asdict(thing) for thing in scene.values()],
        "requested": [asdict(relation) for relation in scene.requested],
    }


def write_scenes(
    scenes: Iterable[Scene], path: str | os.PathLike[str], *, force: bool = True
) -> None:
    """Store scenes as JSON.

    Args:
        scenes: up to 10,000.
        path: the file to write.
        force: whether to replace a file that exists.
    """
    listed = list(scenes)
    _check_count(len(listed), path)
    write_document(
        Path(path), KIND, VERSION, {"scenes": [as_plain(scene) for scene in listed]}, force
    )


def read_scenes(path: str | os.PathLike[str]) -> list[Scene]:
    """Read stored scenes.

    Args:
        path: a JSON file that `write_scenes` wrote.

    Returns:
        The scenes, in their stored order.
    """
    listed = read_document(Path(path), KIND, VERSION).get("scenes")
    if not isinstance(listed, list):
        raise ValueError(f'{path} has no list of "scenes". Add one.')
    _check_count(len(listed), path)
    scenes = []
    for number, plain in enumerate(listed, 1):
        try:
            stored = _StoredScene.model_validate(plain)
            scenes.append(Scene(stored.objects, stored.surface, stored.requested))
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"]))[:80] or "the scene"
            advice = fault["msg"].removeprefix("Value error, ").rstrip(".")
            raise ValueError(f"{path}, scene {number}, {place}: {advice}.") from None
        except ValueError as error:
            raise ValueError(f"{path}, scene {number}: {error}") from None
    return scenes


def _check_count(count: int, path: str | os.PathLike[str]) -> None:
    if count > MOST_SCENES:
        raise ValueError(
            f"{path}: {count:,} scenes are over the limit of {MOST_SCENES:,} in a file."
        )
