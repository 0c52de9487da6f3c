"""The sentences that are the same for a number and for a time to an event."""

from typing import Any

from dcltool.engine.targets import target_of
from dcltool.errors import and_list, counted, listing
from dcltool.io.saved_model import SavedModel
from dcltool.report.phrases import with_interval
from dcltool.validation.verdict import gain_verdict


def added_value(summary: dict[str, Any], found: dict[str, Any]) -> str:
    metric, names = target_of(summary).primary, and_list(found["columns"])
    alone, together = (with_interval(found[part][metric.name]) for part in ("alone", "together"))
    among = (
        f" That is among the {counted(found['subjects'], 'subject')} with a value for each of "
        f"those, which leaves out {counted(found['left_out'], 'sample')}."
    ) * bool(found["left_out"])
    return (
        f"The measurements {gain_verdict(gain := found['added'][metric.name])} what is known from "
        f"{names}.{among} A model of {names} alone had {metric.called} of {alone}. With the "
        f"measurements, it had {together}. The gain is {with_interval(gain)}."
    )


def baseline_lines(summary: dict[str, Any]) -> list[str]:
    found = summary["metrics"].get("covariates")
    return [added_value(summary, found)] if found else []


def detail_rows(summary: dict[str, Any]) -> list[tuple[str, ...]]:
    return []


def describe_calibration(saved: SavedModel) -> list[str]:
    """What `calibrate` did."""
    found, metric = saved.header["calibration"], saved.target.primary
    what = "with a known outcome"
    if found["basis"] == "mix":
        what = "taken to be like the training patients. If they are not, the predictions are off"
    lines = [
        f"Calibrated on {counted(found['subjects'], 'subject')}, {what}. The model is now for that "
        f"laboratory alone. Its preprocessing takes {found['log']}."
    ]
    if lacking := found["not_measured"]:
        lines.append(f"Left out, as missing or constant in the local samples: {listing(lacking)}.")
    if score := found.get(metric.name):
        said = saved.target.phrases["held_out"].format(**score)
        return [*lines, f"With each subject scored by a calibration on the others, it {said}."]
    if why := found.get("unscored"):
        return [*lines, f"These samples cannot show how well it does there, since they {why}."]
    return [*lines, "Only local samples with a known outcome can show how well it does there."]
