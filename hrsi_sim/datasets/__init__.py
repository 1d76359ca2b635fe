"""Labelled encounters, staged in the world and seen through laser and tracker."""
