"""Figures of each held-out cohort: its scores and its markers."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from dcltool.errors import short
from dcltool.report.cohorts import cohort_view
from dcltool.report.style import ACCENT, GREY

_MOST_MARKERS, _MOST_NUMBERED = 50, 8


def _forest(view: dict[str, Any]) -> Figure:
    rows, measures, ways = view["rows"], view["measures"], view["ways"]
    figure = Figure(figsize=(10, 1.3 + min(0.45, 18 / len(rows)) * len(rows)))
    for column, axes in enumerate(grid := figure.subplots(1, len(measures), sharey=True)):
        for i, row in enumerate(rows):
            scores = row["scores"][column :: len(measures)]
            for score, color, step in zip(scores, ("black", ACCENT), (-1, 1), strict=False):
                if score:
                    at, mark = (
                        i + 0.14 * step * all(scores) * (len(ways) > 1),
                        "o" if row["own"] else "D",
                    )
                    axes.plot(
                        score["ci"], [at, at], color=color, lw=1.5, clip_on=not view["shares"]
                    )
                    axes.plot(
                        score["value"], at, mark, color=color, ms=6, clip_on=not view["shares"]
                    )
            if not row["own"]:
                axes.axhspan(i - 0.5, i + 0.5, color="#F0F0F0", zorder=0)
        chances = {s["chance"] for row in rows if (s := row["scores"][column]) and "chance" in s}
        if len(chances) == 1:
            axes.axvline(chances.pop(), color=GREY, ls="--", lw=1)
        if view["shares"]:
            axes.set(xlim=(0, 1), xticks=[0, 0.25, 0.5, 0.75, 1])
        elif measures[column] == "R²":  # A cohort on another scale would squeeze all others.
            axes.set_xlim(max(axes.get_xlim()[0], -1), 1)
        axes.set_title(measures[column])
        axes.xaxis.set_major_formatter("{x:g}")
    grid[0].set_yticks(range(len(rows)), [short(row["name"]) for row in rows])
    grid[0].set_ylim(len(rows) - 0.5, -0.5)
    marks = [grid[0].plot([], [], "o-", color=color)[0] for color in ("black", ACCENT)]
    figure.legend(
        marks[: len(ways)], [w.capitalize() for w in ways], loc="outside upper center", ncols=2
    )
    return figure


def _markers(markers: dict[str, Any], several_classes: bool) -> Figure:
    names, cohorts = markers["names"][:_MOST_MARKERS], markers["cohorts"]
    most = 2 if "classes" in markers else 1
    panels = (
        ("effect_size", "Effect size", "RdBu_r", -most, most, "{:z.1f}"),
        ("shift", "Shift, in standard deviations", "PuOr_r", -3, 3, "{:z.1f}"),
        ("missing", "Missing", "Greys", 0, 1, "{:.0%}"),
    )
    figure = Figure(figsize=(10, 1.7 + 0.27 * len(names)))
    grid = figure.subplots(1, len(panels), sharey=True, gridspec_kw={"wspace": 0.06})
    for axes, (key, title, colours, low, high, form) in zip(grid, panels, strict=True):
        values = np.array([own[key][: len(names)] for own in cohorts.values()], dtype=float).T
        palette = colormaps[colours].with_extremes(bad="white")
        axes.imshow(values, palette, vmin=low, vmax=high, aspect="auto", interpolation="nearest")
        for (row, column), value in (
            np.ndenumerate(values) if len(cohorts) <= _MOST_NUMBERED else ()
        ):
            text = (
                "–"
                if np.isnan(value)
                else f"{value:.0e}"
                if abs(value) >= 1000
                else form.format(value)
            )
            ink = "white" if abs(value) > 0.6 * high else "black"
            axes.text(column, row, text, ha="center", va="center", color=ink, size=7.5)
        ticks = range(0, len(cohorts), -(-len(cohorts) // 20))
        labels = [short([*cohorts][i], 16) for i in ticks]
        axes.set_xticks(ticks, labels, rotation=40, ha="right", rotation_mode="anchor", size=9)
        axes.set_title(title)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    of = (f" ({short(name, 12)})" * several_classes for name in markers.get("classes", names))
    grid[0].set_yticks(
        range(len(names)), [short(n, 22) + c for n, c in zip(names, of, strict=False)], size=9
    )
    return figure


def cohort_figures(summary: dict[str, Any]) -> dict[str, Figure]:
    drawn = {"forest": _forest(view)} if (view := cohort_view(summary)) else {}
    if markers := summary.get("markers"):
        drawn["markers"] = _markers(markers, len(summary.get("classes", ())) > 2)
    return drawn
