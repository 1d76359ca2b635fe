"""Rebuilds the models of legs and tracks: `python -m tracking.training DATA`. Needs scikit-learn."""
