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
    perception: PartsFile = None,
    force: ForceFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Find the people in a laser recording."""
    import tracking
    from hrsi_sim.perception.perceiver import Perceiver, Perception
    from hrsi_sim.settings.faults import checked
    from tracking.recordings.scans import PoseReport

    if recording.resolve() in (out.resolve(), *out.resolve().parents) and out.exists():
        raise ValueError(f"{out} is the recording, or part of it. Choose another name.")
    flags: dict[str, Any] = {"filter": filter_name, "associator": jpda and "jpda"}
    parts = load_parts(perception).replaced(
        checked(Perception, {k: v for k, v in flags.items() if v})
    )
    tracker = Perceiver(parts, None, load_map(map_file, margin)).tracker
    frame, poses = frame or ("map" if map_file else None), PoseReport()
    with progress_bar("Tracking") as progress:
        scans = tracking.read_scans(recording, topic, frame=frame, progress=progress, report=poses)
        written = tracking.write_tracks(scans, out, tracker, smooth=smooth, force=force)
    if as_json:
        print_json({**written._asdict(), **asdict(poses), "out": str(out)})
        return
    say(f"Wrote {written.tracks} tracks from {written.scans} scans to {out}.")
    say(str(poses))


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


def load_map(path: Path | None, margin: float) -> "tracking.StaticMap | None":
    if path is None:
        return None
    from crowd import GridMap
    from tracking import StaticMap

    grid = GridMap.load(path)
    return StaticMap(grid.free, grid.resolution, grid.origin, margin)
