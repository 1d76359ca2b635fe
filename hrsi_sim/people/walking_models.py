"""A scenario's choice of how people avoid each other and robots."""

from contextlib import suppress
from typing import Annotated, Any, ClassVar

from pydantic import SkipValidation

from crowd import FlowField, Orca, SocialForce
from hrsi_sim.settings.parts import Choice


class ModelChoice(Choice):
    KIND, METHODS = "pedestrian model", ("avoid(walkers)",)
    BUILT_IN: ClassVar = {"flow-field": FlowField, "social-force": SocialForce, "orca": Orca}

    name: Annotated[str, SkipValidation] = "flow-field"

    @classmethod
    def _built_in_settings(cls, name: str, settings: dict[str, Any]) -> dict[str, Any]:
        typed = super()._built_in_settings(name, settings)
        with suppress(ImportError):  # a stored run opens without the extra that made it
            cls.BUILT_IN[name](**typed)
        return typed
