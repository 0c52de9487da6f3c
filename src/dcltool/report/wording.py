"""An evaluation in plain words, for the terminal and the report."""

from collections.abc import Sequence
from textwrap import fill
from types import ModuleType
from typing import Any

from dcltool.engine.targets import target_of
from dcltool.errors import and_list, counted, short
from dcltool.report.cohorts import cohort_view, table_rows
from dcltool.report.formula_text import formula_view
from dcltool.report.modalities import modality_views
from dcltool.report.phrases import ends, number, p_text, scale_of, with_interval
from dcltool.report.result import target_part
from dcltool.validation.verdict import has_markers, stability_verdict, within


def _own(summary: dict[str, Any]) -> ModuleType:
    return target_part(target_of(summary).kind, "wording")


def people(cohort: dict[str, Any]) -> str:
    return f"{counted(cohort['samples'], 'sample')} of {counted(cohort['subjects'], 'subject')}"


def aligned(rows: Sequence[Sequence[str]], left: int = 1) -> list[str]:
    """Lines of a table, whose first `left` columns are text and the others numbers."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.ljust] * left + [str.rjust] * len(widths)
    padded = ([pad(c, w) for pad, c, w in zip(pads, row, widths, strict=False)] for row in rows)
    return ["  ".join(cells).rstrip() for cells in padded]


def warning_lines(summary: dict[str, Any]) -> list[str]:
    return [f"Warning: {c['text']}" for c in summary["checks"] if c["status"] == "warning"]


def scheme_text(validation: dict[str, Any]) -> str:
    return {
        "kfold": f"{validation['folds']}-fold cross-validation by subject, "
        f"{counted(validation['repeats'], 'repeat')},",
        "loso": "Leave-one-subject-out cross-validation",
        "batch": f"Leave-one-batch-out cross-validation, over {validation['folds']} batches,",
        "cohort": f"Leave-one-cohort-out validation, over {validation['folds']} cohorts,",
    }[validation["scheme"]]


def protocol(summary: dict[str, Any]) -> str:
    validation, size, test = summary["validation"], people(summary["input"]), summary["test"]
    if validation["protocol"] == "frozen-model":
        applied = f"was applied to a separate cohort: {people(test)}"
        return f"One frozen model, fitted on {size}, {applied}."
    scheme = scheme_text(validation)
    if validation["protocol"] == "carried-features":
        return (
            f"Only the {counted(len(validation['carried_features']), 'feature')} selected on "
            f"{size} were carried over; this is not a frozen model. {scheme} then retrained the "
            f"rest in the test cohort: {people(test)}."
        )
    fixed = "the list of candidates" if "discovery" in summary else "the choice of the panel"
    steps = f"Every step but {fixed}" if summary["panel"] else "Every step"
    return f"{scheme} on {size}. {steps} was refitted without the held-out subjects."


def where(summary: dict[str, Any]) -> str:
    """What the main scores are, if they could be taken for others in the report."""
    if summary["validation"]["scheme"] == "cohort":
        return "mean over the held-out cohorts"
    return "cross-validation in the training cohort" * ("external" in summary)


def metric_rows(summary: dict[str, Any]) -> list[tuple[str, str, str, str, str]]:
    """Name, value, interval, chance and p, as text, for every metric that is one number."""
    metrics = summary["metrics"]
    names, rows = _own(summary).metric_names(summary), []
    for key in dict.fromkeys([*names, *metrics]):
        if (
            isinstance(metric := metrics.get(key), dict)
            and "value" in metric
            and key != "by_cohort"
        ):
            like = scale_of(key, metric)
            chance = number(metric["chance"], like) if "chance" in metric else ""
            interval = ends(metric, like) if "ci" in metric else ""
            p = "" if metric.get("p_value") is None else p_text(metric["p_value"])
            rows.append((names.get(key, key), number(metric["value"], like), interval, chance, p))
    return rows


def tuning_lines(summary: dict[str, Any]) -> list[str]:
    return [
        f"Tuned {name}: " + ", ".join(f"{v} in {counted(n, 'fold')}" for v, n in counts.items())
        for name, counts in summary["validation"]["tuned"].items()
    ]


def ladder_rows(summary: dict[str, Any]) -> list[tuple[str, str, str]]:
    """Each smaller panel and then the full one, with the score and its interval, as text."""
    size, name = len(summary.get("discovery", {}).get("panel", ())), target_of(summary).primary.name
    if size < 2:
        return []
    smaller = (rung for rung in within(summary)[f"{name}_by_size"] if rung["size"] < size)
    rungs = [(f"Top {rung['size']}", rung) for rung in smaller]
    return [
        (title, number(score["value"]), ends(score))
        for title, score in [*rungs, (f"All {size}", within(summary)[name])]
    ]


def ladder_verdict(summary: dict[str, Any]) -> str:
    if not ladder_rows(summary) or not has_markers(summary):
        return ""
    panel, size = summary["discovery"]["panel"], summary["discovery"]["smallest_within_noise"]
    if size == len(panel):
        return "No smaller panel scores within noise of the full one."
    metric, own = target_of(summary).primary, within(summary)
    rung = next(rung for rung in own[f"{metric.name}_by_size"] if rung["size"] == size)
    how = "better than" if metric.beats(rung, own[metric.name]["value"]) else "within noise of"
    names = f" ({and_list([short(row['name']) for row in panel[:size]])})" * (size <= 5)
    return (
        f"The smallest panel that scores {how} the full one has "
        f"{counted(size, 'feature')}{names}. For its formula, run again with --max-features {size}."
    )


def effect(row: dict[str, Any]) -> str:
    """Of a feature in the panel."""
    if "hazard_ratio" not in row:
        return f"{row['effect_size']:+.2f}"
    interval = [row["hazard_ratio_low"], row["hazard_ratio_high"]]
    return with_interval({"value": row["hazard_ratio"], "ci": interval}, row["hazard_ratio"])


def _panel_lines(summary: dict[str, Any]) -> list[str]:
    if not (discovery := summary.get("discovery")):
        return []
    rows = [("Panel", "", (own := _own(summary)).EFFECT, "FDR", "chosen in folds")]
    for row in discovery["panel"]:
        numbers = effect(row), p_text(row["fdr"]), f"{row['frequency']:.0%}"
        rows.append((short(row["name"], 40), own.direction(summary, row), *numbers))
    table = aligned(rows, left=2) if discovery["panel"] else ["The panel is empty."]
    head, texts = ("Smaller panels", target_of(summary).primary.label, "95% interval"), []
    if formula := formula_view(summary):
        texts = [*formula["lines"], " ".join(formula["rules"])] * (len(formula["lines"]) == 1)
        texts.append(f"formula.tsv has the exact weights and limits. {formula['note']}")
    blocks = [
        "\n".join(table),
        fill(stability_verdict(summary), 100),
        "\n".join(aligned([head, *ladder])) if (ladder := ladder_rows(summary)) else "",
        fill(ladder_verdict(summary), 100),
        "\n".join(fill(text, 100, break_on_hyphens=False) for text in texts if text),
    ]
    return [f"{block}\n" for block in blocks if block]


def plain_summary(summary: dict[str, Any]) -> str:
    own = _own(summary)
    rows = [
        (where(summary).capitalize(), "value", "95% interval", "chance", "p"),
        *metric_rows(summary),
    ]
    rows += own.detail_rows(summary)
    shown = 5 if summary["validation"]["permutations"] else 4
    opening = ["{headline}. {evidence}".format(**summary["verdict"]), *warning_lines(summary)]
    lines = [f"{fill(text, 100)}\n" for text in opening]
    if view := cohort_view(summary):
        lines += [*aligned(table_rows(view), left=2), ""]
    lines += [*aligned([row[:shown] for row in rows]), ""]
    lines += [f"{fill(text, 100)}\n" for text in own.clinical_lines(summary)]
    for each in modality_views(summary):
        lines += [*aligned(each["rows"]), "", f"{fill(each['finding'], 100)}\n"]
    lines += _panel_lines(summary)
    lines += own.setting_lines(summary)
    lines.append("Recipe: " + " → ".join(method["name"] for method in summary["methods"]))
    lines += tuning_lines(summary)
    if not summary["roles"]["subject"]:
        lines.append("Subjects: no column, so each sample counts as a different person")
    if correction := summary["recipe"]["correction"]:
        columns = [summary["roles"]["batch"], *correction["params"].get("covariates", ())]
        lines.append(f"Corrected for: {', '.join(columns)}")
    if "include" in summary:
        lines.append(f"Clinical columns in the model: {', '.join(summary['include'])}")
    if summary["panel"]:
        lines.append(
            f"Panel: {counted(len(summary['panel']['features']), 'feature')}, chosen elsewhere"
        )
    return "\n".join([*lines, fill(protocol(summary), 100)])
