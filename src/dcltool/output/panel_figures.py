"""Figures of a discovered panel."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from dcltool.errors import short
from dcltool.output.style import GREY, colors, house_style
from dcltool.output.views import Map, embedding_figure

_MOST_BOXES, _MOST_ROWS = 20, 50


@dataclass(frozen=True)
class PanelValues:
    """`X` is samples × the panel's features, prepared but unscaled, with NaN for each gap."""

    names: list[str]
    X: np.ndarray
    y: np.ndarray
    classes: list[str]
    log: str


def _distributions(panel: PanelValues) -> Figure:
    names, count = panel.names[:_MOST_BOXES], len(panel.classes)
    across = min(len(names), 5 if count <= 4 else 3)
    down = -(-len(names) // across)
    figure = Figure(figsize=(max(5, across * (2 if count <= 4 else 3.3)), 0.7 + 1.8 * down))
    grid = figure.subplots(down, across, squeeze=False).ravel()
    jitter = np.random.default_rng(0).uniform(-0.22, 0.22, len(panel.y))
    for axes, name, values in zip(grid, names, panel.X.T, strict=False):
        for c, color in enumerate(colors(count)):
            own = (panel.y == c) & ~np.isnan(values)
            axes.scatter(c + jitter[own], values[own], s=11, color=color, alpha=0.7, lw=0)
            if own.any():
                axes.hlines(np.median(values[own]), c - 0.35, c + 0.35, color="black", lw=1.5)
        axes.set_title(short(name, 20), fontsize=10)
        axes.set(xlim=(-0.6, count - 0.4), xticks=[])
        axes.tick_params(labelsize=8)
    for axes in grid[len(names) :]:
        axes.set_visible(False)
    keys = [short(name, 20) for name in panel.classes]
    marks = [grid[0].scatter([], [], color=color) for color in colors(count)]
    figure.legend(marks, keys, loc="outside upper center", ncols=min(count, 2 * across, 6))
    figure.supylabel("Value" if panel.log == "no logarithm" else panel.log, fontsize=10)
    return figure


def _heat_map(panel: PanelValues) -> Figure:
    values = np.ma.masked_invalid(panel.X[np.argsort(panel.y, kind="stable"), :_MOST_ROWS]).T
    values = (values - values.mean(axis=1)[:, None]) / values.std(axis=1)[:, None]
    # Features that peak in the same class stand together.
    edges = np.cumsum([0, *np.bincount(panel.y)])
    means = np.add.reduceat(values.filled(-1), edges[:-1], axis=1) / np.diff(edges)
    order = np.argsort(means.argmax(axis=1), kind="stable")
    figure = Figure(figsize=(10, 1.4 + 0.22 * len(order)))
    axes = figure.subplots()
    palette = colormaps["RdBu_r"].with_extremes(bad="#BBBBBB")
    image = axes.imshow(
        values[order], palette, vmin=-2.5, vmax=2.5, aspect="auto", interpolation="nearest"
    )
    axes.vlines(edges[1:-1] - 0.5, -0.5, len(order) - 0.5, color="black", lw=1.5)
    turned: dict[str, Any] = {"rotation": 35, "ha": "right"} if len(panel.classes) > 5 else {}
    axes.set_xticks(
        (edges[:-1] + edges[1:] - 1) / 2, [short(c, 18) for c in panel.classes], **turned
    )
    axes.set_yticks(range(len(order)), [short(panel.names[i], 24) for i in order])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.colorbar(image, label="z-score", aspect=max(6, len(order)), pad=0.02)
    return figure


def _by_size(summary: dict[str, Any]) -> Figure:
    curve, bsr = summary["metrics"]["bsr_by_size"], summary["metrics"]["bsr"]
    sizes, (blue, red) = [point["size"] for point in curve], colors(2)
    figure = Figure(figsize=(5.4, 4.0))
    axes = figure.subplots()
    low, high = np.transpose([point["ci"] for point in curve])
    axes.fill_between(sizes, low, high, color=blue, alpha=0.15, lw=0)
    axes.plot(sizes, [point["value"] for point in curve], "o-", color=blue, label="fixed size")
    usual = np.median(summary["discovery"]["fold_sizes"])
    axes.plot(usual, bsr["value"], "D", color=red, ms=8, label="size chosen in each fold")
    axes.axhline(bsr["chance"], color=GREY, ls="--", lw=1)
    axes.set(
        xlabel="Features in the panel", ylabel="Held-out balanced success rate", ylim=(0, 1.02)
    )
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    axes.legend(loc="lower right")
    return figure


def panel_figures(summary: dict[str, Any], panel: PanelValues, embedding: Map) -> dict[str, Figure]:
    with house_style():
        return {
            "distributions": _distributions(panel),
            "heatmap": _heat_map(panel),
            "panel_size": _by_size(summary),
            "embedding": embedding_figure([embedding], panel.classes, ""),
        }
