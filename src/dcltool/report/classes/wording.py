"""The sentences and rows that speak of classes."""

from typing import Any

import numpy as np
import pandas as pd

from dcltool.errors import counted, short
from dcltool.io.saved_model import SavedModel
from dcltool.report.wording import with_interval
from dcltool.validation.prediction_score import PredictionScore
from dcltool.validation.verdict import gain_verdict

_METRICS = {
    "bsr": "Balanced success rate (BSR)",
    "auc": "Area under the ROC curve (AUC)",
    "early_late": "BSR of early against late",
    "tpr": "Sensitivity (TPR)",
    "tnr": "Specificity (TNR)",
    "fpr": "False positive rate (FPR)",
    "fnr": "False negative rate (FNR)",
    "brier": "Brier score (lower is better)",
}


def metric_names(summary: dict[str, Any]) -> dict[str, str]:
    names = dict(_METRICS)
    if (case := summary["positive"]) is not None:
        (control,) = (name for name in summary["classes"] if name != case)
        names["tpr"] += f": {short(case)} found"
        names["tnr"] += f": {short(control)} recognised"
        names["fpr"] += f": {short(control)} called wrongly"
        names["fnr"] += f": {short(case)} missed"
    return names


def detail_rows(summary: dict[str, Any]) -> list[tuple[str, ...]]:
    return [
        (f"Correct in {name}", f"{rate['value']:.3f}", "{:.3f}–{:.3f}".format(*rate["ci"]), "", "")
        for name, rate in summary["metrics"]["bsr"]["per_class"].items()
    ]


def setting_lines(summary: dict[str, Any]) -> list[str]:
    guess = " (a guess: --positive names the class to detect)" * summary["positive_guessed"]
    lines = [f"Positive class: {summary['positive']}{guess}"] * (summary["positive"] is not None)
    if "early_late" in summary["metrics"]:
        lines.append(f"Early: up to {summary['roles']['cut']:g}, by the predicted bin")
    return lines


def clinical_lines(metrics: dict[str, Any]) -> list[str]:
    def share(score: dict[str, Any]) -> str:
        return "{:.0%} ({:.0%} to {:.0%})".format(score["value"], *score["ci"])

    lines = []
    if found := metrics.get("at_specificity"):
        lines += [
            f"With the threshold for {name} set to a specificity of {100 * found['target']:g}% in "
            f"each training fold, held-out sensitivity was {share(rates['sensitivity'])}, at a "
            f"specificity of {share(rates['specificity'])}."
            for name, rates in found["per_class"].items()
        ]
    if found := metrics.get("covariates"):
        names, added = ", ".join(found["columns"]), found["added"]
        among = (
            f" That is among the {counted(found['subjects'], 'subject')} "
            f"({counted(found['samples'], 'sample')}) with a value for each covariate. The "
            f"comparison leaves out {counted(found['left_out'], 'sample')} with a gap."
        ) * bool(found["left_out"])
        lines.append(
            f"The measurements {gain_verdict(added['auc'])} {names}.{among} Alone, the columns "
            f"give a BSR of {found['alone']['bsr']['value']:.3f} and an AUC of "
            f"{found['alone']['auc']['value']:.3f}. Adding the measurements changes the BSR by "
            f"{with_interval(added['bsr'])} and the AUC by {with_interval(added['auc'])}."
        )
    return lines


def measures(metrics: dict[str, Any], shown: dict[str, str]) -> str:
    """For a methods section. `shown` has each metric with its interval."""
    return (
        "The balanced success rate, the mean of the classes' true positive rates, was "
        f"{shown['bsr']} against a chance level of {metrics['bsr']['chance']:.2f}, and the area "
        f"under the ROC curve {shown['auc']}."
    )


def tally(saved: SavedModel, table: pd.DataFrame) -> str:
    return ", ".join(f"{name} {(table['predicted'] == name).sum():,}" for name in saved.classes)


def score_lines(found: PredictionScore) -> tuple[str, list[str]]:
    """What the score of new samples is called, and a line for each class."""
    names, y, lines = found.target.strata_names, found.target.y, []
    for c in np.unique(y):
        own = found.predicted[y == c]
        wrong = np.bincount(own[own != c], minlength=1)
        lines.append(f"  {names[c]}: {(own == c).sum():,} of {len(own):,} right")
        lines[-1] += f", and {wrong.max():,} called {names[wrong.argmax()]}" * bool(wrong.any())
    return "balanced success rate" if np.ptp(y) else f"success rate in {names[y[0]]}", lines
