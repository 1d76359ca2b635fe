"""What a user can say about a trajectory file that does not say it itself."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "in": 0.0254}
PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9, "days": 1 / 86_400}
ROLES: tuple[str, ...] = (
    *("time", "frame", "id", "x", "y", "yaw", "encounter"),
    *("human_x", "human_y", "robot_x", "robot_y", "robot_yaw", "robot_goal_x", "robot_goal_y"),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadOptions:
    """Each option overrules what the file says or suggests."""

    columns: Mapping[str, str] = field(default_factory=dict)  # role to title, or number from 1
    length_unit: str | None = None  # m, cm, mm, ft or in
    time_unit: str | None = None  # s, ms, us, ns or days
    frame_rate: float | None = None  # Hz, for frame numbers or a file without times
    human: str | None = None  # an id in a file of several agents
    robot: str | None = None

    def __post_init__(self) -> None:
        choices = [("column role", role, ROLES) for role in self.columns]
        choices.append(("length unit", self.length_unit or "m", tuple(METRES)))
        choices.append(("time unit", self.time_unit or "s", tuple(PER_SECOND)))
        for name, value, allowed in choices:
            if value not in allowed:
                raise ValueError(f"{value!r} is no {name}. Choose from {', '.join(allowed)}.")
        if self.frame_rate is not None and not 0 < self.frame_rate < math.inf:
            raise ValueError(f"The frame rate must be above 0, not {self.frame_rate}.")
