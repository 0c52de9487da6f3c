"""How each held-out cohort did, and why, in rows and sentences."""

from typing import Any

import pandas as pd

from dcltool.engine.profile import SHIFTED
from dcltool.engine.targets import target_of
from dcltool.errors import and_list, counted, short
from dcltool.report.classes.wording import added_value, threshold_lines
from dcltool.report.phrases import percent, share, with_interval
from dcltool.validation.classes.findings import (
    EMPTY,
    FAILED,
    HELD,
    LACKING,
    MOVED,
    REVERSED,
    UNCLEAR,
    WEAKER,
    Metrics,
    best_area,
    missed_classes,
)

_OPENINGS = {
    HELD: "The model held.",
    MOVED: "The cut-off moved.",
    WEAKER: "The markers are weaker here.",
    FAILED: "The markers did not replicate.",
    REVERSED: "The markers point the wrong way: check how the classes are coded here.",
    LACKING: "Most of the markers were not measured here.",
    EMPTY: "Without it, the others gave no markers.",
    UNCLEAR: "There are too few patients to tell whether the markers replicate.",
}
_MOST_NAMED = 4


def unit_of(summary: dict[str, Any]) -> str:
    return "batch" if summary["validation"]["scheme"] == "batch" else "cohort"


def scored_cohorts(summary: dict[str, Any]) -> dict[str, Metrics]:
    """By name. Empty, unless whole cohorts or batches were held out and the outcome is a class."""
    return summary["metrics"].get("by_cohort", {}) if target_of(summary).fixed_strata else {}


def rows_of(summary: dict[str, Any]) -> list[tuple[str, Metrics]]:
    """Each cohort held out in turn and their mean, any test cohort, and the cross-validation."""
    metrics, cohorts = summary["metrics"], scored_cohorts(summary)
    turns = [(name, each) for name, each in cohorts.items() if not each.get("test")]
    tests = [
        (f"{n} (set aside)" if turns else n, each)
        for n, each in cohorts.items()
        if each.get("test")
    ]
    together = "All batches" if unit_of(summary) == "batch" else "Mean"
    rows = [*turns, *[(together, metrics)] * (len(turns) > 1), *tests]
    if within := metrics.get("within_cohorts", None if turns else metrics):
        rows.append(("Within cohorts" if turns else "Within training", within))
    return rows


def cohort_view(summary: dict[str, Any]) -> dict[str, Any] | None:
    """A row's `scores` follow `measures`, first as frozen and then as calibrated."""
    if not (cohorts := scored_cohorts(summary)):
        return None
    measures = {"auc": "AUC", "bsr": "BSR"}
    measures |= {} if summary["positive"] is None else {"tpr": "Sensitivity", "tnr": "Specificity"}
    ways = ["frozen", *["calibrated"] * any("calibrated" in each for each in cohorts.values())]
    rows = [
        {
            "name": name,
            "own": "subjects" in each,
            "subjects": each.get("subjects", ""),
            "scores": [
                (each if way == "frozen" else each.get(way, {})).get(key)
                for way in ways
                for key in measures
            ],
            "finding": each.get("finding", "") or "one class only" * ("correct" in each),
        }
        for name, each in rows_of(summary)
    ]
    return {
        "unit": unit_of(summary),
        "ways": ways,
        "measures": [*measures.values()],
        "rows": rows,
        "accounts": {name: _account(each, summary) for name, each in cohorts.items()},
        "partly": len({"calibrated" in each for each in cohorts.values()}) > 1,
    }


def _account(metrics: Metrics, summary: dict[str, Any]) -> tuple[str, str]:
    """The finding, and the reasons for it."""
    sizes = [f"{size['subjects']:,} “{short(name)}”" for name, size in metrics["per_class"].items()]
    said, local = [f"Its subjects are {and_list(sizes)}."], metrics.get("calibrated")
    if metrics["finding"] == EMPTY:
        return _OPENINGS[EMPTY], f"{said[0]} A model without markers scores chance."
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
    said += _markers(metrics["markers"]) if "markers" in metrics else []
    said += threshold_lines(metrics)
    said += [added_value(metrics["covariates"])] if "covariates" in metrics else []
    return _OPENINGS.get(metrics["finding"], ""), " ".join(said)


