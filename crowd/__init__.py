"""Maps, flow fields and the pedestrians that they move."""
