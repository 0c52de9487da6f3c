"""An evaluation in plain words, for the terminal and the report."""

from textwrap import fill
from typing import Any

from dcltool.errors import counted

_METRICS = {
    "bsr": "Balanced success rate (BSR)",
    "auc": "Area under the ROC curve (AUC)",
    "early_late": "BSR of early against late",
    "tpr": "Sensitivity (TPR)",
    "tnr": "Specificity (TNR)",
    "fpr": "False positive rate (FPR)",
    "fnr": "False negative rate (FNR)",
}


def verdict(summary: dict[str, Any]) -> tuple[bool, str, str]:
    """Whether the score is shown to beat chance, a headline, and the evidence for it."""
    bsr, validation = summary["metrics"]["bsr"], summary["validation"]
    (low, high), shuffles = bsr["ci"], validation["permutations"]
    frozen = validation["scheme"] == "test"
    evidence = (
        f"The model classified {bsr['value']:.0%} of held-out samples correctly, counting each "
        f"class equally (95% interval {low:.0%} to {high:.0%}). Guessing gives "
        f"{bsr['chance']:.0%}. "
    )
    above = low > bsr["chance"]
    if not shuffles:
        evidence += "No permutation test was run."
    else:
        as_well = round(bsr["p_value"] * (shuffles + 1)) - 1
        evidence += (
            f"With the labels shuffled, {as_well} of {counted(shuffles, 'run')} did as well "
            f"(p = {bsr['p_value']:.3g})."
        )
        if shuffles >= 19:
            above = bsr["p_value"] <= 0.05 and bsr["value"] > bsr["chance"]
        else:
            above = above and not as_well
            evidence += " It takes 19 or more shuffles to reach p = 0.05."
    if not above:
        return False, "Not distinguishable from chance", evidence
    if summary["panel"] and not summary["test"]:
        return False, "Above chance, if the panel was chosen on other patients", evidence
    # One lucky feature can carry every fold of a single pass, which no interval shows.
    if shuffles < 19 and validation["repeats"] < 3 and not frozen:
        evidence += " One pass over the data can score this well by luck: add --permutations 99."
        return False, "Above chance, but not confirmed", evidence
    return True, "Better than chance", evidence


def protocol(summary: dict[str, Any]) -> str:
    validation, training, test = summary["validation"], summary["input"], summary["test"]
    size = f"{counted(training['samples'], 'sample')} of {counted(training['subjects'], 'subject')}"
    if validation["protocol"] == "frozen-model":
        return (
            f"One frozen model, fitted on {size}, was applied to a separate cohort: "
            f"{counted(test['samples'], 'sample')} of {counted(test['subjects'], 'subject')}."
        )
    scheme = {
        "kfold": f"{validation['folds']}-fold cross-validation by subject, "
        f"{counted(validation['repeats'], 'repeat')},",
        "loso": "Leave-one-subject-out cross-validation",
        "batch": f"Leave-one-batch-out cross-validation, over {validation['folds']} batches,",
    }[validation["scheme"]]
    if validation["protocol"] == "carried-features":
        return (
            f"Only the {counted(len(validation['carried_features']), 'feature')} selected on "
            f"{size} were carried over; this is not a frozen model. {scheme} then retrained the "
            f"rest in the test cohort: {counted(test['samples'], 'sample')} of "
            f"{counted(test['subjects'], 'subject')}."
        )
    steps = "Every step but the choice of the panel" if summary["panel"] else "Every step"
    return f"{scheme} on {size}. {steps} was refitted without the held-out subjects."


def metric_rows(summary: dict[str, Any]) -> list[tuple[str, str, str, str, str]]:
    """Name, value, interval, chance and p, as text, for every metric that is one number."""
    metrics = summary["metrics"]
    rows = []
    for key in dict.fromkeys([*_METRICS, *metrics]):
        if isinstance(metric := metrics.get(key), dict) and "value" in metric:
            chance, p = metric.get("chance"), metric.get("p_value")
            rows.append(
                (
                    _METRICS.get(key, key),
                    f"{metric['value']:.3f}",
                    "{:.3f}–{:.3f}".format(*metric["ci"]) if "ci" in metric else "",
                    "" if chance is None else f"{chance:.3f}",
                    "" if p is None else f"{p:.3g}",
                )
            )
    return rows


def tuning_lines(summary: dict[str, Any]) -> list[str]:
    return [
        f"Tuned {name}: " + ", ".join(f"{v} in {counted(n, 'fold')}" for v, n in counts.items())
        for name, counts in summary["validation"]["tuned"].items()
    ]


def plain_summary(summary: dict[str, Any]) -> str:
    _, headline, evidence = verdict(summary)
    rows = [("", "value", "95% interval", "chance", "p"), *metric_rows(summary)]
    rows += [
        (f"Correct in {name}", f"{rate['value']:.3f}", "{:.3f}–{:.3f}".format(*rate["ci"]), "", "")
        for name, rate in summary["metrics"]["bsr"]["per_class"].items()
    ]
    width = max(len(row[0]) for row in rows)
    shown = 5 if summary["validation"]["permutations"] else 4
    table = [
        f"{row[0]:{width}}"
        + "".join(f"  {c:>{w}}" for c, w in zip(row[1:shown], (6, 12, 6, 7), strict=False))
        for row in rows
    ]
    lines = [fill(f"{headline}. {evidence}", 100), "", *map(str.rstrip, table), ""]
    if summary["positive"] is not None:
        lines.append(f"Positive class: {summary['positive']}")
    lines.append("Recipe: " + " → ".join(method["name"] for method in summary["methods"]))
    if "early_late" in summary["metrics"]:
        lines.append(f"Early: up to {summary['roles']['cut']:g}, by the predicted bin")
    lines += tuning_lines(summary)
    if not summary["roles"]["subject"]:
        lines.append("Subjects: no column, so each sample counts as a different person")
    if correction := summary["recipe"]["correction"]:
        columns = [summary["roles"]["batch"], *correction["params"].get("covariates", ())]
        lines.append(f"Corrected for: {', '.join(columns)}")
    if summary["panel"]:
        lines.append(
            f"Panel: {counted(len(summary['panel']['features']), 'feature')}, chosen elsewhere"
        )
    return "\n".join([*lines, fill(protocol(summary), 100)])
