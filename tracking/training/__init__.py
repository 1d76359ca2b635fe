"""Rebuilds the shipped models: `python -m tracking.training DATA`. Needs scikit-learn."""
