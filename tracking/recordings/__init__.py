"""ROS 1 bags, ROS 2 bags and MCAP files, read and written without ROS."""

from tracking.recordings.scans import is_recording, read_scans, read_scans_with_robot

__all__ = ["is_recording", "read_scans", "read_scans_with_robot"]
