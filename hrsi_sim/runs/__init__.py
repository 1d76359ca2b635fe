"""Simulating into a folder, and reading, resuming and exporting what is stored there."""
