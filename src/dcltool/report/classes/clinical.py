"""The sentences on the clinical use of a test for classes."""

from typing import Any

from dcltool.errors import and_list, counted
from dcltool.report.phrases import share, with_interval
from dcltool.validation.verdict import gain_verdict


def clinical_lines(summary: dict[str, Any]) -> list[str]:
    metrics, lines = summary["metrics"], []
    if found := metrics.get("clinical_use"):
        theirs = summary.get("external", {}).get("metrics")
        turns = summary["validation"]["scheme"] == "cohort"
        where = "Across held-out cohorts" if turns else "In cross-validation" * bool(theirs)
        lines.append(_use(found, metrics, summary["positive"], where))
        if theirs:
            lines.append(
                _use(theirs["clinical_use"], theirs, summary["positive"], "In the separate cohort")
                + f" The AUC there was {with_interval(theirs['auc'])}. These are the figures to "
                "expect elsewhere."
            )
    lines += threshold_lines(metrics)
    return lines + ([added_value(metrics["covariates"])] if "covariates" in metrics else [])


def threshold_lines(metrics: dict[str, Any]) -> list[str]:
    found = metrics.get("at_specificity", {"per_class": {}})
    return [
        f"With the threshold for {name} set to a specificity of {100 * found['target']:g}% in "
        f"the training samples, held-out sensitivity was {share(rates['sensitivity'])}, at a "
        f"specificity of {share(rates['specificity'])}.{_values(rates)}"
        for name, rates in found["per_class"].items()
    ]


def _use(found: dict[str, Any], metrics: dict[str, Any], case: str, where: str) -> str:
    said = (
        f"{f'{where}, at' if where else 'At'} the model's cut-off, sensitivity for {case} was "
        f"{share(metrics['tpr'])} and specificity {share(metrics['tnr'])}."
    )
    cases = f"{100 * found['prevalence']:.3g}%"
    if found["stated"]:
        return f"{said} Suppose that {cases} of the people tested are {case}.{_values(found)}"
    return (
        f"{said} Here, {cases} of the samples are {case}.{_values(found)} These "
        "change where cases are rarer or commoner: give their share with --prevalence."
    )


def _values(found: dict[str, Any]) -> str:
    return "".join(
        f" Then {share(found[key])} of {kind} results are right, which is the {kind} predictive "
        "value."
        for key, kind in (("ppv", "positive"), ("npv", "negative"))
        if key in found
    ).replace("value. Then", "value. And")


def added_value(found: dict[str, Any]) -> str:
    names, added = and_list(found["columns"]), found["added"]
    alone, together = (
        f"a balanced accuracy of {found[part]['bsr']['value']:.2f} and an AUC of "
        f"{found[part]['auc']['value']:.2f}"
        for part in ("alone", "together")
    )
    among = (
        f" That is among the {counted(found['subjects'], 'subject')} "
        f"({counted(found['samples'], 'sample')}) with a value for each covariate. The "
        f"comparison leaves out {counted(found['left_out'], 'sample')} with a gap."
    ) * bool(found["left_out"])
    return (
        f"The measurements {gain_verdict(added['auc'])} what is known from {names}.{among} A model "
        f"of {names} alone gave {alone}. With the measurements, it gave {together}. The gain in "
        f"balanced accuracy is {with_interval(added['bsr'])}, and that in AUC "
        f"{with_interval(added['auc'])}."
    )
