"""Trajectories of a crowd, frame by frame."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, slots=True)
class Recording:
    """One row for each person in each frame, in order of frame and then of id."""

    frame_rate: float  # 1/s
    frames: np.ndarray  # counted from time 0 on the crowd's clock
    ids: np.ndarray
    positions: np.ndarray  # (rows, 2), m

    @property
    def times(self) -> np.ndarray:
        """Seconds on the crowd's clock."""
        return self.frames / self.frame_rate

    def to_pedpy(self) -> Any:
        """The same rows as a `pedpy.TrajectoryData`."""
        try:
            import pedpy
        except ImportError:
            raise ImportError("This needs PedPy. Install it with: pip install pedpy") from None
        import pandas as pd

        x, y = self.positions.T
        table = pd.DataFrame({"id": self.ids, "frame": self.frames, "x": x, "y": y})
        table = table.sort_values(["id", "frame"], ignore_index=True)
        return pedpy.TrajectoryData(data=table, frame_rate=self.frame_rate)
