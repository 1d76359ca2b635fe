"""The time of each row in seconds, however the file counts it."""

import re
import warnings
from dataclasses import dataclass

import numpy as np

from qtc.files.columns import Column
from qtc.files.numerals import MISSING
from qtc.files.options import PER_SECOND, ReadOptions
from qtc.files.tables import Table
from qtc.smoothing import Smoothing

FIRST_UNIX_TIME = 1e8  # s, in 1973; what is smaller counts from the start of a recording
# Narrow, or nanoseconds since a computer started would pass for microseconds since 1970.
UNIX_TIMES = (9e8, 4.2e9)  # s, from 1998 to 2103
LONGEST_PLAIN_STEP = 4.0  # s between rows; longer steps suggest another unit
DAY = 86_400.0  # s
# Spreadsheets count days from 1900. These are 1968 to 2091, with rows under 9 s apart.
SERIAL_DATES, SERIAL_STEP = (25_000, 70_000), 1e-4
SLOWEST_CAMERA = 5.0  # Hz; a rate up to this may be that of the rows, and not of the frames
# What the fastest walker must reach, in m/s. The less sure the clock is, the more is asked.
CRAWL, SLOW_ROBOT, SLOW_WALK = 0.02, 0.15, 0.25
_FRAME_RATE = re.compile(
    r'(?:frame\s*rate\W{0,5}|^\W*(?:Objects|Segments|Trajectories)\W*\n[\s"]*)(\d+(?:\.\d+|,\d+)?)',
    re.IGNORECASE | re.MULTILINE,
)
_LOCAL_DAY = re.compile(r"\d\d?[-./ ](\d\d?|[A-Za-z]{3,9})[-./ ](\d\d){1,2},? ")
_MINUTES = re.compile(r"\d+:[\d.]+")  # 1:30 has no hours, as a stopwatch writes it


@dataclass(frozen=True, slots=True)
class Clock:
    """The times of the rows, and what to suspect if they make the motion impossible."""

    times: np.ndarray  # s; NaN where the cell is empty
    advice: str = "Check the unit of its times."
    slowest: float = CRAWL  # m/s
    assumed: bool = False  # nothing states the unit of its numbers


def read_clock(table: Table, columns: dict[str, Column], options: ReadOptions) -> Clock:
    if rest := columns.get("nanoseconds"):
        seconds = table.numbers(columns["time"].index)
        return Clock(seconds + table.numbers(rest.index) / PER_SECOND["ns"])
    if column := columns.get("time"):
        if _is_text(table, column):
            return Clock(_from_text(table, column))
        return _from_numbers(table, column, options)
    # Motive gives the rate of its cameras before that of the export.
    stated = _FRAME_RATE.search(table.preamble, max(table.preamble.find("Export Frame Rate"), 0))
    rate = options.frame_rate or (float(stated[1].replace(",", ".")) if stated else None)
    if "frame" in columns:
        if not rate and not (table.header or options.columns):
            raise ValueError(
                f"{table.path} has no header, so it is read as ETH/UCY's frame, id and position. "
                "If it is, give --frame-rate. If not, name its columns with --column ROLE=NUMBER."
            )
        if not rate:
            raise ValueError(
                f"{table.path} counts frames in {table.title(columns['frame'].index)} but does "
                "not say how many make a second. Give --frame-rate."
            )
        return _from_frames(table, _numbers(table, columns["frame"]), rate, options)
    if "id" in columns and "x" in columns:
        raise ValueError(f"{table.path} has no time column. Name it with --column time=TITLE.")
    if not rate and "agent_1" not in columns:
        raise ValueError(
            f"{table.path} has no time column. Name it with --column time=TITLE, "
            "or give --frame-rate if the rows are evenly spaced."
        )
    rows = np.arange(len(table.rows), dtype=np.float64)
    if rate:
        return _from_frames(table, rows, rate, options)
    warnings.warn(
        f"{table.path} has no times, so its rows are taken as one second apart. "
        "Give --frame-rate if they are not.",
        stacklevel=2,
    )
    return Clock(rows, "Give --frame-rate.")


def per_unix_second(values: np.ndarray) -> np.ndarray:
    """1,000 for each Unix time in milliseconds, and so on; 1 for any other number."""
    scales = np.ones(values.shape)
    for scale in (PER_SECOND[unit] for unit in ("ms", "us", "ns")):
        scales[(UNIX_TIMES[0] * scale <= values) & (values <= UNIX_TIMES[1] * scale)] = scale
    return scales


def _from_frames(table: Table, frames: np.ndarray, rate: float, options: ReadOptions) -> Clock:
    if not options.frame_rate:
        return Clock(frames / rate, f"Check its frame rate of {rate:g} Hz, or give --frame-rate.")
    step = _usual_step(np.unique(frames[np.isfinite(frames)]))
    if step <= 1:
        return Clock(frames / rate, f"Check the frame rate of {rate:g} Hz.", SLOW_ROBOT)
    stepping = f"Its frame numbers rise by {step:g} a row"
    if rate <= SLOWEST_CAMERA and step / rate > Smoothing().max_gap:
        warnings.warn(
            f"{table.path}: {stepping.lower()}, so {rate:g} Hz is taken as the rate of the rows. "
            f"Give --frame-rate {rate * step:g} to confirm it.",
            stacklevel=2,
        )
        return Clock(frames / (rate * step), f"Check the frame rate of {rate:g} Hz.", SLOW_ROBOT)
    advice = f"{stepping}: for {rate:g} rows a second, the frame rate is {rate * step:g} Hz."
    return Clock(frames / rate, f"Check --frame-rate. {advice}", SLOW_WALK)


