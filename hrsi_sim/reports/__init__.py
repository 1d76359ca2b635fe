"""What a stored run amounts to. Everything here reads ten minutes of it at a time."""
