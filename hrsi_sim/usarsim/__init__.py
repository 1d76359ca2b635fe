"""A server for USARSim's text protocol: outside clients drive robots and avatars among people."""

from hrsi_sim.usarsim.server import Server

__all__ = ["Server"]
