"""Sensors that a robot carries besides its laser. Each also works alone, on plain arrays.

A sensor of your own is a `Sensor`: it makes a `Reading` of the `Surroundings`.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is loaded on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