def _usual_step(distinct: np.ndarray) -> float:
    return float(np.median(np.diff(distinct))) if len(distinct) > 1 else 0.0


def _numbers(table: Table, column: Column) -> np.ndarray:
    return table.numbers(column.index, table.thousands_mark([column.index]))


def _unit(column: Column, options: ReadOptions) -> str | None:
    return options.time_unit or (column.unit if column.unit in PER_SECOND else None)


def _is_text(table: Table, column: Column) -> bool:
    opening = (row[column.index] for row in table.rows[:20])
    return any(":" in cell or " sec" in cell for cell in opening)


def _from_numbers(table: Table, column: Column, options: ReadOptions) -> Clock:
    values = _numbers(table, column)
    if unit := _unit(column, options):
        return Clock(values / PER_SECOND[unit], f"Check that its times are in {unit}.")
    distinct = np.unique(values[np.isfinite(values)])
    if not len(distinct):
        return Clock(values)
    # The middle time decides, as the first and the last may be wild.
    scale, step = per_unix_second(distinct)[(len(distinct) - 1) // 2], _usual_step(distinct)
    if len(distinct) < 2 or (scale > 1 and step / scale <= LONGEST_PLAIN_STEP):
        return Clock(values / scale, "Check --time-unit.", assumed=True)
    whole = bool((distinct == np.round(distinct)).all())
    if options.frame_rate and whole:
        return _from_frames(table, values, options.frame_rate, options)
    if step > LONGEST_PLAIN_STEP:
        raise ValueError(
            f"{table.path}: {table.title(column.index)} rises by {step:g} a row, which is long "
            "for seconds. Give --time-unit (s, ms, us or ns), or --frame-rate for frame numbers."
        )
    within_a_day = distinct[-1] - distinct[0] < 1
    if step < SERIAL_STEP and (within_a_day or SERIAL_DATES[0] < distinct[0] < SERIAL_DATES[1]):
        raise ValueError(
            f"{table.path}: {table.title(column.index)} starts at {distinct[0]:g} and rises by "
            f"{step:.2g} a row, as a spreadsheet's dates do. Give --time-unit days, or s."
        )
    advice = "Its times are read as seconds. Give --time-unit (s, ms, us or ns)"
    if whole and distinct[-1] < FIRST_UNIX_TIME:
        return Clock(values, f"{advice}, or --frame-rate for frame numbers.", SLOW_WALK, True)
    return Clock(values, f"{advice}.", assumed=True)


def _from_text(table: Table, column: Column) -> np.ndarray:
    """Dates as Unix times, and times of day or durations as they count."""
    import pandas as pd  # slow to import, and most tables hold numbers

    cells = table.texts(column.index)
    # 05/03/2024 could be in March or in May, which does not matter within one day.
    days = {match[0] for match in map(_LOCAL_DAY.match, cells) if match}
    if len(days) == 1:
        cells = [cell.removeprefix(*days) for cell in cells]
    texts = pd.Series(cells).str.replace(r"(?<=\d),(?=\d+(?: ?\w*|[-+].*)$)", ".", regex=True)
    texts = texts.mask(texts.str.fullmatch(_MINUTES), "0:" + texts)
    is_date = texts.str.match(r"\d{4}\D\d\d?\D\d|\d{8}T")
    is_12_hours = ~is_date & texts.str.fullmatch(r"(?i)[\d:.]+ ?[AP]M")
    dates = texts.mask(is_12_hours, "1970-01-01 " + texts).where(is_date | is_12_hours)
    moments = pd.to_datetime(dates, format="mixed", utc=True, errors="coerce")
    spans = pd.to_timedelta(
        texts.where(dates.isna() & texts.str.contains(":| sec")), errors="coerce"
    )
    second = pd.Timedelta(seconds=1)
    times = ((moments - pd.Timestamp(0, tz="UTC")) / second).fillna(spans / second)
    for row in times.index[times.isna() & ~texts.str.lower().isin(MISSING)][:1]:
        fix = "Write seconds, or a date as 2024-01-31T12:00:00.5."
        raise table.error(row, f"{cells[row][:40]!r} is not a time. {fix}")
    return _over_midnight(times.to_numpy(float))


def _over_midnight(times: np.ndarray) -> np.ndarray:
    """Times of day that leave the middle of the day empty begin in the evening before."""
    distinct = np.unique(times[np.isfinite(times)])
    if len(distinct) < 2 or distinct[0] < 0 or distinct[-1] > DAY:
        return times
    gaps = np.diff(distinct)
    return times + DAY * ((times <= distinct[gaps.argmax()]) & (gaps.max() > 0.75 * DAY))
