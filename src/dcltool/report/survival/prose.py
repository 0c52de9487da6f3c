"""The sentences of a methods section that speak of a time to an event."""

from typing import Any

from dcltool.errors import and_list, counted
from dcltool.report.ordered.wording import baseline_lines
from dcltool.report.phrases import with_interval


def outcome(summary: dict[str, Any]) -> list[str]:
    size, roles = summary["input"], summary["roles"]
    followed = size["median_follow_up"]
    return [
        f"The outcome was the time “{roles['time']}” to the event “{roles['event']}”, which "
        f"{counted(size['events'], 'subject')} had.",
        *(
            [f"The median follow-up was {followed:.4g}, by the reverse Kaplan–Meier method."]
            if followed
            else []
        ),
    ]


def _at_horizons(metrics: dict[str, Any], name: str) -> str:
    times = (f"{point['horizon']:.10g}" for point in metrics["calibration"])
    return and_list([f"{with_interval(metrics[f'{name}_at_{time}'])} at {time}" for time in times])


def measures(summary: dict[str, Any], shown: dict[str, str]) -> list[str]:
    """`shown` has each metric with its interval."""
    metrics, sentences = summary["metrics"], [f"Harrell's C-index was {shown['c_index']}."]
    if metrics["calibration"]:
        sentences.append(
            "With inverse probability of censoring weights, the cumulative/dynamic AUC was "
            f"{_at_horizons(metrics, 'auc')}, and the Brier score {_at_horizons(metrics, 'brier')}."
        )
    sentences.append(
        "The calibration slope, Breslow's baseline hazard and the tertiles that define three risk "
        "groups came from an inner cross-validation of each training set."
    )
    return sentences + external(metrics, "Among held-out patients") + baseline_lines(summary)


def external(metrics: dict[str, Any], where: str = "There") -> list[str]:
    kinds = {"per_sd": "per standard deviation of the risk", "high": "for high against low risk"}
    found = metrics["hazard_ratios"]
    said = [f"{with_interval(found[key])} {kind}" for key, kind in kinds.items() if key in found]
    return [f"{where}, the hazard ratio was {and_list(said)}."] if said else []
