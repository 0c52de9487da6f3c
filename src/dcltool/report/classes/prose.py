"""The sentences of a methods section that speak of classes."""

from typing import Any

from dcltool.errors import and_list, counted
from dcltool.report.phrases import share, with_interval


def outcome(summary: dict[str, Any]) -> list[str]:
    roles, case, sizes = summary["roles"], summary["positive"], summary["input"]["per_class"]
    classes = [f"{name} ({counted(size['subjects'], 'subject')})" for name, size in sizes.items()]
    how = "cut into" if roles["bins"] else "with"
    return [
        f"The outcome was “{roles['label']}”, {how} the classes {and_list(classes)}.",
        *[f"The class to detect was {case}."] * (case is not None),
    ]


def measures(summary: dict[str, Any], shown: dict[str, str]) -> list[str]:
    """`shown` has each metric with its interval."""
    metrics, several = summary["metrics"], summary["positive"] is None
    sentences = [
        "Each sample was assigned to the class with the highest score.",
        "The balanced accuracy (BSR), which is the mean of the classes' true positive rates, was "
        f"{shown['bsr']}, against a chance level of {metrics['bsr']['chance']:.2f}. The area under "
        f"the ROC curve (AUC){', averaged over each class against the rest,' * several} was "
        f"{shown['auc']}.",
    ]
    if "tpr" in metrics:
        sentences.append(
            f"Sensitivity was {share(metrics['tpr'])} and specificity {share(metrics['tnr'])}."
        )
    if "early_late" in metrics:
        sentences.append(
            f"Early (up to {summary['roles']['cut']:g}) and late samples were told apart with a "
            f"balanced accuracy of {with_interval(metrics['early_late'])}."
        )
    if "brier" in metrics:
        sentences.append(
            "Calibration was assessed by a calibration curve and by the Brier score, which was "
            f"{with_interval(metrics['brier'])} with the classes weighted equally."
        )
    return sentences + _clinical(metrics)


def external(metrics: dict[str, Any]) -> list[str]:
    """What else a separate cohort showed."""
    rates = [
        f"{name} {share(metrics[key])}"
        for key, name in (("tpr", "sensitivity"), ("tnr", "specificity"))
        if key in metrics
    ]
    area = f"There, the AUC was {with_interval(metrics['auc'])}"
    return [f"{and_list([area, *rates])}."]


def _clinical(metrics: dict[str, Any]) -> list[str]:
    sentences = []
    if use := metrics.get("clinical_use"):
        kinds = (
            (key, kind) for key, kind in (("ppv", "positive"), ("npv", "negative")) if key in use
        )
        values = [f"the {kind} predictive value was {share(use[key])}" for key, kind in kinds]
        whose = "an assumed prevalence" if use["stated"] else "the cohort's own prevalence"
        sentences.append(f"At {whose} of {100 * use['prevalence']:.3g}%, {and_list(values)}.")
        sentences += ["Net benefit was shown by a decision curve."] * ("decision_curve" in use)
    if found := metrics.get("at_specificity"):
        sentences += [
            f"A further threshold for {name} was set in each training set, by inner "
            f"cross-validation, for a specificity of {100 * found['target']:g}%. It gave a "
            f"sensitivity of {share(rates['sensitivity'])} and a specificity of "
            f"{share(rates['specificity'])}."
            for name, rates in found["per_class"].items()
        ]
    if found := metrics.get("covariates"):
        sentences.append(
            f"In the {counted(found['subjects'], 'subject')} with complete clinical data, a "
            f"logistic model of {and_list(found['columns'])} alone had an AUC of "
            f"{with_interval(found['alone']['auc'])}. Adding the measurements changed that by "
            f"{with_interval(found['added']['auc'])}."
        )
    return sentences
