"""What people do about a robot."""
