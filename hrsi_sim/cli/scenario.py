"""`hrsi scenario`."""

from typing import Annotated

import typer

import hrsi_sim
from hrsi_sim.cli.output import print_json, say


def scenario(
    source: Annotated[
        str | None,
        typer.Argument(help="A YAML file or a built-in name, to check and show in full."),
    ] = None,
    schema: Annotated[bool, typer.Option("--schema", help="A JSON Schema for editors.")] = False,
) -> None:
    """Print a commented scenario to start from."""
    from hrsi_sim.scenarios.authoring import json_schema, starter

    if schema:
        print_json(json_schema())
    elif source:
        from hrsi_sim.randomness import stream
        from hrsi_sim.scenarios.site import Site

        loaded = hrsi_sim.Scenario.load(source)
        Site.prepare(loaded, stream(0, "site"))
        say(loaded.to_yaml().rstrip())
    else:
        say(starter().rstrip())
