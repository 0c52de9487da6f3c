"""The part of a verdict that speaks of cohorts which the model had not seen."""

from dataclasses import dataclass, field
from typing import Any

from dcltool.engine.targets import target_of
from dcltool.errors import and_list, short
from dcltool.validation.classes import findings
from dcltool.validation.classes.findings import (
    EMPTY,
    FAILED,
    LACKING,
    MOVED,
    REVERSED,
    UNCLEAR,
    WEAKER,
    Metrics,
)

_NEXT_STEP = {
    MOVED: "Before the model is used at a new site, adapt it with `dcltool calibrate`, on 10 or "
    "more samples that were measured there.",
    FAILED: "Calibration cannot repair markers that do not replicate. Check that the cohorts have "
    "the same kind of sample, and the same definition of the classes.",
    REVERSED: "Where the markers point the wrong way, check whether the classes are coded the "
    "other way round.",
    LACKING: "To search only among the features that all cohorts measure, list those for "
    "--features.",
    EMPTY: "It takes larger cohorts to tell whether the markers hold elsewhere.",
    WEAKER: "Expect the lower figure at a new site.",
    UNCLEAR: "It takes more patients to tell.",
}
_TOGETHER = "If they do, search again in all of them together, with --cohort."
# The end of a headline, and a sentence that names the cohorts.
_WHY = {
    MOVED: ("the cut-off moved", "The cut-off moved in {}."),
    FAILED: ("the markers did not replicate", "The markers did not replicate in {}."),
    REVERSED: ("the markers point the wrong way", "The markers point the wrong way in {}."),
    LACKING: ("the markers were not measured", "Most of the markers were not measured in {}."),
    EMPTY: ("", "Without {}, the others gave no markers, which scores chance."),
    WEAKER: ("the markers are weaker there", ""),
}


@dataclass(frozen=True)
class Transfer:
    """`score` says how the model did, and `reasons` why. `lost` says that a promise did not hold.
    `caveats` qualify a good headline. `replicates` says that calibration wins back a score above
    chance."""

    score: str = ""
    reasons: str = ""
    cause: str | None = None
    lost: bool = False
    caveats: list[str] = field(default_factory=list)
    replicates: bool = False
    where: str = ""

    @property
    def why(self) -> str:
        """The end of a headline that says that it was lost."""
        said = _WHY.get(self.cause or "", ("", ""))[0]
        return said and f": {said}{self.where}"


def transfer(summary: dict[str, Any], calibrated: bool) -> Transfer | None:
    """Of the score itself, if that is of whole cohorts or batches."""
    metrics, name = summary["metrics"], (target := target_of(summary)).primary.name
    own = {key: each for key, each in metrics.get("by_cohort", {}).items() if "test" not in each}
    if not own or not target.fixed_strata:
        return Transfer() if own else None
    metrics, within, said = metrics | {"by_cohort": own}, metrics.get("within_cohorts"), []
    unit = "batch" if summary["validation"]["scheme"] == "batch" else "cohort"
    scores = [each[name]["value"] for each in own.values() if name in each]
    if scores and max(scores) - min(scores) >= 0.01:
        said.append(f"By {unit}, the score ran from {min(scores):.0%} to {max(scores):.0%}.")
    if within:
        said.append(f"Cross-validation within the cohorts gave {within[name]['value']:.0%}.")
    ranks = findings.finding(metrics, within) not in (FAILED, UNCLEAR, REVERSED)
    # Without markers, or a signal within the cohorts, there was nothing to replicate.
    promised = within and _beats_chance(within, summary)
    promised = promised or (summary["test"] and not findings.having(metrics, EMPTY))
    if not (ranks or promised or any("markers" in each for each in own.values())):
        return Transfer(" ".join(said))

    cause, local = findings.cause(metrics, within), metrics.get("calibrated")
    moved = bool(findings.affected(metrics, MOVED)) or cause == MOVED
    caveats = ["the cut-off moved"] * (moved and not calibrated)
    for what in (REVERSED, LACKING, FAILED):
        if (names := findings.affected(metrics, what)) and len(own) > 1:
            caveats.append(f"{_WHY[what][0]} in {_some(names, unit)}")
    if findings.is_weaker(metrics, within) and not caveats:
        caveats.append(f"less so in a new {unit}")
    replicates = bool(ranks and moved and local and _beats_chance(local, summary))
    reasons = _reasons(metrics, within, unit, bool(summary["test"]))
    lost = not ranks and cause in (FAILED, REVERSED, LACKING, EMPTY)
    names = findings.having(metrics, cause) * (len(own) > 1 and cause in (REVERSED, LACKING))
    where = f" in {_some(names, unit)}" * bool(names)
    return Transfer(" ".join(said), reasons, cause, lost, caveats, replicates, where)


