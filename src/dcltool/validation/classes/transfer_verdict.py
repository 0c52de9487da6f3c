"""The part of a verdict that speaks of cohorts which the model had not seen."""

from dataclasses import dataclass, field
from typing import Any

from dcltool.engine.targets import target_of
from dcltool.errors import and_list, short
from dcltool.validation.classes import findings
from dcltool.validation.classes.findings import FAILED, MOVED, UNCLEAR, WEAKER, Metrics

_NEXT_STEP = {
    MOVED: "Before the model is used at a new site, adapt it with `dcltool calibrate`, on 10 or "
    "more samples that were measured there.",
    FAILED: "Calibration cannot repair that. Check that the cohorts have the same kind of sample "
    "and the same definition of the classes.",
    WEAKER: "Expect the lower figure at a new site.",
    UNCLEAR: "It takes more patients to tell.",
}
_TOGETHER = "If they do, search again in all of them together, with --cohort."
_WHY = {
    MOVED: ": the cut-off moved",
    FAILED: ": the markers did not replicate",
    WEAKER: ": the markers are weaker there",
}


@dataclass(frozen=True)
class Transfer:
    """`lost` says that a promise did not hold, and `why` ends a headline that says so. `caveats`
    qualify a good headline. `replicates` says that calibration wins back a score above chance."""

    evidence: str = ""
    cause: str | None = None
    lost: bool = False
    caveats: list[str] = field(default_factory=list)
    replicates: bool = False

    @property
    def why(self) -> str:
        return _WHY.get(self.cause or "", "")


def transfer(summary: dict[str, Any], calibrated: bool) -> Transfer | None:
    """Of the score itself, if that is of whole cohorts or batches."""
    metrics, metric = summary["metrics"], (target := target_of(summary)).primary
    own = {name: each for name, each in metrics.get("by_cohort", {}).items() if "test" not in each}
    if not own or not target.fixed_strata:
        return Transfer() if own else None
    metrics, within, said = metrics | {"by_cohort": own}, metrics.get("within_cohorts"), []
    unit = "batch" if summary["validation"]["scheme"] == "batch" else "cohort"
    if (
        len(scores := [each[metric.name]["value"] for each in own.values() if metric.name in each])
        > 1
    ):
        said.append(f"By {unit}, the score ran from {min(scores):.0%} to {max(scores):.0%}.")
    if within:
        said.append(f"Cross-validation within the cohorts gave {within[metric.name]['value']:.0%}.")
    ranks = findings.finding(metrics, within) not in (FAILED, UNCLEAR)
    # Without markers, or a signal within the cohorts, there was nothing to replicate.
    promised = summary["test"] or (within and _beats_chance(within, summary))
    promised = promised or any("markers" in each for each in own.values())
    if not (ranks or promised):
        return Transfer(" ".join(said))
    cause, local = findings.cause(metrics, within), metrics.get("calibrated")
    said += _reasons(metrics, within, unit) + _advice(cause, bool(summary["test"]))
    caveats = ["the cut-off moved"] * (cause == MOVED and not calibrated)
    if ranks and (failed := findings.affected(metrics, FAILED)):
        caveats.append(f"the markers did not replicate in {_some(failed)}")
    replicates = bool(ranks and cause == MOVED and local and _beats_chance(local, summary))
    return Transfer(" ".join(said), cause, not ranks and cause == FAILED, caveats, replicates)


def external_transfer(summary: dict[str, Any], calibrated: bool) -> Transfer | None:
    """Of the final model in a separate cohort."""
    if not (external := summary.get("external")):
        return None
    metrics, metric = external["metrics"], (target := target_of(summary)).primary
    phrase = target.phrases["external"].format(**metrics[metric.name])
    said = [f"In the separate cohort, the final model {phrase}."]
    said.append("That is the score to expect elsewhere.")
    theirs, own = (
        (m.get("calibrated", m) if calibrated else m) for m in (metrics, summary["metrics"])
    )
    lost = metric.falls_short(theirs[metric.name], own[metric.name]["value"])
    lost = lost or not _beats_chance(theirs, summary)
    if not (target.fixed_strata and (summary["discovery"]["panel"] or "include" in summary)):
        return Transfer(" ".join(said), None, lost)
    within = summary["metrics"].get("within_cohorts", summary["metrics"])
    cause = findings.cause(metrics, within)
    said += _reasons(metrics, within, "cohort") + _advice(cause, True)
    cause = WEAKER if cause == MOVED and calibrated else cause
    return Transfer(" ".join(said), cause, lost or cause in (FAILED, MOVED))


def _beats_chance(metrics: Metrics, summary: dict[str, Any]) -> bool:
    score = metrics[(metric := target_of(summary).primary).name]
    return metric.beats(score, score["chance"])


def _reasons(metrics: Metrics, within: Metrics | None, unit: str) -> list[str]:
    """What became of the ranking, and of the cut-off."""
    area, overall = findings.best_area(metrics), findings.finding(metrics, within)
    against = f", against {within['auc']['value']:.2f} in cross-validation" if within else ""
    numbers = f"AUC {area['value']:.2f}{against}"
    if overall == FAILED:
        return [f"The markers did not replicate: they hardly rank new patients ({numbers})."]
    if overall == UNCLEAR:
        return [f"It is open whether the markers replicate ({numbers})."]
    less = ", though less well" * findings.is_weaker(metrics, within)
    said = [f"The markers still rank the patients of a new {unit}{less} ({numbers})."]
    if findings.cause(metrics, within) == MOVED:
        moved = findings.affected(metrics, MOVED) * (len(metrics["by_cohort"]) > 1)
        said.append(f"But the cut-off moved{f' in {_some(moved)}' * bool(moved)}.")
    if local := metrics.get("calibrated"):
        score = "{value:.0%} correctly ({ci[0]:.0%} to {ci[1]:.0%})".format(**local["bsr"])
        said.append(
            f"Calibrated on other patients of the same {unit}, the model classified {score}."
        )
    if failed := findings.affected(metrics, FAILED):
        said.append(f"In {_some(failed)}, the markers did not replicate.")
    return said


def _advice(cause: str, tested: bool) -> list[str]:
    return (
        [_NEXT_STEP[cause], *[_TOGETHER] * (tested and cause == FAILED)]
        if cause in _NEXT_STEP
        else []
    )


def _some(names: list[str]) -> str:
    shown = [short(name) for name in names[:3]]
    return and_list(shown + [f"{len(names) - 3} more"] * (len(names) > 3))
