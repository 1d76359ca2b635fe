"""A panel for each metric, against the first varied setting, with a line for each of the rest."""

import io
import math
from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hrsi_sim.reports.charts import COLOURS, chart_style
from hrsi_sim.reports.metrics import METRICS

PANEL = (4.8, 3.4)  # inches
MOST_IN_LEGEND = 12
LONGEST_LABEL = 60


def draw(summary: pd.DataFrame, settings: Sequence[str], metrics: Sequence[str]) -> bytes:
    """A PNG image."""
    columns = min(len(metrics), 2 if len(metrics) == 4 else 3)
    rows = math.ceil(len(metrics) / columns)
    with chart_style():
        figure = Figure((PANEL[0] * columns, PANEL[1] * rows + 0.6), layout="constrained")
        for number, metric in enumerate(metrics, 1):
            axes = figure.add_subplot(rows, columns, number)
            _panel(axes, summary[summary["metric"] == metric], settings)
            axes.set_title(METRICS[metric].title, loc="left")
        lines, labels = axes.get_legend_handles_labels()
        if 1 < len(lines) <= MOST_IN_LEGEND:
            figure.legend(lines, labels, loc="outside upper center", ncols=columns)
        figure.supxlabel("Means over seeds, with 95% confidence intervals", fontsize="small")
        image = io.BytesIO()
        figure.savefig(image, format="png", dpi=130)
    return image.getvalue()


def _panel(axes: Axes, table: pd.DataFrame, settings: Sequence[str]) -> None:
    across, others = table[settings[0]] if settings else table["metric"], list(settings[1:])
    numeric = across.dtype.kind in "iuf"
    if not numeric:
        places, names = pd.factorize(across)
        across = pd.Series(places, table.index)
        labels = [str(name)[:LONGEST_LABEL] for name in names]
        axes.set_xticks(range(len(names)), labels, rotation=20, ha="right")
        axes.set_xlim(-0.5, len(names) - 0.5)
    groups = list(table.groupby(others, sort=False)) if others else [((), table)]
    for number, (values, rows) in enumerate(groups):
        x = across[rows.index].sort_values()
        rows = rows.loc[x.index]
        label = ", ".join(f"{name} = {value}" for name, value in zip(others, values, strict=True))
        axes.errorbar(
            x if numeric else x + 0.5 * ((number + 0.5) / len(groups) - 0.5),
            rows["mean"],
            (rows["high"] - rows["mean"]).fillna(0),
            fmt="o-" if numeric else "o",
            color=COLOURS[number % len(COLOURS)],
            markersize=4,
            capsize=3,
            label=label[:LONGEST_LABEL],
        )
    axes.set_xlabel(settings[0] if settings else "")
