"""Figures of the primary metric, whichever that is."""

from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from dcltool.engine.metric import Metric
from dcltool.engine.targets import target_of
from dcltool.report.result import target_part
from dcltool.report.style import GREY, colors, house_style
from dcltool.validation.verdict import within


def _limits(metric: Metric) -> tuple[float | None, float | None]:
    """With room for a mark at the upper bound."""
    low, high = metric.axis
    return low, high and 1.02 * high


def evaluation_figures(summary: dict[str, Any], tables: dict[str, Any]) -> dict[str, Figure]:
    target, metrics = target_of(summary), summary["metrics"]
    with house_style():
        figures = target_part(target.kind, "figures").figures(summary, tables)
        if "null" in (score := metrics[target.primary.name]):
            figures["permutation"] = _permutation(score, target.primary)
    return figures


def _permutation(score: dict[str, Any], metric: Metric) -> Figure:
    figure, span = Figure(figsize=(5.4, 3.4)), None if None in metric.axis else metric.bounds
    axes = figure.subplots()
    axes.hist(score["null"], bins=40, range=span, color="#AAAAAA", label="shuffled")
    axes.axvline(score["value"], color=colors(2)[1], lw=2, label="real")
    axes.set(xlabel=metric.title, ylabel="Shuffles", xlim=_limits(metric))
    axes.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def size_figure(summary: dict[str, Any]) -> Figure:
    metric = target_of(summary).primary
    curve, score = within(summary)[f"{metric.name}_by_size"], within(summary)[metric.name]
    largest = max(1, *summary["discovery"]["fold_sizes"])
    curve = curve[: 1 + sum(point["size"] < largest for point in curve)]
    sizes, (blue, red) = [point["size"] for point in curve], colors(2)
    figure = Figure(figsize=(5.4, 4.0))
    axes = figure.subplots()
    low, high = np.transpose([point["ci"] for point in curve])
    axes.fill_between(sizes, low, high, color=blue, alpha=0.15, lw=0)
    axes.plot(
        sizes, [point["value"] for point in curve], "o-", color=blue, label="at most this many"
    )
    usual = np.median(summary["discovery"]["fold_sizes"])
    axes.plot(usual, score["value"], "D", color=red, ms=8, label="the full panel")
    axes.axhline(score["chance"], color=GREY, ls="--", lw=1)
    axes.set(
        xlabel="Features in the panel", ylabel=f"Held-out {metric.label}", ylim=_limits(metric)
    )
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    axes.legend(loc="lower right")
    return figure


@house_style()
def comparison_figure(summary: dict[str, Any]) -> Figure:
    metric = target_of(summary).primary
    rows, (color,) = summary["recipes"], colors(1)
    figure = Figure(figsize=(10, 1.3 + 0.5 * len(rows)))
    scores, gaps = figure.subplots(1, 2, sharey=True)
    for axes, key, line in ((scores, metric.name, summary["chance"]), (gaps, "behind_best", 0)):
        for i, row in enumerate(rows):
            if key in row:
                axes.plot(row[key]["ci"], [i, i], color=color, lw=2, clip_on=False)
                axes.plot(row[key]["value"], i, "o", color=color, ms=8, clip_on=False)
        axes.axvline(line, color=GREY, ls="--", lw=1)
    scores.set_yticks(range(len(rows)), [fill(row["name"], 42, max_lines=2) for row in rows])
    scores.set(xlim=metric.axis, ylim=(len(rows) - 0.5, -0.5), xlabel=metric.title)
    gaps.set(xlabel="Behind the best by, on the same subjects")
    return figure
