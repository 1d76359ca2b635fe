"""A window in which the user drives the robot or walks, and sees each encounter classified."""
