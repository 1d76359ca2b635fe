"""A run as one self-contained HTML page."""

import math
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from hrsi_sim.metrics.catalogue import NAVIGATION
from hrsi_sim.reports import figures
from hrsi_sim.reports.blockages import SQUARE
from hrsi_sim.reports.charts import chart_style
from hrsi_sim.reports.markup import cards, chart, document, element, table
from hrsi_sim.reports.metrics import METRICS
from hrsi_sim.reports.sight import MATCH, SIGHT
from hrsi_sim.reports.survey import survey
from hrsi_sim.runs.run import Run
from hrsi_sim.settings.clock import DAY, HOUR, WEEK
from qtc.storage import check_file, written_whole

PAGE = "report.html"
MOST_ROWS = 200  # of a table
DRIFTING = ("accuracy", "mota", "motp")
PREDICTORS = {
    "periodic": "a periodic model of each square",
    "place_and_hour": "a table by square and hour of the day",
    "place": "each square's average",
    "average": "one average",
}
SIGNATURE = rb"Content-Security-Policy.*\n<title>Run of "

Findings = dict[str, Any]


def report(
    run: Run,
    out: str | os.PathLike[str] | None = None,
    *,
    force: bool = False,
    progress: Callable[[float], None] | None = None,
) -> Findings:
    """Write a run's report as one HTML file.

    Args:
        run: it may be unfinished.
        out: the file. By default it is report.html in the run's folder.
        force: whether to replace a file that exists.
        progress: is called with the fraction done.

    Returns:
        The figures on the page.
    """
    path = run.path / PAGE if out is None else Path(out)
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise ValueError(f"{path} is not the name of a web page. Give one such as {PAGE}.")
    check_file(path, force, SIGNATURE if out is None else None)
    if not run.simulated_seconds:
        raise ValueError(
            f"{run.path} holds no simulated time yet. Carry it on with `hrsi run --resume`."
        )
    with written_whole(path, force) as file:
        found = survey(run, progress or (lambda _: None))
        sections = (
            _overview,
            _encounters,
            _kinds,
            _curiosity,
            _driving,
            _drift,
            _anomalies,
            _blockages,
            _navigation,
        )
        with chart_style():
            pieces = [piece for section in sections for piece in section(run, found)]
        file.write(document(f"Run of {run.name}", pieces).encode(errors="replace"))
    return {"report": str(path), **found}


def _overview(run: Run, found: Findings) -> Iterator[str]:
    metrics = found["metrics"]
    planned = "" if run.finished else f" Unfinished: {_span(run.scenario.duration)} were planned."
    robots = len(found["by_robot"])
    subject = f"Together, the {robots} robots were off their docks"
    subject = subject if robots > 1 else "The robot was off its dock"
    yield element(
        "p",
        f"{_span(run.simulated_seconds)} simulated with seed {run.seed}. {subject} "
        f"for {_span(metrics['hours_awake'] * HOUR)}.{planned}",
    )
    yield cards(
        {
            "Encounters": _number(metrics["encounters"]),
            "Distance driven": _number(metrics["distance"] / 1000, ",.2f", " km"),
            "Time blocked": _span(metrics["blocked_seconds"]),
            "Contacts": _number(metrics["contacts"]),
            "Labelled correctly": _number(metrics["accuracy"], ".1%"),
            "Tracking MOTA": _number(metrics["mota"]),
        }
    )


def _encounters(run: Run, found: Findings) -> Iterator[str]:
    yield element("h2", "Encounters")
    if not found["by_label"]:
        yield element("p", "The robot met nobody.")
        return
    yield table(
        ["label", "as the robot saw it", "in truth", "precision", "recall"],
        (
            (
                label.replace("_", " "),
                *(_number(row[key]) for key in ("predicted", "true")),
                *(_number(row[key], ".0%") for key in ("precision", "recall")),
            )
            for label, row in found["by_label"].items()
        ),
    )
    yield chart(figures.by_hour(found["by_hour"]), "Encounters of each label by hour of the day")


def _kinds(run: Run, found: Findings) -> Iterator[str]:
    kinds = found["by_kind"]
    if not (run.scenario.people.kinds and (labels := next(iter(kinds.values())))):
        return
    yield element("h2", "Who it met")
    yield element("p", "Encounters by kind of person and true label. False tracks are left out.")
    yield table(
        ["kind", "encounters", *(label.replace("_", " ") for label in labels)],
        (
            (kind, *map(_number, [sum(counts.values()), *counts.values()]))
            for kind, counts in kinds.items()
        ),
    )


def _curiosity(run: Run, found: Findings) -> Iterator[str]:
    if not (found["curiosity"] and found["by_label"]):
        return
    yield element("h2", "Curiosity")
    yield element(
        "p",
        "The share of encounters in which the person came up to the robot, followed it or "
        "stopped to watch. It falls among those who get used to the robot.",
    )
    svg = figures.curiosity([each["by_kind"] for each in found["curiosity"]], found["period"])
    yield chart(svg, "The share of curious encounters over the run")


def _driving(run: Run, found: Findings) -> Iterator[str]:
    yield element("h2", "Where it met people, and how it drove")
    panels = {"Encounters": found["encounter_places"], "Times blocked": found["blocked_places"]}
    yield chart(figures.places(run.grid, panels), "Maps of encounters and of blocks")
    totals = ("encounters", "distance", "blocked_seconds")
    svg = figures.over_time(found["by_period"], found["period"], totals)
    yield chart(svg, "Encounters, distance and time blocked over the run")


