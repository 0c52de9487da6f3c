"""The figures that show classes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from dcltool.errors import short
from dcltool.report.classes.cohort_figures import class_cohort_figures
from dcltool.report.style import ACCENT, GREY, colors, strata_colors

ALWAYS = ("bsr", "confusion", "roc")


def _rates(metrics: dict[str, Any]) -> Figure:
    bsr = metrics["bsr"]
    rows = [*bsr["per_class"].items(), ("Balanced accuracy", bsr)]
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


def whole_counts(counts: np.ndarray) -> np.ndarray:
    """Means over the repeats, rounded so that each row keeps its sum.

    >>> whole_counts(np.array([[4 / 3, 4 / 3, 7 / 3], [0, 1.5, 1.5]])).sum(axis=1).tolist()
    [5, 3]
    """
    whole = np.floor(counts + 1e-9)
    lacking = np.round((counts - whole).sum(axis=1, keepdims=True))
    return (whole + (np.argsort(whole - counts, kind="stable").argsort() < lacking)).astype(int)


def _confusion(metrics: dict[str, Any]) -> Figure:
    names = [short(name, 20) for name in metrics["confusion"]["classes"]]
    shares = np.array(metrics["confusion"]["shares"])
    counts = whole_counts(np.array(metrics["confusion"]["counts"]))
    side = min(12, max(4.2, 2 + 0.5 * len(names)))
    figure = Figure(figsize=(side + 0.6, side))
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    if len(names) <= 20:
        for (row, column), share in np.ndenumerate(shares):
            color = "white" if share > 0.55 else "black"
            text = f"{counts[row, column]:,}" + f"\n({share:.0%})" * (len(names) <= 6)
            text = text if shares[row].any() else "–"
            axes.text(column, row, text, ha="center", va="center", color=color)
    axes.set_xticks(range(len(names)), names, rotation=35, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="Predicted class", ylabel="True class")
    axes.spines[:].set_visible(False)
    return figure


def _roc(metrics: dict[str, Any], palette: dict[str, Any]) -> Figure:
    roc, areas = metrics["roc"], metrics["auc"]["per_class"]
    figure, single = Figure(figsize=(5.0, 4.6)), len(roc["tpr"]) == 1
    axes, keys = figure.subplots(), list[tuple[Any, str]]()
    axes.plot([0, 1], [0, 1], color=GREY, ls="--", lw=1)
    for name, curve in roc["tpr"].items():
        color, title = (ACCENT, "Model") if single else (palette[name], short(name, 24))
        (line,) = axes.plot([0, *roc["fpr"]], [0, *curve], color=color, lw=2)
        keys.append((line, f"{title}: AUC {areas[name]['value']:.2f}"))
    if band := roc.get("band"):
        ends = roc["fpr"], band["low"], band["high"]
        keys.append((axes.fill_between(*ends, color=ACCENT, alpha=0.15, lw=0), "95% interval"))
    if single and (found := metrics.get("covariates")):
        (curve,), area = found["roc_alone"].values(), found["alone"]["auc"]["value"]
        (line,) = axes.plot([0, *roc["fpr"]], [0, *curve], color=colors(1)[0], lw=1.5)
        keys.append((line, f"{short(', '.join(found['columns']), 20)} alone: AUC {area:.2f}"))
    points = [("At the cut-off", "o", metrics["tnr"], metrics["tpr"])] if "tpr" in metrics else []
    if single and (found := metrics.get("at_specificity")):
        (rates,), aim = found["per_class"].values(), f"{100 * found['target']:g}% specificity"
        points.append((f"Set for {aim}", "s", rates["specificity"], rates["sensitivity"]))
    for title, mark, tnr, tpr in points:
        keys.append((axes.plot(1 - tnr["value"], tpr["value"], mark, color="black")[0], title))
    if len(keys) <= 12:
        axes.legend(*zip(*keys, strict=True), loc="lower right", fontsize=9)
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


def _decision(use: dict[str, Any]) -> Figure:
    risks, model, everyone = 100 * np.array([*use["decision_curve"].values()])
    figure, most = Figure(figsize=(5.0, 4.6)), 100 * use["prevalence"]
    axes = figure.subplots()
    axes.plot(risks, model, color=ACCENT, lw=2, label="Act on the model")
    axes.plot(risks, everyone, color=GREY, lw=1.2, label="Act on everyone")
    axes.axhline(0, color="black", lw=1, ls="--", label="Act on nobody")
    axes.set(xlabel="Risk at which one would act (%)", xlim=(0, risks[-1]))
    axes.set(ylabel="Net benefit, in cases per 100 tested", ylim=(-0.15 * most, 1.05 * most))
    figure.legend(loc="outside upper center", ncols=3, fontsize=8, columnspacing=1)
    return figure


def figures(summary: dict[str, Any], tables: dict[str, Any]) -> dict[str, Figure]:
    metrics, names = summary["metrics"], summary["classes"]
    roc = partial(_roc, palette=dict(zip(names, strata_colors(names), strict=True)))
    drawers: dict[str, Callable[..., Figure]] = {"bsr": _rates, "confusion": _confusion}
    drawers |= {"roc": roc, "calibration": _calibration}
    drawn = {name: draw(metrics) for name, draw in drawers.items() if name in metrics}
    if "decision_curve" in (use := metrics.get("clinical_use", {})):
        drawn["decision"] = _decision(use)
    if "confusion" in (theirs := summary.get("external", {}).get("metrics", {})):
        drawn["test_confusion"] = _confusion(theirs)
    return drawn | class_cohort_figures(summary)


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
