"""The part of a verdict that speaks of cohorts which the model had not seen."""

from dataclasses import dataclass, field
from typing import Any

from dcltool.engine.targets import target_of
from dcltool.errors import and_list, short
from dcltool.validation.classes import findings
from dcltool.validation.classes.findings import FAILED, MOVED, UNCLEAR, WEAKER

NEXT_STEP = {
    MOVED: "Before the model is used at a new site, adapt it with `dcltool calibrate`, on 10 or "
    "more samples that were measured there.",
    FAILED: "Calibration cannot repair that. Check that the cohorts have the same kind of sample "
    "and the same definition of the classes, and search again in all of them together, with "
    "--cohort.",
    WEAKER: "Expect the lower figure at a new site.",
    UNCLEAR: "It takes more patients to tell.",
}


@dataclass(frozen=True)
class Transfer:
    """`replicates` says that calibrated models beat chance. `caveats` qualify a good headline, and
    `failure` ends a bad one."""

    cause: str = ""
    evidence: str = ""
    replicates: bool = False
    caveats: list[str] = field(default_factory=list)
    failure: str = ""


def transfer(summary: dict[str, Any], calibrated: bool) -> Transfer | None:
    """Of the score itself, if that is of whole cohorts or batches."""
    metrics, target = summary["metrics"], target_of(summary)
    own = {k: v for k, v in metrics.get("by_cohort", {}).items() if not v.get("test")}
    if not own:
        return None
    if not target.fixed_strata:
        return Transfer()
    metrics, within = metrics | {"by_cohort": own}, metrics.get("within_cohorts")
    cause, local = findings.cause(metrics, within), metrics.get("calibrated", {}).get("bsr")
    unit = "batch" if summary["validation"]["scheme"] == "batch" else "cohort"
    said = [f"Within the cohorts, it classified {within['bsr']['value']:.0%}."] if within else []
    promising = bool(within and target.primary.beats(within["bsr"], within["bsr"]["chance"]))
    scores = [each["bsr"]["value"] for each in own.values() if "bsr" in each]
    if len(scores) > 1:
        said.append(
            f"From {unit} to {unit}, the score ran from {min(scores):.0%} to {max(scores):.0%}."
        )
    ranks = findings.finding(metrics, within) not in (FAILED, UNCLEAR)
    if ranks or promising or len(own) == 1:
        said += _reasons(metrics, within, cause, unit)
    caveats = []
    if ranks and (failed := findings.affected(metrics, FAILED)):
        caveats.append(f"the markers did not replicate in {_some(failed)}")
    if cause == MOVED and not calibrated:
        caveats.insert(0, "the cut-off moved")
    replicates = cause == MOVED and bool(local and target.primary.beats(local, local["chance"]))
    failure = f" in a new {unit}: the {FAILED}" * (
        cause == FAILED and not ranks and (promising or len(own) == 1)
    )
    return Transfer(cause, " ".join(said), replicates, caveats, failure)


def external_transfer(summary: dict[str, Any], calibrated: bool) -> Transfer | None:
    """Of the final model in a separate cohort. `failure` is empty if it held there."""
    if not (external := summary.get("external")):
        return None
    target, metrics = target_of(summary), external["metrics"]
    metric, within = target.primary, summary["metrics"].get("within_cohorts", summary["metrics"])
    phrase = target.phrases["external"].format(**metrics[metric.name])
    said = [f"In the separate cohort, the final model {phrase}."]
    said.append("That is the score to expect elsewhere.")
    theirs = (metrics.get("calibrated", metrics) if calibrated else metrics)[metric.name]
    lost = metric.falls_short(theirs, summary["metrics"][metric.name]["value"])
    lost = lost or not metric.beats(theirs, theirs["chance"])
    if not target.fixed_strata:
        return Transfer("", " ".join(said), failure=" cohort" * lost)
    cause = findings.cause(metrics, within)
    if summary["discovery"]["panel"] or summary.get("include"):
        said += _reasons(metrics, within, cause, "cohort")
    why = {
        MOVED: "the cut-off moved",
        FAILED: f"the {FAILED}",
        WEAKER: "the markers are weaker there",
    }
    why[MOVED] = why[WEAKER] if calibrated else why[MOVED]
    lost = lost or cause == FAILED or (cause == MOVED and not calibrated)
    failure = f": {why[cause]}" if cause in why else ", which is small" * (cause == UNCLEAR)
    return Transfer(cause, " ".join(said), failure=(failure or " one") * lost)


def _reasons(metrics: dict[str, Any], within: Any, cause: str, unit: str) -> list[str]:
    """What became of the ranking and of the cut-off, and what to do."""
    area, overall = findings.best_area(metrics), findings.finding(metrics, within)
    several, local = len(metrics["by_cohort"]) > 1, metrics.get("calibrated", {}).get("bsr")
    against = f", against {within['auc']['value']:.2f} in cross-validation" if within else ""
    numbers = f"AUC {area['value']:.2f}{against}"
    if overall == FAILED:
        return [
            f"The markers did not replicate: they hardly rank new patients ({numbers}).",
            NEXT_STEP[FAILED],
        ]
    if overall == UNCLEAR:
        return [f"Whether the markers replicate is open ({numbers}).", NEXT_STEP[UNCLEAR]]
    less = ", though less well" * findings.is_weaker(metrics, within)
    said = [f"The markers still rank the patients of a new {unit}{less} ({numbers})."]
    if cause == MOVED:
        moved = findings.affected(metrics, MOVED)
        said.append(f"But the cut-off moved{f' in {_some(moved)}' * bool(several and moved)}.")
    if local:
        said.append(
            f"Calibrated on other patients of the same {unit}, the model classified "
            "{value:.0%} correctly ({ci[0]:.0%} to {ci[1]:.0%}).".format(**local)
        )
    if failed := findings.affected(metrics, FAILED):
        said.append(f"In {_some(failed)}, the markers did not replicate.")
    return [*said, NEXT_STEP[cause]] if cause in NEXT_STEP else said


def _some(names: list[str]) -> str:
    shown = [short(name) for name in names[:3]]
    return and_list(shown + [f"{len(names) - 3} more"] * (len(names) > 3))
