"""The crowd against the RiMEA tests, measured pedestrians and real buildings."""
