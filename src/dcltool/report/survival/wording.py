"""The sentences and rows that speak of a time to an event."""

from typing import Any

import pandas as pd

from dcltool.engine.survival.outlook import GROUPS
from dcltool.errors import and_list, counted, listing
from dcltool.io.saved_model import SavedModel
from dcltool.report.ordered.cohorts import account
from dcltool.report.ordered.wording import baseline_lines, describe_calibration, detail_rows
from dcltool.report.phrases import percent, share, signed, with_interval
from dcltool.validation.prediction_score import PredictionScore

__all__ = ["account", "describe_calibration", "detail_rows"]
EFFECT = "hazard ratio"


def metric_names(summary: dict[str, Any]) -> dict[str, str]:
    times = [f"{each:.10g}" for each in summary["horizons"]]
    names = {"c_index": "Harrell's C-index"} | {f"auc_at_{t}": f"AUC at time {t}" for t in times}
    return names | {f"brier_at_{t}": f"Brier score at time {t} (lower is better)" for t in times}


def cohort_measures(summary: dict[str, Any]) -> dict[str, str]:
    last = f"{summary['horizons'][-1]:.10g}"
    at = {f"brier_at_{last}": f"Brier at {last}", f"auc_at_{last}": f"AUC at {last}"}
    return {"c_index": "C-index"} | at


def direction(summary: dict[str, Any], row: dict[str, Any]) -> str:
    return f"high is {'worse' if row['direction'] == 'up' else 'better'}"


def coding(column: str, size: dict[str, Any]) -> str:
    yes, no = ([value for value, event in size["coding"].items() if event == own] for own in (1, 0))
    return f"In {column!r}, {listing(yes)} means an event" + f", and {listing(no)} none" * bool(no)


def setting_lines(summary: dict[str, Any]) -> list[str]:
    size = summary["input"]
    lines = [
        f"Events: {size['events']:,} of {counted(size['subjects'], 'subject')}. "
        f"{coding(summary['event'], size)}"
    ]
    scored = [point["horizon"] for point in summary["metrics"]["calibration"]]
    if unscored := [f"{each:g}" for each in summary["horizons"] if each not in scored]:
        lines.append(
            f"No score at time {and_list(unscored)}: it takes events before, and patients after"
        )
    return lines


def clinical_lines(summary: dict[str, Any]) -> list[str]:
    theirs = summary.get("external", {}).get("metrics")
    lines = _groups(summary, summary["metrics"], "In cross-validation, the" if theirs else "The")
    lines += _groups(summary, theirs, "In the separate cohort, the") if theirs else []
    return baseline_lines(summary) + lines


def _groups(summary: dict[str, Any], metrics: dict[str, Any], opening: str) -> list[str]:
    groups, ratios, said = metrics["risk_groups"], metrics["hazard_ratios"], []
    if "high" in ratios:
        said.append(
            f"{opening} high-risk group had {with_interval(ratios['high'])} times the hazard of "
            "the low-risk group."
        )
    elif "per_sd" in ratios:
        said.append(
            f"{opening} hazard ratio per standard deviation of the risk was "
            f"{with_interval(ratios['per_sd'])}."
        )
    ends = [groups[name]["at_horizons"] for name in ("low", "high") if name in groups]
    known = [(h, *own) for h, *own in zip(summary["horizons"], *ends, strict=True) if all(own)]
    if len(ends) == 2 and known:
        horizon, low, high = known[-1]
        said.append(
            f"At time {horizon:g}, {share(low)} of the low-risk patients were without the event, "
            f"and {share(high)} of the high-risk ones."
        )
    return [" ".join(said)] if said else []


def group_rows(summary: dict[str, Any], metrics: dict[str, Any]) -> list[list[str]]:
    """The table of risk groups, whose first row is its heading."""
    times = (f"Without the event at {each:g}" for each in summary["horizons"])
    rows = [["Risk", "Subjects", "Events", "Hazard ratio", "Median time", *times]]
    for name, own in metrics["risk_groups"].items():
        ratio = metrics["hazard_ratios"].get(name)
        rows.append(
            [
                *(name, f"{own['subjects']:,}", f"{own['events']:,}"),
                with_interval(ratio) if ratio else "1" if name == "low" else "",
                "not reached" if own["median"] is None else signed(own["median"]),
                *(share(each) if each else "not followed" for each in own["at_horizons"]),
            ]
        )
    return rows


def formula_heads(summary: dict[str, Any]) -> list[str]:
    return ["score"]


def formula_reading(summary: dict[str, Any], formula: dict[str, Any]) -> tuple[list[str], str]:
    """The note of the formula says how to read it."""
    _, *chances, group = formula["example_result"].values()
    each = (
        f"{percent(c)} at time {h:g}" for c, h in zip(chances, summary["horizons"], strict=True)
    )
    return [], f"a {group} risk, and a chance of being without the event of {and_list([*each])}"


def tally(saved: SavedModel, table: pd.DataFrame) -> str:
    return ", ".join(f"{name} risk {(table['risk_group'] == name).sum():,}" for name in GROUPS)


def score_lines(found: PredictionScore) -> tuple[str, list[str]]:
    return "C-index", [
        f"That rests on {counted(int(found.target.y['event'].sum()), 'sample')} with an event."
    ]
