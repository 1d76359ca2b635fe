"""Scenes and densities from above, with Matplotlib."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Polygon, Rectangle

from hrsi_sim.scenes.scene import SceneObject
from hrsi_sim.scenes.vocabulary import Surface

OUTLINE, FILL, SURFACE = "#30343b", "#e6e9ee", "#9aa0a6"
MARGIN = 0.06  # of the surface's length
LONGEST_LABEL = 24


def draw_scene(surface: Surface, objects: Iterable[SceneObject], axes: Axes | None) -> Axes:
    """A thick edge marks each object's front."""
    axes = _prepared(axes)
    width, depth, _ = surface.size
    axes.add_patch(Rectangle((-width / 2, -depth / 2), width, depth, fill=False, color=SURFACE))
    for thing in objects:
        flat = thing.size[2] == 0
        corners = thing.corners
        axes.add_patch(
            Polygon(corners, fc=FILL, ec=OUTLINE, lw=0.7, fill=not flat, ls=":" if flat else "-")
        )
        if not flat:
            axes.plot(*corners[:2].T, color=OUTLINE, lw=2, solid_capstyle="butt")
        label = "".join(filter(str.isprintable, thing.name[:LONGEST_LABEL]))  # SVG forbids some
        roomy = thing.size[0] > 0.1 * width
        axes.annotate(
            label,
            (thing.x, thing.y if roomy else thing.box[3]),
            (0, 0 if roomy else 1),
            textcoords="offset points",
            ha="center",
            va="center" if roomy else "bottom",
            fontsize=8,
            parse_math=False,
        )
    half_width, half_depth = np.divide((width, depth), 2) + MARGIN * max(width, depth)
    axes.set(xlim=(-half_width, half_width), ylim=(-half_depth, half_depth))
    return axes


def draw_density(x: np.ndarray, y: np.ndarray, values: np.ndarray, axes: Axes | None) -> Axes:
    axes = _prepared(axes)
    levels = np.linspace(0.03, 1, 12) * values.max()
    axes.contourf(x, y, values, levels, cmap="Blues", vmax=1.5 * levels[-1], zorder=0)
    return axes


def _prepared(axes: Axes | None) -> Axes:
    if axes is None:
        import matplotlib.pyplot

        axes = matplotlib.pyplot.gca()
    axes.set(aspect="equal", xlabel="east, m", ylabel="north, m")
    axes.grid(visible=False)
    return axes
