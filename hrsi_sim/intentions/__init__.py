"""What people do about a robot, and the interface for an intention of your own.

An `Intention` is asked at every step what velocity its `Person` wants, given the `SeenRobot`. The
person adds what every body has: a reaction time, limited acceleration and sway. A `Start` says
where a newcomer with that intention appears, when a data set is made.

Points and velocities here are complex numbers, x + yj, in the map's frame.
"""

from hrsi_sim.intentions.intention import Intention, Start
from hrsi_sim.intentions.person import Person
from hrsi_sim.intentions.seen_robot import SeenRobot

__all__ = ["Intention", "Person", "SeenRobot", "Start"]