def _rates(metrics: Metrics) -> str:
    if "tpr" in metrics:
        found, cleared = (percent(metrics[key]["value"]) for key in ("tpr", "tnr"))
        return f"sensitivity was {found} and specificity {cleared}"
    rates = metrics["bsr"]["per_class"].items()
    return "the model recognised " + and_list(
        [f"{percent(r['value'])} of {short(n)}" for n, r in rates]
    )


def _markers(found: dict[str, Any]) -> list[str]:
    count, compared, same = found["count"], found["compared"], found["same_direction"]
    said = [f"The model that scored it had {counted(count, 'marker')}."]
    if compared:
        among = "Of those," if compared == count else f"Of the {compared:,} that can be compared,"
        verb = "differs" if same == 1 else "differ"
        said.append(
            f"{among} {same:,} {verb} between the classes in the same direction as in training."
        )
        if found["strength"] > 0:
            said.append(
                f"On average, the effects are {found['strength']:.0%} of those in training."
            )
    if found["other_scale"]:
        said.append(
            "Most of them are on another scale than the model's, as if logged or in other units, "
            "so the frozen scores say little about the markers."
        )
    by = f"by over {SHIFTED:g} standard deviation"
    kinds = {
        "higher": f"Higher than in training patients of the same class, {by}",
        "lower": f"Lower than in training patients of the same class, {by}",
        "missing": "Missing far more often than in training",
    }
    for key in ["missing"] if found["other_scale"] else kinds:
        if names := found[key]:
            shown = [short(name.partition(";")[0], 24) for name in names[:_MOST_NAMED]]
            shown += [f"{len(names) - _MOST_NAMED:,} more"] * (len(names) > _MOST_NAMED)
            said.append(f"{kinds[key]}: {and_list(shown)}.")
    return said


def table_rows(view: dict[str, Any]) -> list[list[str]]:
    """For the terminal, which has room for the calibrated AUC and BSR only."""
    width = len(view["measures"])
    shown = [*range(width), *[width, width + 1] * (len(view["ways"]) > 1)]
    heads = [*view["measures"], "Calibrated: AUC", "BSR"][: len(shown)]
    rows = [[f"Held-out {view['unit']}", "", *heads]]
    for row in view["rows"]:
        scores = (row["scores"][i] for i in shown)
        rows.append(
            [
                short(row["name"], 31),
                row["finding"],
                *(f"{s['value']:.2f}" if s else "" for s in scores),
            ]
        )
    return rows


def marker_table(summary: dict[str, Any]) -> pd.DataFrame | None:
    """markers.tsv: a row for each feature and cohort."""
    if not (markers := summary.get("markers")):
        return None
    first = {"feature": markers["features"], "name": markers["names"], "class": markers["classes"]}
    parts = [
        pd.DataFrame(first | {"cohort": name} | own).astype(dict.fromkeys(own, float))
        for name, own in markers["cohorts"].items()
    ]
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)


def methods_sentences(summary: dict[str, Any]) -> list[str]:
    if not (cohorts := scored_cohorts(summary)):
        return []
    unit, metrics, said = unit_of(summary), summary["metrics"], []
    scores = [
        f"{with_interval(each['bsr'])} in {name}" for name, each in cohorts.items() if "bsr" in each
    ]
    said += [f"The balanced accuracy was {and_list(scores)}."] * (1 < len(scores) <= 12)
    if within := metrics.get("within_cohorts"):
        said.append(
            f"By cross-validation within the cohorts, it was {with_interval(within['bsr'])}."
        )
    for where, own in (
        ("", metrics),
        (" in the separate cohort", summary.get("external", {}).get("metrics", {})),
    ):
        if local := own.get("calibrated"):
            said.append(
                f"With each feature's mean and spread recalibrated on nine tenths of a held-out "
                f"{unit}'s subjects, and the other tenth scored in turn, the balanced accuracy"
                f"{where} was {with_interval(local['bsr'])}."
            )
    return said
