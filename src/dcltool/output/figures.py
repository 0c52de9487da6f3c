"""Figures of an evaluation, drawn from the content of metrics.json."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from dcltool.errors import short
from dcltool.output.style import GREY, colors, house_style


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


def _permutation(metrics: dict[str, Any]) -> Figure:
    bsr = metrics["bsr"]
    figure = Figure(figsize=(5.4, 3.4))
    axes = figure.subplots()
    axes.hist(bsr["null"], bins=40, range=(0, 1), color="#AAAAAA", label="shuffled labels")
    axes.axvline(bsr["value"], color=colors(2)[1], lw=2, label="true labels")
    axes.set(xlabel="Balanced success rate", ylabel="Shuffles", xlim=(0, 1.02))
    axes.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    figure.legend(loc="outside upper center", ncols=2)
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


def evaluation_figures(metrics: dict[str, Any]) -> dict[str, Figure]:
    drawers = {"bsr": _rates, "confusion": _confusion, "roc": _roc}
    if "calibration" in metrics:
        drawers["calibration"] = _calibration
    if "null" in metrics["bsr"]:
        drawers["permutation"] = _permutation
    with house_style():
        return {name: draw(metrics) for name, draw in drawers.items()}
