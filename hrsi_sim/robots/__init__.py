"""What drives the robot. It knows its map, its own pose and its scans, and nothing else."""
