"""Figures of an embedding and of gene sets."""

from dataclasses import dataclass
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from dcltool.errors import short
from dcltool.plugin.registry import registry
from dcltool.report.coloring import Coloring, dot_size
from dcltool.report.style import GREY, house_style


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
    maps: list[Map],
    names: list[str],
    title: str,
    positive: str | None = None,
    column: pd.Series | None = None,
) -> Figure:
    """Coloured by the `column`, or else by the strata, which have these `names`."""
    strata = pd.Series(pd.Categorical.from_codes(maps[0].strata, names or [""]))
    coloring = Coloring.of(strata, positive) if column is None else Coloring.of(column)
    with house_style():
        figure = Figure(figsize=(4.8 * len(maps) + 1.8, 4.8))
        figure.suptitle(fill(title, 60 * len(maps)))
        for axes, view in zip(figure.subplots(1, len(maps), squeeze=False)[0], maps, strict=True):
            held, size = view.held_out, dot_size(len(view.points))
            coloring.scatter(axes, view.points, ~held, alpha=0.4 if held.any() else 0.8)
            triangles = {"marker": "^", "edgecolors": "black", "lw": min(1, size / 20), "zorder": 3}
            coloring.scatter(axes, view.points, held, s=2.5 * size, alpha=1, **triangles)
            axes.set(title=view.title, xlabel=short(view.axes[0]), ylabel=short(view.axes[1]))
        shapes = {"fitted sample": "o", "held-out sample": "^"}
        marks = {text: Line2D([], [], marker=m, color=GREY, ls="") for text, m in shapes.items()}
        coloring.explain(figure, marks if any(view.held_out.any() for view in maps) else {})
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
