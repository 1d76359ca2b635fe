"""A light 2-D world with people, a robot and a laser, and the experiments that run in it.

`Scenario` describes an experiment, `simulate` runs it, and `Run` reads what was stored.
`make_dataset` stages labelled encounters for training and testing classifiers.
`export_bag` writes a run as a ROS bag, and `recorded_encounters` finds the encounters in any bag.
`sweep` runs a grid of settings, `check` holds runs to expectations, and `report` sums one up.
`compare` measures robot controllers on the same episodes; Gymnasium finds `hrsi/Corridor-v0` here.
`generate_map` draws a random building of a chosen difficulty, and `find_people` searches one.
`object_search` compares ways of looking for an object in the `scenes` of an office.
`Discs` collide by a `ContactModel`. Outside clients and users join through `usarsim` and `live`.
`PeriodicModel` learns what comes and goes with the day and the week.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hrsi_sim.registration import register_environments

if TYPE_CHECKING:
    from hrsi_sim.buildings import generate_map
    from hrsi_sim.checks import check
    from hrsi_sim.comparison import compare
    from hrsi_sim.experiments.datasets import make_dataset
    from hrsi_sim.experiments.recordings import export_bag, recorded_encounters
    from hrsi_sim.experiments.run import Run
    from hrsi_sim.experiments.simulation import simulate
    from hrsi_sim.missions import find_people
    from hrsi_sim.missions.object_search import object_search
    from hrsi_sim.periodic import PeriodicModel
    from hrsi_sim.reports.page import report
    from hrsi_sim.scenarios import Scenario
    from hrsi_sim.sweeps import sweep
    from hrsi_sim.world.physics import ContactModel, Discs

__all__ = [
    "ContactModel",
    "Discs",
    "PeriodicModel",
    "Run",
    "Scenario",
    "check",
    "compare",
    "export_bag",
    "find_people",
    "generate_map",
    "make_dataset",
    "object_search",
    "recorded_encounters",
    "report",
    "simulate",
    "sweep",
]

# Loaded on first use, so that `hrsi --help` does not wait for numba.
_HOMES = {
    "ContactModel": "world.physics",
    "Discs": "world.physics",
    "PeriodicModel": "periodic",
    "Run": "experiments.run",
    "Scenario": "scenarios",
    "check": "checks",
    "compare": "comparison",
    "export_bag": "experiments.recordings",
    "find_people": "missions",
    "generate_map": "buildings",
    "make_dataset": "experiments.datasets",
    "object_search": "missions.object_search",
    "recorded_encounters": "experiments.recordings",
    "report": "reports.page",
    "simulate": "experiments.simulation",
    "sweep": "sweeps",
}
_SUBPACKAGES = ("controllers", "learning", "live", "mocap", "scenes", "sensors", "usarsim")

register_environments()


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
