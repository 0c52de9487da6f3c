"""An evaluation in plain words, for the terminal and the report."""

from collections.abc import Sequence
from textwrap import fill
from typing import Any

from dcltool.errors import counted, short

_METRICS = {
    "bsr": "Balanced success rate (BSR)",
    "auc": "Area under the ROC curve (AUC)",
    "early_late": "BSR of early against late",
    "tpr": "Sensitivity (TPR)",
    "tnr": "Specificity (TNR)",
    "fpr": "False positive rate (FPR)",
    "fnr": "False negative rate (FNR)",
    "brier": "Brier score (lower is better)",
}


def duration(seconds: float) -> str:
    """A rough time.

    >>> duration(0.4), duration(100), duration(12000)
    ('a few seconds', 'about 2 minutes', 'about 3 hours')
    """
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 1.5 * length:
            return f"about {counted(round(seconds / length), unit)}"
    return f"about {round(seconds, -1):.0f} seconds" if seconds > 5 else "a few seconds"


def with_interval(score: dict[str, Any]) -> str:
    return "{:.3f} ({:.2f} to {:.2f})".format(score["value"], *score["ci"])


def aligned(rows: Sequence[Sequence[str]], left: int = 1) -> list[str]:
    """Lines of a table, whose first `left` columns are text and the others numbers."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell.ljust(width) if i < left else cell.rjust(width)
            for i, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]


def warning_lines(summary: dict[str, Any]) -> list[str]:
    return [f"Warning: {c['text']}" for c in summary["checks"] if c["status"] == "warning"]


def scheme_text(validation: dict[str, Any]) -> str:
    return {
        "kfold": f"{validation['folds']}-fold cross-validation by subject, "
        f"{counted(validation['repeats'], 'repeat')},",
        "loso": "Leave-one-subject-out cross-validation",
        "batch": f"Leave-one-batch-out cross-validation, over {validation['folds']} batches,",
    }[validation["scheme"]]


def protocol(summary: dict[str, Any]) -> str:
    validation, training, test = summary["validation"], summary["input"], summary["test"]
    size = f"{counted(training['samples'], 'sample')} of {counted(training['subjects'], 'subject')}"
    if validation["protocol"] == "frozen-model":
        return (
            f"One frozen model, fitted on {size}, was applied to a separate cohort: "
            f"{counted(test['samples'], 'sample')} of {counted(test['subjects'], 'subject')}."
        )
    scheme = scheme_text(validation)
    if validation["protocol"] == "carried-features":
        return (
            f"Only the {counted(len(validation['carried_features']), 'feature')} selected on "
            f"{size} were carried over; this is not a frozen model. {scheme} then retrained the "
            f"rest in the test cohort: {counted(test['samples'], 'sample')} of "
            f"{counted(test['subjects'], 'subject')}."
        )
    fixed = "the list of candidates" if "discovery" in summary else "the choice of the panel"
    steps = f"Every step but {fixed}" if summary["panel"] else "Every step"
    return f"{scheme} on {size}. {steps} was refitted without the held-out subjects."


def metric_rows(summary: dict[str, Any]) -> list[tuple[str, str, str, str, str]]:
    """Name, value, interval, chance and p, as text, for every metric that is one number."""
    metrics = summary["metrics"]
    names, rows = dict(_METRICS), []
    if (case := summary["positive"]) is not None:
        (control,) = (name for name in summary["classes"] if name != case)
        names["tpr"] += f": {short(case)} found"
        names["tnr"] += f": {short(control)} recognised"
        names["fpr"] += f": {short(control)} called wrongly"
        names["fnr"] += f": {short(case)} missed"
    for key in dict.fromkeys([*_METRICS, *metrics]):
        if isinstance(metric := metrics.get(key), dict) and "value" in metric:
            chance, p = metric.get("chance"), metric.get("p_value")
            rows.append(
                (
                    names.get(key, key),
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


def clinical_lines(metrics: dict[str, Any]) -> list[str]:
    def share(score: dict[str, Any]) -> str:
        return "{:.0%} ({:.0%} to {:.0%})".format(score["value"], *score["ci"])

    lines = []
    if found := metrics.get("at_specificity"):
        lines += [
            f"With the threshold for {name} set to a specificity of {100 * found['target']:g}% in "
            f"each training fold, held-out sensitivity was {share(rates['sensitivity'])}, at a "
            f"specificity of {share(rates['specificity'])}."
            for name, rates in found["per_class"].items()
        ]
    if found := metrics.get("covariates"):
        names, added = ", ".join(found["columns"]), found["added"]
        low, high = added["auc"]["ci"]
        finding = (
            "add to" if low > 0 else "do worse than" if high < 0 else "are not shown to add to"
        )
        among = (
            f" That is among the {counted(found['subjects'], 'subject')} "
            f"({counted(found['samples'], 'sample')}) with a value for each covariate. The "
            f"comparison leaves out {counted(found['left_out'], 'sample')} with a gap."
        ) * bool(found["left_out"])
        lines.append(
            f"The measurements {finding} {names}.{among} Alone, the columns give a BSR of "
            f"{found['alone']['bsr']['value']:.3f} and an AUC of "
            f"{found['alone']['auc']['value']:.3f}. Adding the measurements changes the BSR by "
            f"{with_interval(added['bsr'])} and the AUC by {with_interval(added['auc'])}."
        )
    return lines


def stability_text(summary: dict[str, Any]) -> str:
    if not (discovery := summary.get("discovery")):
        return ""
    index, panel = discovery["stability_index"], discovery["panel"]
    steady = sum(row["frequency"] >= 0.8 for row in panel)
    meaning = "Other patients would give a largely different panel."
    if index >= 0.4:
        meaning = (
            "The panel is stable." if index > 0.75 else "Other patients would change part of it."
        )
    bsr = summary["metrics"]["bsr"]
    doubt = not summary["verdict"]["signal"] and bsr["ci"][0] <= bsr["chance"]
    return ("With no signal shown, this panel may be noise. " if doubt else "") + (
        f"{steady} of the panel's {counted(len(panel), 'feature')} recurred in at least 80% of the "
        f"folds. Its stability index is {index:.2f}, where 1 is the same panel in every fold and 0 "
        f"a random one. {meaning}"
    )


def _panel_lines(summary: dict[str, Any]) -> list[str]:
    if not (discovery := summary.get("discovery")):
        return []
    rows = [
        (
            short(row["name"]),
            f"{row['direction']} in {short(row['class'])}",
            f"{row['effect_size']:+.2f}",
            f"{row['frequency']:.0%}",
        )
        for row in discovery["panel"]
    ]
    table = aligned([("Panel", "", "effect size", "of folds"), *rows], left=2)
    return [*table, "", fill(stability_text(summary), 100), ""]


def plain_summary(summary: dict[str, Any]) -> str:
    rows = [("", "value", "95% interval", "chance", "p"), *metric_rows(summary)]
    rows += [
        (f"Correct in {name}", f"{rate['value']:.3f}", "{:.3f}–{:.3f}".format(*rate["ci"]), "", "")
        for name, rate in summary["metrics"]["bsr"]["per_class"].items()
    ]
    shown = 5 if summary["validation"]["permutations"] else 4
    opening = ["{headline}. {evidence}".format(**summary["verdict"]), *warning_lines(summary)]
    lines = [f"{fill(text, 100)}\n" for text in opening]
    lines += [*aligned([row[:shown] for row in rows]), ""]
    lines += [f"{fill(text, 100)}\n" for text in clinical_lines(summary["metrics"])]
    lines += _panel_lines(summary)
    if summary["positive"] is not None:
        guess = " (a guess: --positive names the class to detect)" * summary["positive_guessed"]
        lines.append(f"Positive class: {summary['positive']}{guess}")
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
