"""How each held-out cohort did, and why, in rows and sentences."""

from typing import Any

import pandas as pd

from dcltool.engine.profile import SHIFTED
from dcltool.engine.targets import target_of
from dcltool.errors import and_list, counted, short
from dcltool.io.modalities import with_modality
from dcltool.report.phrases import number, with_interval
from dcltool.report.result import target_part
from dcltool.validation.findings import (
    EMPTY,
    FAILED,
    HELD,
    LACKING,
    LEVEL,
    MOVED,
    OPPOSITE,
    REVERSED,
    UNCLEAR,
    WEAKER,
    Metrics,
)

OPENINGS = {
    HELD: "The model held.",
    MOVED: "The cut-off moved.",
    LEVEL: "The level moved.",
    OPPOSITE: "The markers point the wrong way: check how the outcome is coded here.",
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
    """By name. Empty, unless whole cohorts or batches were held out."""
    return summary["metrics"].get("by_cohort", {})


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
    own = target_part(kind := target_of(summary).kind, "wording")
    measures = own.cohort_measures(summary)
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
        "shares": kind != "continuous",  # Whether all measures run from 0 to 1.
        "measures": [*measures.values()],
        "rows": rows,
        "accounts": {name: own.account(each, summary) for name, each in cohorts.items()},
        "partly": len({"calibrated" in each for each in cohorts.values()}) > 1,
    }


def marker_sentences(found: dict[str, Any], classes: bool) -> list[str]:
    count, compared, same = found["count"], found["compared"], found["same_direction"]
    said = [f"The model that scored it had {counted(count, 'marker')}."]
    if compared:
        among = "Of those," if compared == count else f"Of the {compared:,} that can be compared,"
        how = "differ{} between the classes" if classes else "follow{} the outcome"
        said.append(
            f"{among} {same:,} {how.format('s' * (same == 1))} in the same direction as in "
            "training."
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
    alike = " of the same class" * classes
    by = f"in training patients{alike}, by over {SHIFTED:g} standard deviation"
    kinds = {
        "higher": f"Higher than {by}",
        "lower": f"Lower than {by}",
        "missing": "Missing far more often than in training",
    }
    for key in ["missing"] if found["other_scale"] else kinds:
        if names := found[key]:
            shown = [short(name.partition(";")[0], 24) for name in names[:_MOST_NAMED]]
            shown += [f"{len(names) - _MOST_NAMED:,} more"] * (len(names) > _MOST_NAMED)
            said.append(f"{kinds[key]}: {and_list(shown)}.")
    return said


def table_rows(view: dict[str, Any]) -> list[list[str]]:
    """For the terminal, which has room for only the first two measures once calibrated."""
    width = len(view["measures"])
    shown = [*range(width), *[width, width + 1] * (len(view["ways"]) > 1)]
    heads = [*view["measures"], f"Calibrated: {view['measures'][0]}", view["measures"][1]][
        : len(shown)
    ]
    rows = [[f"Held-out {view['unit']}", "", *heads]]
    for row in view["rows"]:
        scores = (row["scores"][i] for i in shown)
        rows.append(
            [
                short(row["name"], 31),
                row["finding"],
                *(number(s["value"]) if s else "" for s in scores),
            ]
        )
    return rows


def marker_table(summary: dict[str, Any]) -> pd.DataFrame | None:
    """markers.tsv: a row for each feature and cohort."""
    if not (markers := summary.get("markers")):
        return None
    first = {"feature": markers["features"], "name": markers["names"]}
    first |= {"class": markers["classes"]} if "classes" in markers else {}
    parts = [
        pd.DataFrame(first | {"cohort": name} | own).astype(dict.fromkeys(own, float))
        for name, own in markers["cohorts"].items()
    ]
    table = pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)
    return with_modality(table, summary["input"].get("modalities", ()))


def methods_sentences(summary: dict[str, Any]) -> list[str]:
    if not (cohorts := scored_cohorts(summary)):
        return []
    unit, metrics, said = unit_of(summary), summary["metrics"], []
    key, title = (metric := target_of(summary).primary).name, metric.label.partition(" (")[0]
    scores = [
        f"{with_interval(each[key])} in {name}" for name, each in cohorts.items() if key in each
    ]
    said += [f"The {title} was {and_list(scores)}."] * (1 < len(scores) <= 12)
    if within := metrics.get("within_cohorts"):
        said.append(f"By cross-validation within the cohorts, it was {with_interval(within[key])}.")
    for where, own in (
        ("", metrics),
        (" in the separate cohort", summary.get("external", {}).get("metrics", {})),
    ):
        if local := own.get("calibrated"):
            said.append(
                f"With each feature's mean and spread recalibrated on nine tenths of a held-out "
                f"{unit}'s subjects, and the other tenth scored in turn, the {title}"
                f"{where} was {with_interval(local[key])}."
            )
    return said
