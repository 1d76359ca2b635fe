"""What can be viewed, as plain data. Nothing in here needs Qt."""
