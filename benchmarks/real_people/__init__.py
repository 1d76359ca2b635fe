"""The classifier and the simulated people, measured against real ones."""
