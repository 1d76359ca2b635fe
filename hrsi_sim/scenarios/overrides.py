"""Lays some of a scenario's plain values over others, before any of them is checked."""

import re
from pathlib import Path
from typing import Any

from hrsi_sim.scenarios.hardware import RobotFile

ROBOT_MODEL = re.compile(r"(robot|other_robots\.\d+)\.model")
LISTED_SECTIONS = ("other_robots", "cameras", "lasers")
PARTS = ("controller", "detector", "filter", "associator", "predictor", "model")


def with_model(robot: Any, folder: Path) -> Any:
    """A robot's values, over those of the file that they name."""
    if not (isinstance(robot, dict) and "model" in robot):
        return robot
    own = {key: value for key, value in robot.items() if key != "model"}
    return merged(RobotFile.load(str(robot["model"]), folder).values(), own)


def overridden(values: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    """A robot's model comes first, so that the other settings can change it."""
    for name in sorted(settings, key=lambda name: not ROBOT_MODEL.fullmatch(name)):
        *parents, key = name.split(".")
        section: Any = values
        for parent in parents:
            if isinstance(section, list | tuple):
                if not (parent.isdecimal() and int(parent) < len(section)):
                    raise ValueError(f"{name}: there is no item {parent}. Count from 0.")
                section = section[int(parent)]
                continue
            if not isinstance(section.get(parent), dict) and parent not in LISTED_SECTIONS:
                section[parent] = {}
            section = section.setdefault(parent, {})
        if not isinstance(section, dict):
            raise ValueError(f"{name}: give the number of an item and one of its keys.")
        if ROBOT_MODEL.fullmatch(name):
            section |= RobotFile.load(str(settings[name])).values()
        else:
            section[key] = settings[name]
    return values


def merged(base: Any, own: Any) -> Any:
    """Sections merge key by key. Lists, and proportions that belong together, are replaced."""
    if not (isinstance(base, dict) and isinstance(own, dict)):
        return own
    return base | {
        key: value if _stands_alone(key, value) else merged(base.get(key), value)
        for key, value in own.items()
    }


def _stands_alone(key: str, value: Any) -> bool:
    names_a_part = key in PARTS and isinstance(value, dict) and "name" in value
    return key in ("intentions", "attitudes", "replay") or names_a_part
