"""Figures of each held-out cohort: its curves for classes."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from dcltool.errors import short
from dcltool.report.cohort_figures import cohort_figures
from dcltool.report.cohorts import cohort_view, scored_cohorts
from dcltool.report.style import GREY, colors

_MOST_KEYS = 12
_UNIT = {"xlim": (-0.02, 1.02), "ylim": (-0.02, 1.02), "aspect": "equal"}


def _square(panels: int = 1) -> tuple[Figure, Any]:
    figure = Figure(figsize=(0.4 + 4.6 * panels, 4.6))
    for axes in (grid := figure.subplots(1, panels, squeeze=False, sharey=True)[0]):
        axes.plot([0, 1], [0, 1], color=GREY, ls="--", lw=1)
        axes.set(**_UNIT)
    return figure, grid


def _roc(cohorts: dict[str, Any], palette: dict[str, Any]) -> Figure:
    (figure, (axes,)), keys = _square(), []
    for name, own in cohorts.items():
        curve, color = np.mean([*own["roc"]["tpr"].values()], axis=0), palette[name]
        (line,) = axes.plot([0, *own["roc"]["fpr"]], [0, *curve], color=color, lw=2)
        keys.append((line, f"{short(name, 20)}: AUC {own['auc']['value']:.2f}"))
        for rates, face in ((own, color), (own.get("calibrated", {}), "white")):
            if "tpr" in rates:
                at = 1 - rates["tnr"]["value"], rates["tpr"]["value"]
                axes.plot(*at, "o", color=color, mfc=face, ms=9, mew=2, zorder=3, clip_on=False)
    if len(keys) <= _MOST_KEYS:
        axes.legend(*zip(*keys, strict=True), loc="lower right", fontsize=9)
    axes.set(
        xlabel="False positive rate (1 − specificity)", ylabel="True positive rate (sensitivity)"
    )
    return figure


def _calibration(cohorts: dict[str, Any], palette: dict[str, Any], ways: list[str]) -> Figure:
    (figure, grid), keys = _square(len(ways)), {}
    for axes, way in zip(grid, ways, strict=True):
        for name, own in cohorts.items():
            if curve := (own if way == "frozen" else own.get(way, {})).get("calibration"):
                points = curve["predicted"], curve["observed"]
                (keys[name],) = axes.plot(*points, color=palette[name], lw=1.5)
                axes.scatter(
                    *points, 15 + 300 * np.array(curve["share"]), color=palette[name], clip_on=False
                )
        axes.set(title=way.capitalize(), xlabel="Predicted probability")
    grid[0].set(ylabel="How often it came true")
    if len(keys) <= _MOST_KEYS:
        figure.legend(keys.values(), [short(name, 16) for name in keys], loc="outside right center")
    return figure


def class_cohort_figures(summary: dict[str, Any]) -> dict[str, Figure]:
    if not (view := cohort_view(summary)):
        return {}
    cohorts, drawn = scored_cohorts(summary), cohort_figures(summary)
    palette = dict(zip(cohorts, colors(len(cohorts)), strict=True))
    if ranked := {name: own for name, own in cohorts.items() if "roc" in own}:
        drawn["cohort_roc"] = _roc(ranked, palette)
    if any("calibration" in own for own in cohorts.values()):
        drawn["cohort_calibration"] = _calibration(cohorts, palette, view["ways"])
    return drawn
