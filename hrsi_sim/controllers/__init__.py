"""What turns a robot's view of the world into a command, and the protocol for writing one.

A `Controller` is built from a `Briefing`, and answers each `Situation` with a `Command`.
"""

from hrsi_sim.controllers.protocol import Briefing, Command, Controller, Situation

__all__ = ["Briefing", "Command", "Controller", "Situation"]
