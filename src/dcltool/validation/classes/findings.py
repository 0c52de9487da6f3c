"""Why a model did or did not hold in a cohort that it had not seen, from that cohort's metrics."""

from typing import Any

from dcltool.engine.classes.metrics import AUC, BSR
from dcltool.validation.findings import (
    EMPTY,
    FAILED,
    HELD,
    LACKING,
    MOVED,
    REVERSED,
    UNCLEAR,
    WEAKER,
    Metrics,
    affected,
    having,
)

# A marker that cannot reach this AUC is of no use, whatever it promised.
_USEFUL = 0.7
# The smallest losses that are worth a reader's attention: in a class's rate, and in the AUC.
_RATE, _AREA = 0.1, 0.05


def best_area(metrics: Metrics) -> dict[str, Any]:
    """The frozen AUC, unless a cohort on another scale gets its order back by calibration."""
    frozen, local = metrics["auc"], metrics.get("calibrated", metrics)["auc"]
    return local if abs(local["value"] - 0.5) - abs(frozen["value"] - 0.5) >= _AREA else frozen


def finding(metrics: Metrics, within: Metrics | None) -> str:
    """`within` has the metrics of cross-validation inside the cohorts, if that was run."""
    if metrics.get("empty"):
        return EMPTY
    if "correct" in metrics:
        local = metrics.get("calibrated", {}).get("correct")
        return MOVED if local and _lost(metrics["correct"], local) else ""
    area, promised = best_area(metrics), within["auc"]["value"] if within else 0
    if AUC.falls_short(area, 0.5) and area["value"] < 1 - _USEFUL:
        return REVERSED
    markers = metrics.get("markers")
    lacking = markers and 2 * len(markers["missing"]) >= markers["count"]
    if lacking and (is_weaker(metrics, within) or not AUC.beats(area, 0.5)):
        return LACKING
    if not (AUC.beats(area, 0.5) or BSR.beats(metrics["bsr"], metrics["bsr"]["chance"])):
        return FAILED if AUC.falls_short(area, max(promised, _USEFUL)) else UNCLEAR
    if _moved(metrics):
        return MOVED
    return WEAKER if is_weaker(metrics, within) else HELD


def is_weaker(metrics: Metrics, within: Metrics | None) -> bool:
    area, promised = best_area(metrics), within["auc"]["value"] if within else 0
    return AUC.falls_short(area, promised) and promised - area["value"] >= _AREA


def missed_classes(metrics: Metrics) -> list[str]:
    """Of more than two, those that are found less often than by guessing, however calibrated."""
    ways = [each["bsr"] for each in (metrics, metrics.get("calibrated")) if each and "bsr" in each]
    names = ways[-1]["per_class"] if ways and len(ways[0]["per_class"]) > 2 else ()
    return [n for n in names if all(w["per_class"][n]["value"] < w["chance"] for w in ways)]


def _moved(metrics: Metrics) -> bool:
    """Whether calibration wins back a class that the frozen cut-off loses."""
    frozen, rates = metrics["bsr"], metrics["bsr"]["per_class"]
    if not (local := metrics.get("calibrated", {}).get("bsr")):
        return any(BSR.falls_short(rate, frozen["chance"]) for rate in rates.values())
    return any(_lost(rates[name], rate) for name, rate in local["per_class"].items())


def _lost(frozen: dict[str, Any], local: dict[str, Any]) -> bool:
    return BSR.falls_short(frozen, local["value"]) and local["value"] - frozen["value"] >= _RATE


def cause(metrics: Metrics, within: Metrics | None) -> str:
    """The finding for all held-out cohorts together: that which most needs the user's attention."""
    if urgent := [what for what in (REVERSED, LACKING) if affected(metrics, what)]:
        return urgent[0]
    if (overall := finding(metrics, within)) in (FAILED, UNCLEAR):
        return EMPTY if having(metrics, EMPTY) and not having(metrics, FAILED) else overall
    return next((what for what in (MOVED, FAILED, EMPTY) if affected(metrics, what)), overall)
