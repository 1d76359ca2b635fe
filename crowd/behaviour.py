"""The settings that say how people walk."""

from dataclasses import astuple, dataclass, fields

import numpy as np


@dataclass(frozen=True, slots=True, kw_only=True)
class Behaviour:
    """How a crowd walks. One set of defaults serves every validation test."""

    mean_speed: float = 1.34  # m/s, Weidmann (1993)
    speed_spread: float = 0.26  # m/s, one standard deviation, Weidmann (1993)
    mean_radius: float = 0.2  # m
    radius_spread: float = 0.015  # m, one standard deviation
    acceleration: float = 2.0  # m/s², when speeding up
    braking: float = 4.0  # m/s², when slowing or turning
    time_gap: float = 0.59  # s kept to the person in front
    passing_gap: float = 0.15  # m wanted between shoulders when passing
    free_density: float = 1.4  # people/m² ahead, up to which people walk at their own speed
    crowding: float = 0.5  # m⁴; speed falls as exp(-crowding * (density - free_density)²)
    jam_aversion: float = 0.7  # m of detour accepted to avoid 1 m of jam at 1 person/m²
    robot_margin: float = 0.45  # m wanted between a person's body and a robot's
    field_of_view: float = 3.5  # rad within which a robot is noticed

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            least = 0.01 if field.name in ("acceleration", "braking", "time_gap") else 0
            if not least <= value <= 100:
                raise ValueError(f"Behaviour.{field.name} is {value}. Give {least} to 100.")

    def _record(self) -> np.ndarray:
        """The same settings as a record that kernels can read."""
        return np.array([astuple(self)], dtype=[(field.name, "f8") for field in fields(self)])
