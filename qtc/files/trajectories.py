"""Trajectory files of every layout, as trajectories and encounters."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from qtc.encounter import Encounter, Trajectory
from qtc.files.agents import is_named, plain_id, suggests_human, suggests_robot
from qtc.files.clocks import read_clock
from qtc.files.columns import HUMAN, ROBOT, find_columns, is_title
from qtc.files.exports import find_export, vicon_section
from qtc.files.motion import check_meetings, checked
from qtc.files.options import ReadOptions
from qtc.files.tables import Table, parse_table, read_text
from qtc.files.tracks import find_bodies, read_tracks
from qtc.files.trajnet import is_trajnet, parse_trajnet
from qtc.storage import PathLike

Agents = dict[str, Trajectory]


def read_trajectories(path: PathLike, options: ReadOptions | None = None) -> Agents:
    """The path of every agent in a trajectory file, in metres and seconds.

    Args:
        path: a table, such as a CSV file.
        options: settle what the file leaves open, such as its columns and units.

    Returns:
        The paths by id. A wide file has the ids "human" and "robot".
    """
    return _read_agents(Path(path), options or ReadOptions())


def read_encounters(
    path: PathLike, options: ReadOptions | None = None, *, robot_path: PathLike | None = None
) -> dict[str, Encounter]:
    """Every encounter in a trajectory file, in metres and seconds.

    Args:
        path: a table, such as a CSV file.
        options: settle what the file leaves open, such as its columns and units.
        robot_path: a second file, on its own clock, with the path of the robot.

    Returns:
        The encounters, named by the file's "encounter" column and by the person's id.
    """
    encounters, failure = {}, None
    for recording, robot, people in robot_and_people(path, options or ReadOptions(), robot_path):
        for person in people:
            name = "/".join(filter(None, [recording, person if len(people) > 1 else ""]))
            try:
                _check_seen({"person": people[person], "robot": robot})
                encounters[name] = Encounter.from_trajectories(people[person], robot)
            except ValueError as error:
                failure = ValueError(f"{path}{f', encounter {name}' if name else ''}: {error}")
                if len(people) == 1:  # in a crowd, some come and go before the robot does
                    raise failure from None
    if not encounters:
        raise failure or ValueError(f"{path} has nobody but the robot.")
    check_meetings(path, list(encounters.values()))
    return encounters


def read_encounter(
    path: PathLike, options: ReadOptions | None = None, *, robot_path: PathLike | None = None
) -> Encounter:
    """The one encounter in a trajectory file, in metres and seconds.

    Args:
        path: a table, such as a CSV file.
        options: settle what the file leaves open, such as its columns and units.
        robot_path: a second file, on its own clock, with the path of the robot.

    Returns:
        The paths of the person and the robot, on one clock.
    """
    encounters = read_encounters(path, options, robot_path=robot_path)
    if len(encounters) > 1:
        raise ValueError(
            f"{path} holds {len(encounters)} encounters ({_some(encounters)}). "
            "Choose a person with --human, split the file, or use read_encounters."
        )
    return next(iter(encounters.values()))


def robot_and_people(
    path: PathLike, options: ReadOptions, robot_path: PathLike | None, lone_robot: bool = False
) -> Iterator[tuple[str, Trajectory, Agents]]:
    """Each value of the file's "encounter" column, with its robot and its people.

    With `lone_robot`, a file may hold the robot and nobody else.
    """
    robots = {} if robot_path is None else _read_agents(Path(robot_path), options, lone_robot=True)
    recordings = _read_recordings(Path(path), options, lone_robot and robot_path is None)
    never_two = all(len(agents) == 1 for agents in recordings.values())
    for recording, agents in recordings.items():
        if robot_path is None:
            # Where other parts of the file have company, one who is alone may well be a person.
            alone = lone_robot and (never_two or any(map(suggests_robot, agents)))
            named = options.robot or options.human
            robot = agents.pop(_robot_id(path, agents, options, alone and not named))
        else:
            robot = robots[_robot_id(robot_path, robots, options, alone=True)]
        people = [_existing(path, agents, options.human)] if options.human else list(agents)
        yield recording, robot, {person: agents[person] for person in people}


def _read_agents(path: Path, options: ReadOptions, lone_robot: bool = False) -> Agents:
    recordings = _read_recordings(path, options, lone_robot)
    if len(recordings) > 1:
        raise ValueError(f"{path} holds {len(recordings)} encounters. Use read_encounters.")
    return next(iter(recordings.values()))


def _read_recordings(
    path: Path, options: ReadOptions, lone_robot: bool = False
) -> dict[str, Agents]:
    table = _read_table(path, options)
    export = find_export(table, options)
    columns = find_columns(table, options, export.placed)
    bodies = export.with_units(columns) or find_bodies(table, columns, lone_robot)
    clock = read_clock(table, columns, options)
    tracks = read_tracks(table, columns, bodies, export, clock, options)
    recordings: dict[str, Agents] = defaultdict(dict)
    for track in checked(table, tracks, clock):
        recordings[track.recording][track.name] = Trajectory(
            track.times, track.xy, track.yaw, track.goal
        )
    return recordings


def _read_table(path: Path, options: ReadOptions) -> Table:
    text = read_text(path)
    if is_trajnet(text):
        return parse_trajnet(path, text)
    text, start = vicon_section(text)
    return parse_table(path, text, lambda title: is_title(title, options), start)


def _check_seen(agents: Agents) -> None:
    for role, agent in agents.items():
        if np.isnan(agent.xy).all():
            raise ValueError(f"no row has both coordinates of the {role}. Check its columns.")


def _robot_id(path: PathLike, agents: Agents, options: ReadOptions, alone: bool = False) -> str:
    if alone and len(agents) == 1:
        return next(iter(agents))
    if options.robot:
        return _existing(path, agents, options.robot)
    if len(agents) == 1:
        raise ValueError(f"{path} has only one agent. Give the robot's path with --robot-file.")
    human = _existing(path, agents, options.human) if options.human else None
    robots = [name for name in agents if is_named(name, ROBOT) and name != human]
    if not robots and len(agents) == 2:
        robots = [name for name in agents if name != human and not is_named(name, HUMAN)]
    if len(robots) != 1:
        others = [name for name in agents if name != human and not suggests_human(name)]
        robots = others if len(agents) == 2 else []
        robots = robots if len(robots) == 1 else list(filter(suggests_robot, others))
    if len(robots) != 1:
        raise ValueError(
            f"{path} does not say which of its {len(agents)} agents ({_some(agents)}) is the "
            "robot. Give --robot ID."
        )
    return robots[0]


def _existing(path: PathLike, agents: Agents, name: str) -> str:
    if (plain := plain_id(str(name))) not in agents:
        raise ValueError(f"{path} has no agent {name!r}. Choose from {_some(agents)}.")
    return plain


def _some(names: Agents | dict[str, Encounter]) -> str:
    return ", ".join(name[:40] for name in list(names)[:8]) + (", ..." if len(names) > 8 else "")
