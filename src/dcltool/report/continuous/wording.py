"""The sentences and rows that speak of a number."""

from typing import Any

import numpy as np
import pandas as pd

from dcltool.errors import short
from dcltool.io.saved_model import SavedModel
from dcltool.report.ordered.cohorts import account
from dcltool.report.ordered.wording import baseline_lines, describe_calibration, detail_rows
from dcltool.report.phrases import percent, share, signed
from dcltool.validation.prediction_score import PredictionScore

__all__ = ["account", "describe_calibration", "detail_rows"]
EFFECT = "correlation"


def metric_names(summary: dict[str, Any]) -> dict[str, str]:
    return {
        "r2": "Share of the variance explained (R²)",
        "rmse": "Root mean square error (RMSE)",
        "mae": "Mean absolute error (MAE)",
        "spearman": "Rank correlation (Spearman)",
        "coverage": "Share within the 95% prediction interval",
    }


def cohort_measures(summary: dict[str, Any]) -> dict[str, str]:
    return {"r2": "R²", "spearman": "Rank correlation", "mae": "MAE"}


def direction(summary: dict[str, Any], row: dict[str, Any]) -> str:
    verb = "rises" if row["direction"] == "up" else "falls"
    return f"{verb} with {short(summary['roles']['outcome'], 20)}"


def setting_lines(summary: dict[str, Any]) -> list[str]:
    said = "Outcome: {}, from {min:.4g} to {max:.4g}, with a median of {median:.4g}"
    return [said.format(summary["roles"]["outcome"], **summary["input"]["outcome"])]


def clinical_lines(summary: dict[str, Any]) -> list[str]:
    theirs = summary.get("external", {}).get("metrics")
    lines = [_errors(summary["metrics"], "In cross-validation, a" if theirs else "A")]
    lines += [_errors(theirs, "In the separate cohort, a")] if theirs else []
    return lines + baseline_lines(summary)


def _errors(metrics: dict[str, Any], opening: str) -> str:
    error, held = metrics["mae"], metrics["coverage"]
    said = (
        f"{opening} prediction was off by {signed(error['value'], '.3g')} on average, where giving "
        f"everyone the mean is off by {signed(error['chance'], '.3g')}. The "
        f"{percent(held['level'])} prediction intervals reached {signed(held['reach'], '.3g')} to "
        f"each side, and held for {share(held)} of the held-out samples."
    )
    return said + " They are too narrow for these patients." * (held["ci"][1] < held["level"])


def formula_heads(summary: dict[str, Any]) -> list[str]:
    return ["score"]


def formula_reading(summary: dict[str, Any], formula: dict[str, Any]) -> tuple[list[str], str]:
    """The note of the formula says how to read it."""
    predicted, low, high = (signed(value) for value in formula["example_result"].values())
    name = summary["roles"]["outcome"]
    return [], f"a predicted {name} of {predicted}, with a prediction interval of {low} to {high}"


def tally(saved: SavedModel, table: pd.DataFrame) -> str:
    if (predicted := table["predicted"].dropna()).empty:
        return "none"
    ends = " to ".join(dict.fromkeys(signed(end) for end in (predicted.min(), predicted.max())))
    reach = signed((table["high"] - table["predicted"]).max(), ".3g")
    return f"{short(saved.target.label)} {ends}, give or take {reach}"


def score_lines(found: PredictionScore) -> tuple[str, list[str]]:
    errors = found.predicted - found.target.y
    side = "high" if errors.mean() > 0 else "low"
    return "R²", [
        f"A prediction was off by {signed(np.abs(errors).mean(), '.3g')} on average. Taken "
        f"together, they ran {signed(abs(errors.mean()), '.3g')} too {side}."
    ]
