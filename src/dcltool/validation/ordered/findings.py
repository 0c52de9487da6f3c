"""Why a number or a risk did or did not hold in a cohort that the model had not seen."""

from typing import Any

from dcltool.engine.metric import Estimate, Metric
from dcltool.engine.targets import target_of
from dcltool.validation.findings import (
    EMPTY,
    FAILED,
    HELD,
    LACKING,
    LEVEL,
    NEXT_STEP,
    OPPOSITE,
    UNCLEAR,
    WEAKER,
    WHY,
    Metrics,
    Transfer,
    affected,
    having,
    some,
)

# The smallest losses that are worth a reader's attention: in the order, and in R² or in survival.
_ORDER, _LEVEL = 0.05, 0.1
_USEFUL = 0.2  # Of the way from guessing to perfection, the least that a marker must go.


def best_order(metrics: Metrics, ranking: Metric) -> Estimate:
    """The frozen score, unless a cohort on another scale gets its order back by calibration."""
    frozen, local = metrics[ranking.name], metrics.get("calibrated", metrics)[ranking.name]
    gain = abs(local["value"] - frozen["chance"]) - abs(frozen["value"] - frozen["chance"])
    return local if gain >= _ORDER else frozen


def finding(metrics: Metrics, within: Metrics | None, ranking: Metric) -> str:
    """`within` has the metrics of cross-validation inside the cohorts, if that was run."""
    if metrics.get("empty") or ranking.name not in metrics:
        return EMPTY if metrics.get("empty") else ""
    chance = (order := best_order(metrics, ranking))["chance"]
    promised, useful = within[ranking.name]["value"] if within else chance, _USEFUL * (1 - chance)
    weaker = ranking.falls_short(order, promised) and promised - order["value"] >= _ORDER
    if ranking.falls_short(order, chance) and order["value"] < chance - useful:
        return OPPOSITE
    markers, ranks = metrics.get("markers"), ranking.beats(order, chance)
    if markers and 2 * len(markers["missing"]) >= markers["count"] and (weaker or not ranks):
        return LACKING
    if not ranks:
        return FAILED if ranking.falls_short(order, max(promised, chance + useful)) else UNCLEAR
    if order is not metrics[ranking.name] or _off_level(metrics):
        return LEVEL
    return WEAKER if weaker else HELD


def _off_level(metrics: Metrics) -> bool:
    """Whether survival is clearly not as predicted, or calibration clearly raises R²."""
    if "r2" not in metrics:
        last = metrics.get("calibration", [])[-1:]
        points = ((point["predicted"], point["observed"], *point["ci"]) for point in last)
        return any(abs(a - b) >= _LEVEL and not low <= a <= high for a, b, low, high in points)
    if not (local := metrics.get("calibrated")):
        return bool(metrics["r2"]["value"] < 0)
    gain = local["gain"]["value"] >= _LEVEL
    return bool(gain and (local["gain"]["ci"][0] > 0 or metrics["r2"]["value"] < 0))


def cause(metrics: Metrics, within: Metrics | None, ranking: Metric) -> str:
    """The finding for all held-out cohorts together: that which most needs the user's attention."""
    if urgent := [what for what in (OPPOSITE, LACKING) if affected(metrics, what)]:
        return urgent[0]
    if (overall := finding(metrics, within, ranking)) in (FAILED, UNCLEAR):
        return EMPTY if having(metrics, EMPTY) and not having(metrics, FAILED) else overall
    return next((what for what in (LEVEL, FAILED, EMPTY) if affected(metrics, what)), overall)


