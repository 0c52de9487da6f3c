"""Figures of an embedding and of gene sets."""

from dataclasses import dataclass
from textwrap import fill

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from dcltool.errors import short
from dcltool.plugin.registry import registry
from dcltool.report.style import GREY, colors, house_style, strata_colors


@dataclass(frozen=True)
class Map:
    """Samples in two dimensions, coloured by their `strata`."""

    title: str
    points: np.ndarray
    strata: np.ndarray
    held_out: np.ndarray
    axes: list[str]


def flat_map(
    points: np.ndarray,
    held: np.ndarray,
    strata: np.ndarray,
    name: str,
    axes: list[str] | None = None,
    title: str = "Fitted again without the held-out subjects",
) -> Map:
    """Of more than two dimensions, the plane in which the fitted samples vary most."""
    if points.shape[1] > 2 and name != "PCA":
        plane = registry().build("reducer", "pca", {}).fit(points[~held])
        points, name = plane.transform(points), f"{name}, principal axis"
    points = np.pad(points, [(0, 0), (0, 2)])[:, :2]
    return Map(title, points, strata, held, axes or [f"{name} 1", f"{name} 2"])


def embedding_figure(
    maps: list[Map], names: list[str], title: str, positive: str | None = None
) -> Figure:
    names = names if len(names) <= 20 else []
    palette = strata_colors(names, positive) or colors(1)
    with house_style():
        figure = Figure(figsize=(4.8 * len(maps) + 1.8, 4.8))
        figure.suptitle(fill(title, 60 * len(maps)))
        for axes, view in zip(figure.subplots(1, len(maps), squeeze=False)[0], maps, strict=True):
            codes = view.strata * bool(names)
            held = view.held_out
            for c, color in enumerate(palette):
                fitted, new = view.points[(codes == c) & ~held], view.points[(codes == c) & held]
                axes.scatter(*fitted.T, s=30, color=color, alpha=0.4 if held.any() else 0.8, lw=0)
                axes.scatter(*new.T, s=75, color=color, marker="^", edgecolors="black", zorder=3)
            axes.set(title=view.title, xlabel=short(view.axes[0]), ylabel=short(view.axes[1]))
        keys = [(short(name), "o", color) for name, color in zip(names, palette, strict=False)]
        if any(view.held_out.any() for view in maps):
            keys += [("fitted sample", "o", GREY), ("held-out sample", "^", GREY)]
        if keys:
            marks = [Line2D([], [], marker=mark, color=color, ls="") for _, mark, color in keys]
            figure.legend(marks, [name for name, _, _ in keys], loc="outside right center")
    return figure


def heat_map(scores: np.ndarray, marked: np.ndarray, rows: list[str], columns: list[str]) -> Figure:
    with house_style():
        figure = Figure(figsize=(7 + 0.4 * len(columns), 2 + 0.25 * len(rows)))
        axes = figure.subplots()
        image = axes.imshow(scores, cmap="Blues", vmin=0, vmax=scores.max() or 1, aspect="auto")
        down, across = np.nonzero(marked)
        axes.scatter(across, down, s=22, color="white", edgecolors="black")
        axes.set_yticks(range(len(rows)), [short(name, 55) for name in rows])
        names = [short(name, 20) for name in columns]
        axes.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_title("Dots: FDR below 0.05")
        figure.colorbar(image, label="Score, summed over the class's pairs", shrink=0.6)
    return figure
