"""The part of a verdict that speaks of cohorts which the model had not seen."""

from typing import Any

from dcltool.engine.targets import target_of
from dcltool.errors import and_list, short
from dcltool.validation.classes import findings
from dcltool.validation.findings import (
    EMPTY,
    FAILED,
    LACKING,
    MOVED,
    NEXT_STEP,
    REVERSED,
    UNCLEAR,
    WEAKER,
    WHY,
    Metrics,
    Transfer,
    affected,
    having,
    some,
)

_TOGETHER = "If they do, search again in all of them together, with --cohort."


def transfer(summary: dict[str, Any], metrics: Metrics, calibrated: bool) -> Transfer:
    """Of the score itself. `metrics` has only the cohorts that were held out for it."""
    name, own = target_of(summary).primary.name, metrics["by_cohort"]
    within, said = metrics.get("within_cohorts"), []
    unit = "batch" if summary["validation"]["scheme"] == "batch" else "cohort"
    scores = [each[name]["value"] for each in own.values() if name in each]
    if scores and max(scores) - min(scores) >= 0.01:
        said.append(f"By {unit}, the score ran from {min(scores):.0%} to {max(scores):.0%}.")
    if within:
        said.append(f"Cross-validation within the cohorts gave {within[name]['value']:.0%}.")
    ranks = findings.finding(metrics, within) not in (FAILED, UNCLEAR, REVERSED)
    # Without markers, or a signal within the cohorts, there was nothing to replicate.
    promised = within and _beats_chance(within, summary)
    promised = promised or (summary["test"] and not having(metrics, EMPTY))
    if not (ranks or promised or any("markers" in each for each in own.values())):
        return Transfer(" ".join(said))

    cause, local = findings.cause(metrics, within), metrics.get("calibrated")
    moved = bool(affected(metrics, MOVED)) or cause == MOVED
    caveats = ["the cut-off moved"] * (moved and not calibrated)
    for what in (REVERSED, LACKING, FAILED):
        if (names := affected(metrics, what)) and len(own) > 1:
            caveats.append(f"{WHY[what][0]} in {some(names, unit)}")
    if findings.is_weaker(metrics, within) and not caveats:
        caveats.append(f"less so in a new {unit}")
    replicates = bool(ranks and moved and local and _beats_chance(local, summary))
    reasons = _reasons(metrics, within, unit, bool(summary["test"]))
    lost = not ranks and cause in (FAILED, REVERSED, LACKING, EMPTY)
    names = having(metrics, cause) * (len(own) > 1 and cause in (REVERSED, LACKING))
    where = f" in {some(names, unit)}" * bool(names)
    return Transfer(" ".join(said), reasons, cause, lost, caveats, replicates, where)


def external_transfer(
    summary: dict[str, Any], score: str, lost: bool, calibrated: bool
) -> Transfer:
    metrics = summary["external"]["metrics"]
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
        if names := having(metrics, what):
            rates = _rates(metrics["by_cohort"][names[0]]) * (what == MOVED and len(names) == 1)
            said.append(WHY[what][1].format(some(names, unit) + rates))
    if cause == MOVED and not (several and having(metrics, MOVED)):
        said.append(f"But the cut-off moved{_rates(metrics)}.")
    if overall not in openings and (local := metrics.get("calibrated")):
        score = "{value:.0%} correctly ({ci[0]:.0%} to {ci[1]:.0%})".format(**local["bsr"])
        partly = local["samples"] < sum(each["samples"] for each in metrics["by_cohort"].values())
        how = f"other patients of the same {unit}{', where there were enough' * partly}"
        said.append(f"Calibrated on {how}, the model classified {score}.")
    if overall not in openings and (missed := findings.missed_classes(metrics)):
        said.append(f"It hardly recognises the class {and_list([short(n) for n in missed])}.")
    said += ["Most of the markers were not measured there."] * (cause == LACKING and not several)
    said += [NEXT_STEP[cause]] if cause in NEXT_STEP else []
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
