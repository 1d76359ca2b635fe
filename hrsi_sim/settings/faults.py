"""Says what is wrong with a setting, in the user's words and not in pydantic's."""

import difflib
import re
import typing
from typing import Any

from pydantic import BaseModel, ValidationError

Place = tuple[str | int, ...]  # the keys and indices that lead to a value
Model = typing.TypeVar("Model", bound=BaseModel)
SUBJECT = re.compile(r"^(Input|Tuple|List|Dictionary|String|Value) should")
ASIDES = re.compile(r" after validation|, unable to (parse|interpret) .*")


def checked(model: type[Model], values: Any, subject: str = "") -> Model:
    """Build settings from plain values. An error begins with the `subject`."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise ValueError(f"{subject}{explain(main_fault(error), model)}") from None


def main_fault(error: ValidationError) -> Any:
    """A misspelt key also shows as a missing one, and is the better thing to report."""
    return min(
        error.errors(include_url=False), key=lambda fault: fault["type"] != "extra_forbidden"
    )


def explain(fault: Any, model: type[BaseModel]) -> str:
    """One of pydantic's faults as a sentence."""
    place = fault["loc"]
    name = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)[1:]
    if fault["type"] == "extra_forbidden":
        return f'unknown key "{name}". {_remedy(str(place[-1]), _model_at(model, place[:-1]))}'
    if fault["type"] == "missing":
        return f"{name} is missing. Add it."
    value = f"{fault['input']!r:.60}"
    if fault["type"] in ("model_type", "dict_type"):
        return f'{name or "the file"} is {value}. It should hold "key: value" lines.'
    if fault["type"] in ("tuple_type", "list_type"):
        return f"{name} is {value}. It should be a list, as in [a, b]."
    advice = SUBJECT.sub("it should", fault["msg"].removeprefix("Value error, "))
    advice = ASIDES.sub("", advice)
    advice += "" if advice.endswith((".", "?")) else "."
    if isinstance(fault["input"], dict) and fault["type"] == "value_error":
        return f"in {name}, {advice}" if name else advice
    return f"{name} is {value}; {advice}"


def _remedy(key: str, model: type[BaseModel]) -> str:
    sections = [
        f'"{section}"'
        for section, field in model.model_fields.items()
        if (inner := _model_within(field.annotation)) and key in inner.model_fields
    ]
    keys = [*model.model_fields, *getattr(model, "SHORTHANDS", ())]
    nearest = difflib.get_close_matches(key, keys, n=1, cutoff=0.8 if sections else 0.6)
    if nearest:
        return f'Did you mean "{nearest[0]}"?'
    if sections:
        return f"It belongs under {' or '.join(sections)}. Check its indent."
    return f"The keys here are {', '.join(keys)}."


def _model_at(model: type[BaseModel], place: Place) -> type[BaseModel]:
    for part in place:
        if part in model.model_fields:
            model = _model_within(model.model_fields[str(part)].annotation) or model
    return model


def _model_within(annotation: Any) -> type[BaseModel] | None:
    inner = typing.get_args(annotation)
    if not inner and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_within, inner)), None)
