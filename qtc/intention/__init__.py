"""From an encounter to the person's intention.

observer (smoothed measures) -> streams (qualitative symbols) -> joint (class probabilities).
"""
