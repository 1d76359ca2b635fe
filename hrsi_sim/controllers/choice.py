"""A scenario's choice of controller. Nothing of a user's is imported until `build` is called."""

import difflib
import importlib
import inspect
import re
import sys
from pathlib import Path
from typing import Any

from pydantic import (
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    create_model,
    field_validator,
    model_validator,
)

from hrsi_sim.controllers.dynamic_window import DynamicWindow, DynamicWindowSettings
from hrsi_sim.controllers.human_aware import HumanAware, HumanAwareSettings
from hrsi_sim.controllers.protocol import Briefing, Controller
from hrsi_sim.controllers.stop_and_wait import StopAndWait, StopAndWaitSettings
from hrsi_sim.faults import main_fault
from hrsi_sim.settings import Settings

PATROL = "patrol"
BUILT_IN: dict[str, tuple[Any, type[Settings]]] = {
    PATROL: (None, Settings),
    "stop-and-wait": (StopAndWait, StopAndWaitSettings),
    "dynamic-window": (DynamicWindow, DynamicWindowSettings),
    "human-aware": (HumanAware, HumanAwareSettings),
}
CLASS_NAME = re.compile(r"\w+(\.\w+)*:\w+(\.\w+)*")


class ControllerChoice(Settings):
    """A built-in controller, or a class as `module:Class`. A bare name stands for the whole."""

    name: str = PATROL
    settings: dict[str, Any] = Field(default_factory=dict)

    @property
    def is_built_in(self) -> bool:
        return self.name in BUILT_IN

    def build(self, briefing: Briefing) -> Controller | None:
        """None for the patrol, which drives itself. A user's class is imported and run here."""
        if self.is_built_in:
            kind, model = BUILT_IN[self.name]
            return kind and kind(briefing, model(**self.settings))
        kind = _import_class(self.name)
        try:
            given = _parameters(kind).model_validate(self.settings)
        except ValueError as error:
            raise ValueError(f"{self.name}: {_explain(error, kind)}") from None
        return kind(briefing, **{name: getattr(given, name) for name in self.settings})

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str | type) else value

    @field_validator("name", mode="before")
    @classmethod
    def _check_name(cls, name: Any) -> Any:
        if isinstance(name, type):
            if "<locals>" in name.__qualname__:
                raise ValueError("define the class at the top level of a module")
            return f"{name.__module__}:{name.__qualname__}"
        if isinstance(name, str) and (name in BUILT_IN or CLASS_NAME.fullmatch(name)):
            return name
        raise ValueError(f'give {", ".join(BUILT_IN)}, or a class of your own as "module:Class"')

    @field_validator("settings")
    @classmethod
    def _check_settings(cls, settings: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        if (name := info.data.get("name")) not in BUILT_IN:
            return _as_text(settings)
        model = BUILT_IN[name][1]
        for key in settings.keys() - model.model_fields.keys():
            raise ValueError(_unknown(key, list(model.model_fields)))
        return model.model_validate(settings).model_dump(exclude_unset=True)


def _as_text(value: Any) -> Any:
    """As a scenario file gives it, so that a stored scenario equals the one that was run."""
    if isinstance(value, dict):
        return {str(key): _as_text(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_text(item) for item in value]
    if not isinstance(value, str | int | float | Path | None):
        raise ValueError(f"a {type(value).__name__} cannot be stored. Give numbers, text or lists")
    return None if value is None else str(value)


def _import_class(name: str) -> Any:
    module, _, qualified = name.partition(":")
    # The `hrsi` script, unlike `python -m`, does not look in the working folder.
    sys.path.append(folder := str(Path.cwd()))
    try:
        importlib.invalidate_caches()
        found: Any = importlib.import_module(module)
    except (ImportError, SyntaxError) as error:
        raise ValueError(
            f"The controller {name} cannot be imported ({error}). "
            "Install its module, or put it in the working folder or on PYTHONPATH."
        ) from None
    finally:
        del sys.path[len(sys.path) - 1 - sys.path[::-1].index(folder)]
    for part in qualified.split("."):
        found = getattr(found, part, None)
    if not (isinstance(found, type) and callable(getattr(found, "command", None))):
        raise ValueError(
            f"{module} has no class {qualified} with a method command(situation). "
            "Check the controller's name."
        )
    return found


def _parameters(kind: type) -> Any:
    """A model of the settings that a class takes, typed by its annotations or its defaults."""
    parameters = list(inspect.signature(kind).parameters.values())
    if not parameters:
        raise ValueError("it takes no briefing. Give it __init__(self, briefing).")
    fields: dict[str, Any] = {}
    takes_any = False
    for each in parameters[1:]:
        if each.kind in (each.VAR_KEYWORD, each.VAR_POSITIONAL):
            takes_any |= each.kind == each.VAR_KEYWORD
            continue
        guess = type(each.default) if isinstance(each.default, bool | int | float) else Any
        fields[each.name] = (
            guess if each.annotation is each.empty else each.annotation,
            ... if each.default is each.empty else each.default,
        )
    config = ConfigDict(extra="allow" if takes_any else "forbid", arbitrary_types_allowed=True)
    return create_model(kind.__name__, __config__=config, __module__=kind.__module__, **fields)


def _explain(error: ValueError, kind: type) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    fault = main_fault(error)
    key = str(fault["loc"][0])
    if fault["type"] == "extra_forbidden":
        return f"{_unknown(key, list(_parameters(kind).model_fields))}."
    if fault["type"] == "missing":
        return f'the setting "{key}" is missing. Add it under robot.controller.settings.'
    return f'the setting "{key}" is {fault["input"]!r:.60}. {fault["msg"]}.'


def _unknown(key: str, known: list[str]) -> str:
    choices = difflib.get_close_matches(key, known, n=1) or known
    fix = f"Use {', '.join(choices)}" if choices else "This controller has none"
    return f'there is no setting "{key}". {fix}'
