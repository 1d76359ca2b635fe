"""Says what is wrong with a setting, in the user's words and not in pydantic's."""

import difflib
import typing
from typing import Any

from pydantic import BaseModel, ValidationError

Place = tuple[str | int, ...]  # the keys and indices that lead to a value


def main_fault(error: ValidationError) -> Any:
    """A misspelt key also shows as a missing one, and is the better thing to report."""
    return min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")


def explain(error: ValidationError, model: type[BaseModel]) -> str:
    """The main fault as a sentence."""
    fault = main_fault(error)
    place = fault["loc"]
    name = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)[1:]
    if fault["type"] == "extra_forbidden":
        keys = _keys_at(model, place[:-1])
        if nearest := difflib.get_close_matches(str(place[-1]), keys, n=1):
            return f'unknown key "{name}". Did you mean "{nearest[0]}"?'
        return f'unknown key "{name}". The keys here are {", ".join(keys)}.'
    if fault["type"] == "missing":
        return f"{name} is missing. Add it."
    value = f"{fault['input']!r:.60}"
    if fault["type"] == "model_type":
        return f'{name or "the file"} is {value}. It should hold "key: value" lines.'
    advice = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    advice += "" if advice.endswith((".", "?")) else "."
    if isinstance(fault["input"], dict) and fault["type"] == "value_error":
        return f"in {name}, {advice}" if name else advice
    return f"{name} is {value}; {advice}"


def _keys_at(model: type[BaseModel], place: Place) -> list[str]:
    for part in place:
        if part in model.model_fields:
            model = _model_within(model.model_fields[str(part)].annotation) or model
    return list(model.model_fields)


def _model_within(annotation: Any) -> type[BaseModel] | None:
    inner = typing.get_args(annotation)
    if not inner and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_within, inner)), None)
