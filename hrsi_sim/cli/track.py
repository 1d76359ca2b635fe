"""`hrsi track` and `hrsi bag`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

import crowd
import hrsi_sim
import tracking
from hrsi_sim.cli.options import ForceFlag, JsonFlag
from hrsi_sim.cli.output import answer, progress_bar
from hrsi_sim.cli.reading import PartsFile, load_parts

MARGIN = 0.15  # m; a real robot is less well localised than a simulated one
MAP_HELP = "A map_server YAML file; the laser's returns from its walls are ignored."
Topics = Annotated[
    list[str] | None,
    typer.Option("--topic", help="The scan topic of a recording. Repeat it to fuse lasers."),
]
Frame = Annotated[
    str | None,
    typer.Option(help='The tf frame to track in: odometry\'s, or "map" with --map.'),
]


def _load_map(
    map_file: Annotated[Path | None, typer.Option("--map", help=MAP_HELP)] = None,
    margin: Annotated[
        float, typer.Option(help="Metres from a wall of the map that still count as the wall.")
    ] = MARGIN,
) -> "tracking.StaticMap | None":
    grid = map_file and crowd.GridMap.load(map_file)
    return tracking.StaticMap(grid.free, grid.resolution, grid.origin, margin) if grid else None


MapOptions = Annotated["tracking.StaticMap | None", _load_map]


def track(
    recording: Annotated[Path, typer.Argument(help="A ROS bag, an MCAP file or a CARMEN log.")],
    out: Annotated[Path, typer.Option(help="The CSV file to write.")],
    static_map: MapOptions,
    topic: Topics = None,
    frame: Frame = None,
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
    from hrsi_sim.perception.perceiver import Perceiver
    from tracking.recordings.scans import PoseReport

    if recording.resolve() in (out.resolve(), *out.resolve().parents) and out.exists():
        raise ValueError(f"{out} is the recording, or part of it. Choose another name.")
    flags: Any = {"filter": filter_name, "associator": jpda and "jpda"}
    parts = load_parts(perception).replaced({key: name for key, name in flags.items() if name})
    tracker = Perceiver(parts, None, static_map).tracker
    frame, poses = frame or ("map" if static_map else None), PoseReport()
    with progress_bar("Tracking") as progress:
        scans = tracking.read_scans(recording, topic, frame=frame, progress=progress, report=poses)
        written = tracking.write_tracks(scans, out, tracker, smooth=smooth, force=force)
    line = f"Wrote {written.tracks} tracks from {written.scans} scans to {out}."
    answer(as_json, {**written._asdict(), **asdict(poses), "out": out}, line, str(poses))


def bag(
    run: Annotated[Path, typer.Argument(help="A folder that `hrsi run` wrote.")],
    out: Annotated[
        Path, typer.Option(help="NAME.bag for ROS 1, NAME.mcap, or a folder's name for ROS 2.")
    ],
    force: ForceFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Export a run as a ROS bag, with scans, tf, odometry, the map and ground truth."""
    with progress_bar("Exporting") as progress:
        scans = hrsi_sim.export_bag(hrsi_sim.Run.open(run), out, force=force, progress=progress)
    answer(as_json, {"scans": scans, "out": out}, f"Wrote {scans} scans to {out}.")
