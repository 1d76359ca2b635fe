"""When a sensor reads, and how its readings differ from the truth."""

from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, Field

Points = tuple[tuple[float, float], ...]


def _check_curve(points: Points) -> Points:
    if len(points) == 1 or (np.diff([true for true, _ in points]) <= 0).any():
        raise ValueError("give two or more [true, read] pairs, with the true values rising")
    return points


Curve = Annotated[Points, Field(max_length=1000), AfterValidator(_check_curve)]
Noise = Annotated[float, Field(ge=0, le=1)]  # one standard deviation
Rate = Annotated[float, Field(ge=0.01, le=1000)] | None  # Hz; None reads at every step


def distort(curve: Points, values: Any) -> Any:
    """What is read for true values. Beyond the curve's ends, the error stays as it is there."""
    if not curve:
        return values
    true, read = np.transpose(curve)
    return values + np.interp(values, true, read - true)


def is_due(rate: float | None, time: Any, dt: float) -> Any:
    """Whether a reading falls in the step that ends at `time`."""
    return rate is None or (time * rate + 1e-6) // 1 > ((time - dt) * rate + 1e-6) // 1
