"""Help with writing a scenario file."""

from pathlib import Path
from typing import Any

from hrsi_sim.scenarios.scenario import Scenario


def starter() -> str:
    return Path(__file__).with_name("starter.yaml").read_text(encoding="utf-8")


def json_schema() -> dict[str, Any]:
    """The keys and their defaults, for completion and for catching misspellings.

    Values have many short forms, such as `8h`, or one number for a span. So only the sections are
    constrained, and loading a scenario checks the rest.
    """
    schema = Scenario.model_json_schema()
    for section in (schema, *schema["$defs"].values()):
        section.pop("type", None)
        section["properties"] = {
            key: _loosened(each) for key, each in section["properties"].items()
        }
    schema["properties"]["extends"] = {
        "description": "A built-in scenario or a file to start from."
    }
    schema["$defs"]["Robot"]["properties"]["model"] = {
        "description": "A shipped robot or a robot file to take the hardware from."
    }
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _loosened(value: dict[str, Any]) -> dict[str, Any]:
    kept: dict[str, Any] = {key: value[key] for key in ("$ref", "default", "title") if key in value}
    for option in value.get("anyOf", ()):
        kept |= _loosened(option)
    for key in ("items", "additionalProperties"):
        if isinstance(value.get(key), dict):
            kept[key] = _loosened(value[key])
    return kept
