"""Labelled encounters, simulated in the world and seen through laser and tracker."""
