"""How the classes did in each held-out cohort, in sentences."""

from typing import Any

from dcltool.errors import and_list, short
from dcltool.report.classes.clinical import added_value, threshold_lines
from dcltool.report.cohorts import OPENINGS, marker_sentences
from dcltool.report.phrases import percent, share, with_interval
from dcltool.validation.classes.findings import best_area, missed_classes
from dcltool.validation.findings import EMPTY, Metrics


def account(metrics: Metrics, summary: dict[str, Any]) -> tuple[str, str]:
    """The finding, and the reasons for it."""
    sizes = [f"{size['subjects']:,} “{short(name)}”" for name, size in metrics["per_class"].items()]
    said, local = [f"Its subjects are {and_list(sizes)}."], metrics.get("calibrated")
    if metrics["finding"] == EMPTY:
        return OPENINGS[EMPTY], f"{said[0]} A model without markers scores chance."
    if "correct" in metrics:
        said.append(f"The frozen model got {share(metrics['correct'])} of them right.")
        said += (
            [f"Calibrated on others of them, it got {share(local['correct'])}."] if local else []
        )
    else:
        area = best_area(metrics)
        then = f" frozen, and {with_interval(area)} once calibrated" * (area is not metrics["auc"])
        said.append(f"The AUC was {with_interval(metrics['auc'])}{then}.")
        said.append(f"At the frozen cut-off, {_rates(metrics)}.")
        said += [f"Calibrated on its other patients, {_rates(local)}."] if local else []
    said += [f"The model hardly recognises {short(name)}." for name in missed_classes(metrics)]
    if not local and summary["recipe"]["correction"] is None:
        said.append("It has too few subjects to calibrate on.")
    said += marker_sentences(metrics["markers"], True) if "markers" in metrics else []
    said += threshold_lines(metrics)
    said += [added_value(metrics["covariates"])] if "covariates" in metrics else []
    return OPENINGS.get(metrics["finding"], ""), " ".join(said)


def _rates(metrics: Metrics) -> str:
    if "tpr" in metrics:
        found, cleared = (percent(metrics[key]["value"]) for key in ("tpr", "tnr"))
        return f"sensitivity was {found} and specificity {cleared}"
    rates = metrics["bsr"]["per_class"].items()
    return "the model recognised " + and_list(
        [f"{percent(r['value'])} of {short(n)}" for n, r in rates]
    )
