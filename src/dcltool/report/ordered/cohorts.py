"""How a number or a risk did in each held-out cohort, in sentences."""

from typing import Any

from dcltool.engine.targets import target_of
from dcltool.errors import counted
from dcltool.report.cohorts import OPENINGS, marker_sentences
from dcltool.report.ordered.wording import added_value
from dcltool.report.phrases import percent, with_interval
from dcltool.validation.findings import EMPTY, Metrics


def account(metrics: Metrics, summary: dict[str, Any]) -> tuple[str, str]:
    """The finding, and the reasons for it."""
    metric, local = (target := target_of(summary)).primary, metrics.get("calibrated")
    size = f"It has {counted(metrics['subjects'], 'subject')}"
    if "events" in metrics:
        said = [f"{size}, of whom {metrics['events']:,} had the event."]
    else:
        said = ["{}, with outcomes from {min:.4g} to {max:.4g}.".format(size, **metrics["outcome"])]
    if metrics["finding"] == EMPTY:
        return OPENINGS[EMPTY], f"{said[0]} A model without markers scores chance."
    if metric.name not in metrics:
        return "It cannot be scored.", f"{said[0]} No patient there comes before another."
    said.append(f"Frozen, the model had {metric.called} of {with_interval(metrics[metric.name])}.")
    for other in (each for each in target.metrics if each.name == "spearman"):
        said.append(f"Its {other.label} was {with_interval(metrics[other.name])}.")
    said += [
        f"At {point['horizon']:g}, it predicted {percent(point['predicted'])} without the event, "
        f"and there were {percent(point['observed'])}."
        for point in metrics.get("calibration", [])[-1:]
    ]
    if local:
        said.append(
            f"Calibrated on its other patients, it had {with_interval(local[metric.name])}."
        )
    elif summary["recipe"]["correction"] is None:
        said.append("It has too few subjects to calibrate on.")
    said += marker_sentences(metrics["markers"], False) if "markers" in metrics else []
    said += [added_value(summary, metrics["covariates"])] if "covariates" in metrics else []
    return OPENINGS.get(metrics["finding"], ""), " ".join(said)
