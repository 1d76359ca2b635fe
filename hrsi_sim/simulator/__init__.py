"""Puts people, robots and a calendar into one running world, which ends at the laser scan."""