def transfer(summary: dict[str, Any], metrics: Metrics, calibrated: bool) -> Transfer:
    """Of the score itself. `metrics` has only the cohorts that were held out for it."""
    primary, ranking, said = target_of(summary).primary, target_of(summary).checked_by, []
    within, own = metrics.get("within_cohorts"), metrics["by_cohort"]
    unit = "batch" if summary["validation"]["scheme"] == "batch" else "cohort"
    scores = [each[primary.name]["value"] for each in own.values() if primary.name in each]
    if scores and max(scores) - min(scores) >= 0.01:
        said.append(f"By {unit}, the score ran from {min(scores):z.2f} to {max(scores):z.2f}.")
    if within:
        said.append(
            f"Cross-validation within the cohorts gave {within[primary.name]['value']:z.2f}."
        )
    overall, why = finding(metrics, within, ranking), cause(metrics, within, ranking)
    ranks = overall not in (FAILED, UNCLEAR, OPPOSITE)
    promised = within and ranking.beats(within[ranking.name], within[ranking.name]["chance"])
    if not (ranks or promised or (summary["test"] and not having(metrics, EMPTY))):
        return Transfer(" ".join(said))
    moved = why == LEVEL or bool(affected(metrics, LEVEL))
    caveats = [WHY[LEVEL][0]] * (moved and not calibrated)
    for what in (OPPOSITE, LACKING, FAILED):
        if (names := affected(metrics, what)) and len(own) > 1:
            caveats.append(f"{WHY[what][0]} in {some(names, unit)}")
    caveats = caveats or [f"less so in a new {unit}"] * (overall == WEAKER)
    local = metrics.get("calibrated", {}).get(primary.name)
    replicates = bool(ranks and moved and local and primary.beats(local, local["chance"]))
    lost = not ranks and why in (FAILED, OPPOSITE, LACKING, EMPTY)
    told = reasons(summary, metrics, within, unit)
    return Transfer(" ".join(said), told, why, lost, caveats, replicates)


def external_transfer(
    summary: dict[str, Any], score: str, lost: bool, calibrated: bool
) -> Transfer:
    metrics, within = summary["external"]["metrics"], summary["metrics"]
    why = cause(
        metrics, within := within.get("within_cohorts", within), target_of(summary).checked_by
    )
    why = WEAKER if why == LEVEL and calibrated else why
    lost = lost or why in (FAILED, LEVEL, OPPOSITE, LACKING)
    return Transfer(score, reasons(summary, metrics, within, "cohort"), why, lost)


def _how_far(metrics: Metrics, where: str) -> str:
    if bias := metrics.get("mae", {}).get("bias"):
        side = "high" if bias > 0 else "low"
        return f"In {where}, the predictions ran {abs(bias):.3g} too {side} on average."
    return "".join(
        f"In {where}, it predicted {point['predicted']:.0%} without the event at time "
        f"{point['horizon']:g}, and there were {point['observed']:.0%}."
        for point in metrics.get("calibration", [])[-1:]
    )


def reasons(summary: dict[str, Any], metrics: Metrics, within: Metrics | None, unit: str) -> str:
    """What became of the order and of the level, and what to do."""
    primary, ranking = target_of(summary).primary, target_of(summary).checked_by
    overall, why = finding(metrics, within, ranking), cause(metrics, within, ranking)
    numbers, order = (
        f"{ranking.label} {metrics[ranking.name]['value']:z.2f}",
        best_order(metrics, ranking),
    )
    if order is not metrics[ranking.name]:
        numbers += f" frozen and {order['value']:z.2f} once calibrated"
    numbers += (
        f", against {within[ranking.name]['value']:z.2f} in cross-validation" if within else ""
    )
    openings = {
        FAILED: f"The markers did not replicate: they hardly rank new patients ({numbers}).",
        UNCLEAR: f"It is open whether the markers replicate ({numbers}).",
        OPPOSITE: f"The markers rank new patients the wrong way round ({numbers}).",
    }
    said = [
        openings.get(overall, f"The markers still rank the patients of a new {unit} ({numbers}).")
    ]
    for what in (OPPOSITE, LACKING, EMPTY, FAILED, LEVEL):
        if (names := having(metrics, what)) and (what != overall or what not in openings):
            where = some(names, unit) if len(metrics["by_cohort"]) > 1 else f"that {unit}"
            one = metrics["by_cohort"][names[0]] if what == LEVEL and len(names) == 1 else {}
            said.append(_how_far(one, where) or WHY[what][1].format(where))
    if why == LEVEL and primary is not ranking and (local := metrics.get("calibrated")):
        score = "{value:z.2f} ({ci[0]:z.2f} to {ci[1]:z.2f})".format(**local[primary.name])
        said.append(
            f"Calibrated on other patients of the same {unit}, {primary.label} was {score}."
        )
    return " ".join([*said, *([NEXT_STEP[why]] if why in NEXT_STEP else [])])