def _drift(run: Run, found: Findings) -> Iterator[str]:
    yield element("h2", "Scores, and how they drift")
    yield element(
        "p",
        f"Tracks are scored within {MATCH:g} m against the people who were within {SIGHT:g} m of "
        "the laser, in its field of view and not behind a wall.",
    )
    drifting = DRIFTING + ("localisation_error",) * any(
        each.localisation for each in run.scenario.robots
    )
    svg = figures.over_time(found["by_period"], found["period"], drifting)
    yield chart(svg, "Classification and tracking scores over the run")
    weeks = found["by_week"] if len(found["by_week"]) > 1 else []
    robots = found["by_robot"] if len(found["by_robot"]) > 1 else []
    columns = [found["metrics"], *robots, *weeks]
    headings = [f"robot {number}" for number in range(len(robots))]
    yield table(
        ["", "whole run", *headings, *(f"week {number}" for number in range(1, len(weeks) + 1))],
        ((each.label, *(_number(c[name]) for c in columns)) for name, each in METRICS.items()),
    )


def _anomalies(run: Run, found: Findings) -> Iterator[str]:
    anomalies = found["anomalies"]
    yield element("h2", "Anomalies")
    if anomalies["watched"]:
        plain = anomalies["without_rhythm"]
        yield element(
            "p",
            "From the third week on, the robot compares what it sees with the earlier weeks: how "
            "many people walk about, and whether the things that come and go in its scans are "
            f"there (it found {len(anomalies['things'])}). Its alarms have a precision of "
            f"{_number(anomalies['precision'], '.0%')} and a recall of "
            f"{_number(anomalies['recall'], '.0%')}. With averages in place of rhythms, they have "
            f"{_number(plain['precision'], '.0%')} and {_number(plain['recall'], '.0%')}.",
        )
    else:
        yield element(
            "p", "The run is too short. The robot needs two weeks to learn what is usual."
        )
    verdicts = {True: "found", False: "MISSED", None: "while it was still learning"}
    yield from _listing(
        ["injected at", "for", "what", "result"],
        [
            (*_when(run, each), _describe(each), verdicts[each["found"]])
            for each in anomalies["injected"]
        ],
    )
    yield from _listing(
        ["alarm at", "for", "what", "near", "result"],
        [
            (
                *_when(run, each),
                each["finding"],
                "({:.1f}, {:.1f})".format(*each["place"]) if each["place"] else "",
                "true" if each["true"] else "FALSE",
            )
            for each in anomalies["alarms"]
        ],
    )


def _blockages(run: Run, found: Findings) -> Iterator[str]:
    if not (scores := found["blockages"]):
        return
    yield element("h2", "Where and when it will be blocked")
    yield element(
        "p",
        f"A visit is one {SQUARE:g} m square in one ten-minute stretch. From the third week on "
        f"there were {scores['visits']:,}, and the robot was blocked in {scores['blocked']:,}. "
        "Each week was predicted from the weeks before it.",
    )
    yield table(
        ["predicted by", "Brier score (lower is better)", "AUC"],
        (
            (PREDICTORS[name], _number(row["brier"], ".4f"), _number(row["auc"]))
            for name, row in scores["predictors"].items()
        ),
    )
    yield from _listing(
        ["in the week after the run", "square round", "chance of a block"],
        [
            (_clock(run, p["start"]), f"({p['x']:g}, {p['y']:g})", f"{p['probability']:.0%}")
            for p in found["blockage_forecast"]
        ],
    )


def _navigation(run: Run, found: Findings) -> Iterator[str]:
    yield element("h2", "Social navigation")
    yield element(
        "p",
        "These are measured on the true paths while the robot is off its dock. Those about a goal "
        "are means over its trips to a waypoint. A gap is between surfaces.",
    )
    reasons = found["navigation_empty"]
    yield table(
        ["metric", "whole run", "why it has no value"],
        (
            (NAVIGATION[name].label, _number(value), reasons.get(name, ""))
            for name, value in found["navigation"].items()
        ),
    )


def _listing(headings: list[str], rows: list[tuple[str, ...]]) -> Iterator[str]:
    if rows:
        yield table(headings, rows[:MOST_ROWS], words=True)
    if len(rows) > MOST_ROWS:
        yield element("p", f"`hrsi report --json` lists the other {len(rows) - MOST_ROWS:,}.")


def _describe(anomaly: Findings) -> str:
    words = {"fixture": "{} the other way", "absent": "every {} away", "visitors": "extra {}"}
    return words[anomaly["kind"]].format(anomaly["subject"])


def _when(run: Run, span: Findings) -> tuple[str, str]:
    return _clock(run, span["start"]), _span(span["end"] - span["start"])


def _clock(run: Run, time: float) -> str:
    offset = run.scenario.calendar.offset
    day, minutes = divmod(round((time + offset) / 60), 24 * 60)
    weekday, number = WEEK[day % 7][:3].title(), day - int(offset // DAY) + 1
    return f"day {number}, {weekday} {minutes // 60:02}:{minutes % 60:02}"


def _span(seconds: float) -> str:
    for least, length, unit in (4 * DAY, DAY, "days"), (2 * HOUR, HOUR, "h"), (120, 60, "min"):
        if seconds >= least:
            return f"{round(seconds / length, 1):g} {unit}"
    return f"{seconds:.0f} s"


def _number(value: float, style: str = "", unit: str = "") -> str:
    if math.isnan(value):
        return "n/a"
    usual = ",.0f" if abs(value) >= 100 or value == int(value) else ".1f" if value >= 10 else ".3f"
    return format(value, style or usual) + unit
