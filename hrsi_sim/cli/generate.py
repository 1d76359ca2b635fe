"""`hrsi generate map`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import hrsi_sim
from hrsi_sim.cli.options import ForceFlag, JsonFlag, SeedOption
from hrsi_sim.cli.output import print_json, print_table, say


def generate_map(
    out: Annotated[Path, typer.Option(help="The YAML file to write. Its image goes beside it.")],
    difficulty: Annotated[
        int, typer.Option(help="From 1, small and open, to 9, large and tight.")
    ] = 5,
    seed: SeedOption = 0,
    force: ForceFlag = False,
    json: JsonFlag = False,
) -> None:
    """Draw a furnished building, and write it as a ROS map with named places."""
    building = hrsi_sim.generate_map(difficulty, seed)
    measures = building.measures
    building.save(out, force)
    if json:
        about = {"map": out, "difficulty": difficulty, "seed": seed, **asdict(measures)}
        print_json(about | {"places": building.places, "waypoints": building.waypoints})
        return
    rows = {
        "free floor": f"{measures.area:.0f} m²",
        "named places": len(building.places),
        "one round of the patrol": f"{measures.patrol_length:.0f} m",
        "narrow passages": f"{measures.narrow_share:.0%} of it",
        "turns": f"{measures.turns:.0f} right angles",
        "dead ends": measures.dead_ends,
        "clutter": f"{measures.clutter:.0%} of the floor",
    }
    print_table(["measure", f"difficulty {difficulty}, seed {seed}"], rows.items())
    say(f"\nWrote {out} and {out.with_suffix('.png')}")
