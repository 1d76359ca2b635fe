"""A scenario's choice of controller."""

from typing import Any, ClassVar

from hrsi_sim.controllers.dynamic_window import DynamicWindow, DynamicWindowSettings
from hrsi_sim.controllers.human_aware import HumanAware, HumanAwareSettings
from hrsi_sim.controllers.stop_and_wait import StopAndWait, StopAndWaitSettings
from hrsi_sim.settings import Settings
from hrsi_sim.settings.parts import Choice, Passed, check_keys

PATROL = "patrol"


class ControllerChoice(Choice):
    KIND, METHODS, POSITIONAL = "controller", ("command(situation)",), 1
    BUILT_IN: ClassVar = {
        PATROL: (None, Settings),
        "stop-and-wait": (StopAndWait, StopAndWaitSettings),
        "dynamic-window": (DynamicWindow, DynamicWindowSettings),
        "human-aware": (HumanAware, HumanAwareSettings),
    }

    name: str = PATROL

    def build(self, *briefing: Any, **offered: Any) -> Any:
        """None for the patrol, which drives itself."""
        if isinstance(self.name, Passed):
            return self.name.part(*briefing)
        if not self.is_built_in:
            return super().build(*briefing)
        kind, model = self.BUILT_IN[self.name]
        return kind and kind(*briefing, model(**self.settings))

    @classmethod
    def _built_in_settings(cls, name: str, settings: dict[str, Any]) -> dict[str, Any]:
        model = cls.BUILT_IN[name][1]
        check_keys(settings, list(model.model_fields))
        return model.model_validate(settings).model_dump(exclude_unset=True)
