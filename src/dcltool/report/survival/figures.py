"""The figures that show a time to an event."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from dcltool.errors import short
from dcltool.report.cohort_figures import cohort_figures
from dcltool.report.style import GREY, colors

ALWAYS = ("kaplan_meier",)
_COLORS = {"low": "#0072B2", "middle": "#8C949B", "high": "#D55E00"}
_MOST_HORIZONS = 5


def _kaplan_meier(groups: dict[str, Any], summary: dict[str, Any]) -> Figure:
    figure = Figure(figsize=(5.4, 5.0))
    axes, counts = figure.subplots(2, 1, sharex=True, height_ratios=[5, 1])
    for row, (name, own) in enumerate(groups.items()):
        curve, color = own["curve"], _COLORS[name]
        ends = curve["time"], curve["low"], curve["high"]
        axes.fill_between(*ends, step="post", color=color, alpha=0.15, lw=0)
        axes.step(curve["time"], curve["survival"], where="post", color=color, label=f"{name} risk")
        for time, count in zip(own["at_risk"]["time"], own["at_risk"]["subjects"], strict=True):
            counts.text(time, row, f"{count:,}", ha="center", va="center", color=color, size=9)
    axes.set(
        ylabel="Share without the event", ylim=(0, 1.02), xlabel=short(summary["roles"]["time"])
    )
    axes.set_xticks(own["at_risk"]["time"])
    axes.tick_params(labelbottom=True)
    axes.legend(loc="lower left")
    counts.set_yticks(range(len(groups)), list(groups), size=9)
    counts.set(ylim=(len(groups) - 0.5, -0.5), ylabel="At risk")
    counts.tick_params(length=0, labelbottom=False)
    counts.spines[:].set_visible(False)
    return figure


def _calibration(points: list[dict[str, Any]]) -> Figure:
    figure, points = Figure(figsize=(5.0, 4.6)), points[:: -(-len(points) // _MOST_HORIZONS)]
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color=GREY, ls="--", lw=1)
    for point, color in zip(points, colors(len(points)), strict=True):
        x, y, low, high = np.array(
            [[b["predicted"], b["observed"], *b["ci"]] for b in point["bins"]]
        ).T
        axes.vlines(x, low, high, color=color, lw=1, alpha=0.6)
        axes.plot(x, y, "o-", color=color, label=f"at time {point['horizon']:g}")
    axes.set(xlabel="Predicted share without the event", ylabel="Observed share", aspect="equal")
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    axes.legend(loc="upper left")
    return figure


def figures(summary: dict[str, Any], tables: dict[str, Any]) -> dict[str, Figure]:
    drawn = {}
    for start, own in (("", summary), ("test_", summary.get("external"))):
        if own:
            drawn[f"{start}kaplan_meier"] = _kaplan_meier(own["metrics"]["risk_groups"], summary)
        if own and (points := own["metrics"]["calibration"]):
            drawn[f"{start}calibration"] = _calibration(points)
    return drawn | cohort_figures(summary)
