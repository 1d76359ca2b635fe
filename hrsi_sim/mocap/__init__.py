"""Walks from motion capture, and gaits that are learned from them."""
