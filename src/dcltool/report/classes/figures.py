"""The figures that show classes."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from dcltool.errors import short
from dcltool.report.style import GREY, colors

ALWAYS = ("bsr", "confusion", "roc")


def _rates(metrics: dict[str, Any]) -> Figure:
    bsr = metrics["bsr"]
    rows = [*bsr["per_class"].items(), ("Mean (BSR)", bsr)]
    figure = Figure(figsize=(5.4, 1.6 + 0.45 * len(rows)))
    axes = figure.subplots()
    for i, (_, rate) in enumerate(rows):
        color = "black" if rate is bsr else colors(1)[0]
        axes.plot(rate["ci"], [i, i], color=color, lw=2, clip_on=False)
        axes.plot(rate["value"], i, "o", color=color, ms=8, clip_on=False)
    axes.axvline(bsr["chance"], color=GREY, ls="--", lw=1)
    axes.set_yticks(range(len(rows)), [short(name) for name, _ in rows])
    axes.set(xlim=(0, 1), ylim=(len(rows) - 0.5, -0.5), xlabel="Share classified correctly")
    return figure


def _confusion(metrics: dict[str, Any]) -> Figure:
    names = [short(name, 20) for name in metrics["confusion"]["classes"]]
    shares = np.array(metrics["confusion"]["shares"])
    side = min(12, max(4.2, 2 + 0.5 * len(names)))
    figure = Figure(figsize=(side + 0.6, side))
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    if len(names) <= 20:
        for (row, column), share in np.ndenumerate(shares):
            color = "white" if share > 0.55 else "black"
            text = f"{share:.0%}" if shares[row].any() else "–"
            axes.text(column, row, text, ha="center", va="center", color=color)
    axes.set_xticks(range(len(names)), names, rotation=35, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="Predicted class", ylabel="True class")
    axes.spines[:].set_visible(False)
    return figure


def _roc(metrics: dict[str, Any]) -> Figure:
    curves, areas = metrics["roc"]["tpr"], metrics["auc"]["per_class"]
    figure = Figure(figsize=(5.0, 4.6))
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color=GREY, ls="--", lw=1)
    lines = [
        axes.plot([0, *metrics["roc"]["fpr"]], [0, *curve], color=color, lw=2)[0]
        for curve, color in zip(curves.values(), colors(len(curves)), strict=True)
    ]
    if len(lines) <= 12:
        names = [f"{short(name, 24)}: AUC {areas[name]['value']:.2f}" for name in curves]
        axes.legend(lines, names, loc="lower right")
    axes.set(xlabel="False positive rate (1 − specificity)", aspect="equal")
    axes.set(ylabel="True positive rate (sensitivity)", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    return figure


def _calibration(metrics: dict[str, Any]) -> Figure:
    curve = metrics["calibration"]
    figure = Figure(figsize=(5.0, 4.6))
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color=GREY, ls="--", lw=1)
    axes.plot(curve["predicted"], curve["observed"], color=colors(1)[0], lw=1.5)
    areas = 15 + 400 * np.array(curve["share"])
    axes.scatter(curve["predicted"], curve["observed"], areas, color=colors(1)[0], clip_on=False)
    axes.set(xlabel="Predicted probability", ylabel="How often it came true", aspect="equal")
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    return figure


def figures(metrics: dict[str, Any]) -> dict[str, Figure]:
    drawers = {"bsr": _rates, "confusion": _confusion, "roc": _roc, "calibration": _calibration}
    return {name: draw(metrics) for name, draw in drawers.items() if name in metrics}


def draw_curves(column: np.ndarray, curves: dict[str, np.ndarray]) -> None:
    """IFR's, with one line for each pair of classes."""
    rounds, sizes = column
    faint = {"color": colors(1)[0], "alpha": max(0.25, len(curves["sizes"]) ** -0.5), "marker": "."}
    rounds.plot(np.arange(curves["round_bsr"].shape[1]) + 1, curves["round_bsr"].T, **faint)
    rounds.xaxis.get_major_locator().set_params(integer=True)
    sizes.plot(curves["sizes"].T, curves["size_bsr"].T, **faint)
    rounds.set(title="By round, for each pair of classes", xlabel="Round of removal")
    sizes.set(title="By panel size (optimistic: use evaluate)", xlabel="Features", xscale="log")
    sizes.xaxis.set_major_formatter("{x:g}")
    sizes.xaxis.set_minor_formatter(NullFormatter())
    for axes in column:
        axes.set(ylabel="Validation BSR", ylim=(0, 1.03))
        axes.axhline(0.5, color=GREY, ls="--", lw=1)