def external_transfer(summary: dict[str, Any], calibrated: bool) -> Transfer | None:
    """Of the final model in a separate cohort."""
    if not (external := summary.get("external")):
        return None
    metrics, metric = external["metrics"], (target := target_of(summary)).primary
    score = target.phrases["external"].format(**metrics[metric.name])
    score = f"In the separate cohort, the final model {score}."
    score += " That is the score to expect elsewhere." * (
        summary["validation"]["scheme"] != "cohort"
    )
    both = metrics, summary["metrics"]
    theirs, own = (each.get("calibrated", each) if calibrated else each for each in both)
    lost = metric.falls_short(theirs[metric.name], own[metric.name]["value"])
    lost = lost or not _beats_chance(theirs, summary)
    if not target.fixed_strata or findings.having(metrics, EMPTY):
        return Transfer(score, lost=lost)
    within = summary["metrics"].get("within_cohorts", summary["metrics"])
    cause, reasons = findings.cause(metrics, within), _reasons(metrics, within, "cohort", True)
    cause = WEAKER if cause == MOVED and calibrated else cause
    return Transfer(score, reasons, cause, lost or cause in (FAILED, MOVED, REVERSED, LACKING))


def _beats_chance(metrics: Metrics, summary: dict[str, Any]) -> bool:
    score = metrics[(metric := target_of(summary).primary).name]
    return metric.beats(score, score["chance"])


def _reasons(metrics: Metrics, within: Metrics | None, unit: str, tested: bool) -> str:
    """What became of the ranking and of the cut-off, and what to do."""
    overall, cause = findings.finding(metrics, within), findings.cause(metrics, within)
    numbers, several = _areas(metrics, within), len(metrics["by_cohort"]) > 1
    less = ", though less well" * findings.is_weaker(metrics, within)
    openings = {
        FAILED: f"The markers did not replicate: they hardly rank new patients ({numbers}).",
        UNCLEAR: f"It is open whether the markers replicate ({numbers}).",
        REVERSED: f"The markers rank new patients the wrong way round ({numbers}).",
    }
    ranks = f"The markers still rank the patients of a new {unit}{less} ({numbers})."
    # A mean says little where one cohort has no markers, or has them the wrong way round.
    said = [openings.get(overall, ranks)] * (overall not in openings or cause == overall)
    for what in (REVERSED, LACKING, EMPTY, FAILED, MOVED) if several else ():
        if names := findings.having(metrics, what):
            rates = _rates(metrics["by_cohort"][names[0]]) * (what == MOVED and len(names) == 1)
            said.append(_WHY[what][1].format(_some(names, unit) + rates))
    if cause == MOVED and not (several and findings.having(metrics, MOVED)):
        said.append(f"But the cut-off moved{_rates(metrics)}.")
    if overall not in openings and (local := metrics.get("calibrated")):
        score = "{value:.0%} correctly ({ci[0]:.0%} to {ci[1]:.0%})".format(**local["bsr"])
        partly = local["samples"] < sum(each["samples"] for each in metrics["by_cohort"].values())
        how = f"other patients of the same {unit}{', where there were enough' * partly}"
        said.append(f"Calibrated on {how}, the model classified {score}.")
    if overall not in openings and (missed := findings.missed_classes(metrics)):
        said.append(f"It hardly recognises the class {and_list([short(n) for n in missed])}.")
    said += ["Most of the markers were not measured there."] * (cause == LACKING and not several)
    said += [_NEXT_STEP[cause]] if cause in _NEXT_STEP else []
    return " ".join(said + [_TOGETHER] * (tested and cause == FAILED))


def _rates(metrics: Metrics) -> str:
    kinds = {"tpr": "sensitivity", "tnr": "specificity"}
    said = [f"{kind} was {metrics[k]['value']:.0%}" for k, kind in kinds.items() if k in metrics]
    return f": {and_list(said)}" * bool(said)


def _areas(metrics: Metrics, within: Metrics | None) -> str:
    said, area = f"AUC {metrics['auc']['value']:.2f}", findings.best_area(metrics)
    if area is not metrics["auc"]:
        said += f" frozen and {area['value']:.2f} once calibrated"
    return said + (f", against {within['auc']['value']:.2f} in cross-validation" if within else "")


def _some(names: list[str], unit: str) -> str:
    shown = [f"{unit} {name}" if len(name) < 3 else short(name) for name in names[:3]]
    return and_list(shown + [f"{len(names) - 3} more"] * (len(names) > 3))
