"""Everything that moves or changes in a simulation, advanced in fixed steps."""
