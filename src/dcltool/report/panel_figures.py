"""Figures of a discovered panel."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dcltool.errors import short
from dcltool.report.score_figures import size_figure
from dcltool.report.style import GREY, house_style, strata_colors
from dcltool.report.views import Map, embedding_figure
from dcltool.validation.panel import Panel

_MOST_BOXES, _MOST_ROWS = 20, 50


def _distributions(panel: Panel, palette: list) -> Figure:
    names, count = panel.names[:_MOST_BOXES], len(panel.target.strata_names)
    across = min(len(names), 5 if count <= 4 else 3)
    down = -(-len(names) // across)
    figure = Figure(figsize=(max(5, across * (2 if count <= 4 else 3.3)), 0.7 + 1.8 * down))
    grid = figure.subplots(down, across, squeeze=False).ravel()
    jitter = np.random.default_rng(0).uniform(-0.22, 0.22, len(panel.target.strata))
    for axes, name, values in zip(grid, names, panel.values.T, strict=False):
        gaps, low, high = np.isnan(values), np.nanmin(values), np.nanmax(values)
        strip = low - 0.22 * (span := high - low or 1)
        for c, color in enumerate(palette):
            own, lost = ((panel.target.strata == c) & mask for mask in (~gaps, gaps))
            axes.scatter(c + jitter[own], values[own], s=11, color=color, alpha=0.7, lw=0)
            if own.any():
                axes.hlines(np.median(values[own]), c - 0.35, c + 0.35, color="black", lw=1.5)
            if lost.any():
                place = c + jitter[lost], np.full(lost.sum(), strip)
                axes.scatter(*place, s=11, facecolors="none", edgecolors=color, lw=0.7)
                axes.text(c, strip - 0.07 * span, f"{lost.sum()}", ha="center", va="top", size=7)
        if gaps.any():
            axes.axhline(low - 0.11 * span, color=GREY, ls=":", lw=0.8)
            ticks = [tick for tick in MaxNLocator(4).tick_values(low, high) if low <= tick <= high]
            axes.set_yticks([strip, *ticks], ["n.d.", *(f"{tick:g}" for tick in ticks)])
            axes.set_ylim(strip - 0.22 * span, high + 0.05 * span)
        axes.set_title(short(name, 20), fontsize=10)
        axes.set(xlim=(-0.6, count - 0.4), xticks=[])
        axes.tick_params(labelsize=8)
    for axes in grid[len(names) :]:
        axes.set_visible(False)
    keys = [short(name, 20) for name in panel.target.strata_names]
    marks = [grid[0].scatter([], [], color=color) for color in palette]
    figure.legend(marks, keys, loc="outside upper center", ncols=min(count, 2 * across, 6))
    figure.supylabel(panel.summary["log"].replace("no logarithm", "Value"), fontsize=10)
    return figure


def _heat_map(panel: Panel) -> Figure:
    strata, names = panel.target.strata, panel.target.strata_names
    values = np.ma.masked_invalid(panel.values[np.argsort(strata, kind="stable"), :_MOST_ROWS]).T
    values = (values - values.mean(axis=1)[:, None]) / values.std(axis=1)[:, None]
    # Features that peak in the same stratum stand together.
    edges = np.cumsum([0, *np.bincount(strata)])
    means = np.add.reduceat(values.filled(-1), edges[:-1], axis=1) / np.diff(edges)
    order = np.argsort(means.argmax(axis=1), kind="stable")
    figure = Figure(figsize=(10, 1.4 + 0.22 * len(order)))
    axes = figure.subplots()
    palette = colormaps["RdBu_r"].with_extremes(bad="#BBBBBB")
    image = axes.imshow(
        values[order], palette, vmin=-2.5, vmax=2.5, aspect="auto", interpolation="nearest"
    )
    axes.vlines(edges[1:-1] - 0.5, -0.5, len(order) - 0.5, color="black", lw=1.5)
    turned: dict[str, Any] = {"rotation": 35, "ha": "right"} if len(names) > 5 else {}
    axes.set_xticks((edges[:-1] + edges[1:] - 1) / 2, [short(c, 18) for c in names], **turned)
    axes.set_yticks(range(len(order)), [short(panel.names[i], 24) for i in order])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.colorbar(image, label="z-score", aspect=max(6, len(order)), pad=0.02)
    return figure


def panel_figures(summary: dict[str, Any], panel: Panel, embedding: Map) -> dict[str, Figure]:
    if not panel.names:
        return {}
    names, positive = panel.target.strata_names, summary.get("positive")
    positive = None if summary.get("positive_guessed") else positive
    with house_style():
        figures = {"distributions": _distributions(panel, strata_colors(names, positive))}
        figures |= {"heatmap": _heat_map(panel), "panel_size": size_figure(summary)}
        if embedding.points.any():
            figures["embedding"] = embedding_figure([embedding], names, "", positive)
    return figures
