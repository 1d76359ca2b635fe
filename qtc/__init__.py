"""Trajectories, their qualitative relations (QTC), and models of the sequences."""
