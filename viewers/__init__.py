"""Windows and pictures of runs and encounters."""
