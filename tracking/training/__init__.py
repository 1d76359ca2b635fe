"""Rebuilds the leg model: `python -m tracking.training DATA`. Needs scikit-learn."""
