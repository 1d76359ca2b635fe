"""Tells Gymnasium of our environments as soon as both are imported, in either order.

`gymnasium.make("hrsi_sim:...")` imports hrsi_sim, which does nothing if it is imported already.
Importing Gymnasium here would slow every command, so its own import is awaited instead.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

ENVIRONMENTS = {"hrsi/Corridor-v0": "CorridorEnv", "hrsi/Scenario-v0": "ScenarioEnv"}


def register_environments() -> None:
    gymnasium = sys.modules.get("gymnasium")
    if gymnasium is None:
        sys.meta_path.insert(0, _Watcher())
        return
    for name, kind in ENVIRONMENTS.items():
        if name not in gymnasium.registry:
            gymnasium.register(name, entry_point=f"hrsi_sim.learning:{kind}")


class _Watcher:
    """Leaves finding Gymnasium to the other finders, and registers once it has loaded."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != "gymnasium":
            return None
        others = (each for each in sys.meta_path if not isinstance(each, _Watcher))
        spec: Any = next(
            filter(None, (each.find_spec(name, path, target) for each in others)), None
        )
        if spec and spec.loader:
            spec.loader = _Loader(spec.loader, self)
        return spec


class _Loader:
    def __init__(self, loader: Any, watcher: _Watcher) -> None:
        self._loader, self._watcher = loader, watcher

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        sys.meta_path.remove(self._watcher)
        register_environments()
