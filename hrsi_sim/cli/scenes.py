"""`hrsi generate scene` and `hrsi object-search`."""

from pathlib import Path
from typing import Annotated

import typer

import hrsi_sim
from hrsi_sim import scenes
from hrsi_sim.cli.options import ForceFlag, JsonFlag, SeedOption
from hrsi_sim.cli.output import print_json, print_table, progress_bar, say

Examples = Annotated[
    Path | None, typer.Option("--learn", metavar="FILE", help="Example scenes to learn from.")
]
PICTURES = (".png", ".svg", ".pdf")
MOST_PANELS, PANEL_COLUMNS, PANEL_WIDTH = 12, 3, 5.0  # the width is in inches


def scene(
    description: Annotated[
        Path | None, typer.Argument(help="A YAML file of relations; by default, office desks.")
    ] = None,
    seed: SeedOption = 0,
    count: Annotated[int, typer.Option(help="How many scenes, from one seed after another.")] = 1,
    days: Annotated[int | None, typer.Option(help="One description over this many days.")] = None,
    learn: Examples = None,
    where: Annotated[
        str | None, typer.Option(metavar="KIND", help="Shade where it probably is, with --learn.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A JSON file to store the scenes in.")] = None,
    picture: Annotated[Path | None, typer.Option(help="A PNG, SVG or PDF of the first 12.")] = None,
    force: ForceFlag = False,
    json: JsonFlag = False,
) -> None:
    """Draw scenes of objects from qualitative relations, or like some examples."""
    from hrsi_sim.scenes.files import MOST_SCENES, as_plain
    from qtc.storage import check_file

    if not 1 <= (wanted := count if days is None else days) <= MOST_SCENES:
        raise ValueError(f"{wanted} scenes were asked for. Ask for 1 to {MOST_SCENES:,}.")
    if days and (description is None or count != 1):
        raise ValueError("--days follows one scene. Give a description, and no --count.")
    if where and not (learn and picture):
        raise ValueError("--where shades what was learned. Give --learn and --picture too.")
    if picture and picture.suffix.lower() not in PICTURES:
        raise ValueError(f"{picture}: give a name that ends in {', '.join(PICTURES)}.")
    if out and picture and out.resolve() == picture.resolve():
        raise ValueError(f"--out and --picture both name {out}. Give each its own file.")
    written = [path for path in (out, picture) if path]
    for path in written:
        check_file(path, force)
    model = _learned(learn)
    drawn = _draw(description, model, range(seed, seed + count), days)
    if picture:
        shown = drawn[:MOST_PANELS]
        densities = [model.where(where, each) for each in shown] if model and where else []
        _save_picture(picture, shown, densities, "day" if days else "scene", where, force)
    if out:
        scenes.write_scenes(drawn, out, force=force)
    if json:
        print_json({"count": len(drawn), "scenes": [as_plain(each) for each in drawn]})
        return
    for number, each in enumerate(drawn[: 1 if out else None], 1):
        _print_scene(each, f"{'Day' if days else 'Scene'} {number} of {len(drawn)}")
    if written:
        say(f"Wrote {' and '.join(map(str, written))}")


def object_search(
    trials: Annotated[int, typer.Option(help="How many offices to search.")] = 200,
    seed: SeedOption = 0,
    tables: Annotated[int, typer.Option(help="How many tables an office has, up to 8.")] = 6,
    desks: Annotated[int, typer.Option(help="How many of the tables have a computer.")] = 1,
    misplaced: Annotated[float, typer.Option(help="The chance that the cup is on no desk.")] = 0.0,
    most_poses: Annotated[int, typer.Option(help="Views after which the robot gives up.")] = 20,
    field_of_view: Annotated[float, typer.Option(min=0.1, max=6.28, help="Radians.")] = 1.0,
    learn: Examples = None,
    json: JsonFlag = False,
) -> None:
    """Compare ways of choosing views, in the search for a cup."""
    from hrsi_sim.missions.object_search import CAMERA

    with progress_bar("Searching") as progress:
        table = hrsi_sim.object_search(
            trials,
            seed,
            tables=tables,
            desks=desks,
            misplaced=misplaced,
            most_poses=most_poses,
            camera=CAMERA.model_copy(update={"field_of_view": field_of_view}),
            model=_learned(learn),
            progress=progress,
        )
    methods = table.groupby("method", sort=False)[["found", "time", "poses"]]
    means, errors = methods.mean().to_dict("index"), methods.sem().fillna(0).to_dict("index")
    if json:
        print_json({"trials": trials, "methods": means, "standard_errors": errors})
        return
    print_table(
        ["method", "found", "time, s", "poses"],
        (
            (
                method,
                f"{mean['found']:.1%}",
                f"{mean['time']:.1f} ± {errors[method]['time']:.1f}",
                f"{mean['poses']:.2f} ± {errors[method]['poses']:.2f}",
            )
            for method, mean in means.items()
        ),
        f"Means and standard errors over {trials} offices, failed searches included",
    )


def _learned(examples: Path | None) -> "scenes.SceneModel | None":
    return scenes.SceneModel().fit(scenes.read_scenes(examples)) if examples else None


def _draw(
    path: Path | None, model: "scenes.SceneModel | None", seeds: range, days: int | None
) -> list["scenes.Scene"]:
    from hrsi_sim.scenarios.arrangements import Description

    if path is None:
        return [model.sample(seed) if model else scenes.office_desk(seed) for seed in seeds]
    description = Description.load(path)
    root = description.tree()
    try:
        if days:
            return root.over_days(days, seeds[0], **description.moves.model_dump())
        return [root.place_objects(seed) for seed in seeds]
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _print_scene(scene: "scenes.Scene", title: str) -> None:
    rows = []
    for asked in scene.requested:
        thing, found = scene[asked.name], scene.relation(asked.name, asked.landmark)
        pose = (f"{value:.2f}" for value in (thing.x, thing.y, thing.yaw))
        rows.append((thing.name, *pose, found.direction, found.distance or "", found.landmark))
    print_table(["object", "x, m", "y, m", "yaw", "direction", "distance", "from"], rows, title)
    say()


def _save_picture(
    path: Path,
    drawn: list["scenes.Scene"],
    densities: list["scenes.Density"],
    word: str,
    sought: str | None,
    force: bool,
) -> None:
    from matplotlib.figure import Figure

    from hrsi_sim.reports.charts import chart_style
    from qtc.storage import written_whole

    columns = min(len(drawn), PANEL_COLUMNS)
    rows = -(-len(drawn) // columns)
    width, depth, _ = drawn[0].surface.size
    height = PANEL_WIDTH * min(depth / width, 2) + 0.8
    with chart_style():
        figure = Figure((PANEL_WIDTH * columns, height * rows), layout="constrained")
        for number, each in enumerate(drawn):
            axes = figure.add_subplot(rows, columns, number + 1, title=f"{word} {number + 1}")
            if densities:
                densities[number].plot(axes)
            each.plot(axes)
        if densities:
            figure.supxlabel(
                f"The darker, the likelier a place for the {sought!r}", fontsize="medium"
            )
        with written_whole(path, force) as file:
            figure.savefig(file, format=path.suffix[1:].lower(), dpi=130)
