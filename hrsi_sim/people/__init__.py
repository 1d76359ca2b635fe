"""What simulated people set out to do: their errands, and their intentions towards the robot."""
