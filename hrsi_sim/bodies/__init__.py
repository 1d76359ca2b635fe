"""Discs, legs, drives and walls, and how they push each other."""
