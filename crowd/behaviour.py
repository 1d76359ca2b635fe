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
    reaction_time: float = 0.15  # s for the velocity to follow a decision
    time_gap: float = 0.6  # s kept to the person in the way
    passing_gap: float = 0.15  # m wanted between shoulders when passing
    anticipation: float = 0.8  # share of a foreseen conflict that each person resolves
    side_bias: float = 0.12  # m of offset to the wrong side that people will still cross
    free_density: float = 0.7  # people/m² ahead, up to which people walk at their own speed
    crowding: float = 0.6  # m², rate at which speed decays with the density beyond that
    shuffle_speed: float = 0.2  # m/s that density alone never slows people below
    oncoming_weight: float = 1.0  # how much someone oncoming adds to that density
    squeeze: float = 1.0
    robot_margin: float = 0.45  # m wanted between a person's body and a robot's
    field_of_view: float = 3.5  # rad within which a robot is noticed

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if not 0 <= value <= 10:
                raise ValueError(f"Behaviour.{field.name} is {value}. Give a number from 0 to 10.")
        for name in ("acceleration", "braking", "reaction_time", "time_gap"):
            if getattr(self, name) == 0:
                raise ValueError(f"Behaviour.{name} is 0. Give a positive number.")

    def _record(self) -> np.ndarray:
        """The same settings as a record that kernels can read."""
        return np.array([astuple(self)], dtype=[(field.name, "f8") for field in fields(self)])
