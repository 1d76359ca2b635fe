"""The simulated world, its scenarios and experiments, and the command line."""
