"""A map in metres, on which places, waypoints and the dock are set with the mouse."""
