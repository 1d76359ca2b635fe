"""`hrsi track` and `hrsi bag`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hrsi_sim.cli.output import ForceFlag, JsonFlag, print_json, progress_bar, say
from hrsi_sim.cli.reading import PartsFile, load_parts

if TYPE_CHECKING:
    import tracking

Topics = Annotated[
    list[str] | None,
    typer.Option("--topic", help="The scan topic of a recording. Repeat it to fuse lasers."),
]
Frame = Annotated[
    str | None,
    typer.Option(help='The tf frame to track in: odometry\'s, or "map" with --map.'),
]
MapFile = Annotated[
    Path | None,
    typer.Option(
        "--map", help="A map_server YAML file; the laser's returns from its walls are ignored."
    ),
]
Margin = Annotated[
    float, typer.Option(help="Metres from a wall of the map that still count as the wall.")
]
MARGIN = 0.15  # m; a real robot is less well localised than a simulated one


def track(
    recording: Annotated[Path, typer.Argument(help="A ROS bag, an MCAP file or a CARMEN log.")],
    out: Annotated[Path, typer.Option(help="The CSV file to write.")],
    topic: Topics = None,
    frame: Frame = None,
    map_file: MapFile = None,
    margin: Margin = MARGIN,
    filter_name: Annotated[
        str | None, typer.Option("--filter", help="kalman, extended, unscented, particle or imm.")
    ] = None,
    jpda: Annotated[
        bool, typer.Option("--jpda", help="Associate by JPDA instead of nearest neighbour.")
    ] = False,
    smooth: Annotated[bool, typer.Option("--smooth", help="Smooth with hindsight.")] = False,
    save_map: Annotated[
        Path | None, typer.Option(help="Save the tracker's own map as NAME.yaml and NAME.png.")
    ] = None,
    prior: Annotated[
        Path | None, typer.Option(help="A map_server YAML file that the own map starts from.")
    ] = None,
    start: Annotated[
        tuple[float, float, float] | None,
        typer.Option(metavar="X Y YAW", help="Where the odometry's frame lies on the prior."),
    ] = None,
    correct_poses: Annotated[
        bool | None,
        typer.Option(
            "--correct-poses/--trust-poses",
            help="Whether to check poses by scan matching. They are, unless there is a --map.",
        ),
    ] = None,
    perception: PartsFile = None,
    force: ForceFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Find the people in a laser recording."""
    import tracking
    from hrsi_sim.perception.perceiver import Perceiver, Perception
    from hrsi_sim.settings.faults import checked
    from tracking.own_map import map_files
    from tracking.recordings.scans import PoseReport

    for path in out, *(map_files(save_map, force) if save_map else ()):
        if recording.resolve() in (path.resolve(), *path.resolve().parents) and path.exists():
            raise ValueError(f"{path} is the recording, or part of it. Choose another name.")
        if path is not out and path.resolve() == out.resolve():
            raise ValueError(f"{path} is asked for as both tracks and map. Choose another name.")
    if start and not prior:
        raise ValueError("--start places the recording on a prior. Add --prior, or leave it out.")
    flags: dict[str, Any] = {"filter": filter_name, "associator": jpda and "jpda"}
    parts = load_parts(perception).replaced(
        checked(Perception, {k: v for k, v in flags.items() if v})
    )
    tracker = Perceiver(parts, None, load_map(map_file, margin)).tracker
    if prior or save_map:
        tracker.own_map = _load_prior(prior, start) if prior else tracking.OwnMap()
    if correct_poses is not None:
        tracker.correct_poses = correct_poses
    frame, poses = frame or ("map" if map_file else None), PoseReport()
    with progress_bar("Tracking") as progress:
        scans = tracking.read_scans(recording, topic, frame=frame, progress=progress, report=poses)
        written = tracking.write_tracks(scans, out, tracker, smooth=smooth, force=force)
    if save_map and tracker.own_map:
        tracker.own_map.save(save_map, force=force)
    if as_json:
        files = {"out": str(out), "map": save_map and str(save_map)}
        print_json({**written._asdict(), **asdict(poses), **files})
        return
    say(f"Wrote {written.tracks} tracks from {written.scans} scans to {out}.")
    say(str(poses))
    if save_map:
        say(f"Saved the map as {save_map}.")


def bag(
    run: Annotated[Path, typer.Argument(help="A folder that `hrsi run` wrote.")],
    out: Annotated[
        Path, typer.Option(help="NAME.bag for ROS 1, NAME.mcap, or a folder's name for ROS 2.")
    ],
    force: ForceFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Export a run as a ROS bag, with scans, tf, odometry, the map and ground truth."""
    from hrsi_sim import Run, export_bag

    with progress_bar("Exporting") as progress:
        scans = export_bag(Run.open(run), out, force=force, progress=progress)
    if as_json:
        print_json({"scans": scans, "out": str(out)})
    else:
        say(f"Wrote {scans} scans to {out}.")


def _load_prior(path: Path, start: tuple[float, float, float] | None) -> "tracking.OwnMap":
    from crowd import GridMap
    from tracking import OwnMap

    grid = GridMap.load(path)
    cells = grid.free, grid.occupancy > 0, grid.resolution, grid.origin
    try:
        return OwnMap.from_grid(*cells, start=start or (0.0, 0.0, 0.0))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def load_map(path: Path | None, margin: float) -> "tracking.StaticMap | None":
    if path is None:
        return None
    from crowd import GridMap
    from tracking import StaticMap

    grid = GridMap.load(path)
    return StaticMap(grid.free, grid.resolution, grid.origin, margin)
