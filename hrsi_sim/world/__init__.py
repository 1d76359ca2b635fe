"""Bodies and sensors: the robot's drive, people's legs, and the laser that sees them."""
