"""The sentences and rows that speak of classes."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax

from dcltool.errors import and_list, counted, listing, short
from dcltool.io.saved_model import SavedModel
from dcltool.report.classes.clinical import clinical_lines
from dcltool.report.classes.cohorts import account
from dcltool.report.phrases import percent, signed
from dcltool.validation.prediction_score import PredictionScore

__all__ = ["account", "clinical_lines"]
EFFECT = "effect size"
_METRICS = {
    "bsr": "Balanced accuracy (BSR)",
    "auc": "Area under the ROC curve (AUC)",
    "early_late": "Balanced accuracy of early against late",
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
        names["fpr"] += f": {short(control)} called {short(case)}"
        names["fnr"] += f": {short(case)} missed"
    return names


def cohort_measures(summary: dict[str, Any]) -> dict[str, str]:
    rates = {} if summary["positive"] is None else {"tpr": "Sensitivity", "tnr": "Specificity"}
    return {"auc": "AUC", "bsr": "BSR"} | rates


def direction(summary: dict[str, Any], row: dict[str, Any]) -> str:
    return f"{row['direction']} in {short(row['class'])}"


def detail_rows(summary: dict[str, Any]) -> list[tuple[str, ...]]:
    return [
        (f"Correct in {name}", f"{rate['value']:.2f}", "{:.2f}–{:.2f}".format(*rate["ci"]), "", "")
        for name, rate in summary["metrics"]["bsr"]["per_class"].items()
    ]


def setting_lines(summary: dict[str, Any]) -> list[str]:
    guess = " (a guess: --positive names the class to detect)" * summary["positive_guessed"]
    lines = [f"Positive class: {summary['positive']}{guess}"] * (summary["positive"] is not None)
    if "early_late" in summary["metrics"]:
        lines.append(f"Early: up to {summary['roles']['cut']:g}, by the predicted bin")
    return lines


def formula_heads(summary: dict[str, Any]) -> list[str]:
    """What each of a formula's scores is called."""
    names = summary["classes"]
    return ["score"] if len(names) == 2 else [f"score for {name}" for name in names]


def formula_reading(summary: dict[str, Any], formula: dict[str, Any]) -> tuple[list[str], str]:
    """How to read a formula's score, and what that gives for the example."""
    names, case, scores = summary["classes"], summary["positive"], formula["example_scores"]
    limits = formula["thresholds"]
    aim = limits and f"a specificity of {100 * summary['metrics']['at_specificity']['target']:g}%"
    if case is None:
        rules = [
            "There is a score for each class, and the highest is the result. A class's probability "
            "is exp(score), divided by the sum of those of all classes, if they are equally "
            "common."
        ]
        if limits:
            each = [f"{limit:.3f} for {name}" for name, limit in zip(names, limits, strict=True)]
            rules.append(f"For {aim}, the probability must be above {and_list(each)}.")
        best, chances = int(np.argmax(scores)), softmax(scores)
        return rules, f"{names[best]}, with a probability of {percent(chances[best])}"
    (other,), (score,) = (name for name in names if name != case), scores
    rules = [
        f"The cut-off is 0: a score above it means {case}, and a score below it {other}. The "
        f"probability of {case} is 1 / (1 + exp(−score)), if the two are equally common."
    ]
    result = f"{case if score > 0 else other}, with a probability of {percent(expit(abs(score)))}"
    if (use := summary["metrics"].get("clinical_use")) and use["stated"]:
        where, shift = f"a prevalence of {100 * use['prevalence']:.3g}%", logit(use["prevalence"])
        step = f"subtract {-shift:.2f} from" if shift < 0 else f"add {shift:.2f} to"
        rules.append(f"For the risk at {where}, first {step} the score.")
        result += f". At {where}, the risk of {case} is {percent(expit(score + shift))}"
    if limits:
        limit = logit(np.clip(limits[names.index(case)], 1e-15, 1 - 1e-15))
        rules.append(f"For {aim}, the cut-off is {signed(limit, '.2f')}.")
    return rules, result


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
    return "balanced accuracy (BSR)" if np.ptp(y) else f"success rate in {names[y[0]]}", lines


def describe_calibration(saved: SavedModel) -> list[str]:
    """What `calibrate` did."""
    found = saved.header["calibration"]
    size, shares = counted(found["subjects"], "subject"), found["mix"].items()
    mix = and_list([f"{percent(share)} {name}" for name, share in shares if share])
    what = {
        "label": f"{size} with known classes ({mix})",
        "controls": f"{size}, all taken to be {max(found['mix'], key=found['mix'].get)}",
        "mix": f"{size}, taken to be {mix}. If that mix is wrong, so is the cut-off",
    }
    lines = [
        f"Calibrated on {what[found['basis']]}. The model is now for that laboratory alone, with "
        f"{found['log']} taken of its values."
    ]
    if lacking := found["not_measured"]:
        lines.append(f"Left out, as missing or constant in the local samples: {listing(lacking)}.")
    if score := found.get("bsr"):
        lines.append(
            "With each subject scored by a calibration on the others, it "
            f"{saved.target.phrases['held_out'].format(**score)}."
        )
    elif why := found.get("unscored"):
        lines.append(f"These samples cannot show how well it does there, since they {why}.")
    else:
        lines.append("Only local samples with known classes can show how well it does there.")
    if "thresholds" in saved.arrays and (case := saved.target.stored()["positive"]):
        limit = saved.arrays["thresholds"][saved.classes.index(case)]
        aim = f"a specificity of {100 * saved.header['specificity']:g}%"
        lines.append(f"For {aim}, score_{case} from predict must be above {limit:.4g}, as before.")
    return lines
