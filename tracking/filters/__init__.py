"""Motion filters. Each keeps the `state` and `covariance` of one tracker's tracks up to date."""

from tracking.filters.base import Filter
from tracking.filters.compiled import CompiledKalman
from tracking.filters.gaussian import ExtendedKalman, Kalman, UnscentedKalman
from tracking.filters.multiple_models import InteractingMultipleModels
from tracking.filters.particles import Particles

__all__ = [
    "CompiledKalman",
    "ExtendedKalman",
    "Filter",
    "InteractingMultipleModels",
    "Kalman",
    "Particles",
    "UnscentedKalman",
]
