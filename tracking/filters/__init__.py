"""Motion filters. Each keeps the `state` and `covariance` of the tracks up to date."""

from tracking.filters.base import Filter
from tracking.filters.compiled import CompiledKalman
from tracking.filters.gaussian import Kalman

__all__ = ["CompiledKalman", "Filter", "Kalman"]
