"""Controllers on the same episodes."""
