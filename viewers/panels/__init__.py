"""The widgets that each show one side of a session."""
