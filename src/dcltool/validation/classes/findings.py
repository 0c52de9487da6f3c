"""Why a model did or did not hold in a cohort that it had not seen, from that cohort's metrics."""

from typing import Any

from dcltool.engine.classes.metrics import AUC, BSR

HELD, MOVED, WEAKER = "held", "cut-off moved", "markers weaker"
FAILED, UNCLEAR = "markers did not replicate", "too few to tell"
# A marker that cannot reach this AUC is of no use, whatever it promised.
_USEFUL = 0.7
# The smallest losses that are worth a reader's attention: in a class's rate, and in the AUC.
_RATE, _AREA = 0.1, 0.05

Metrics = dict[str, Any]


def best_area(metrics: Metrics) -> dict[str, Any]:
    """Clipping can tie the frozen scores of a cohort on another scale, and hide their order."""
    areas = (each["auc"] for each in (metrics, metrics.get("calibrated")) if each)
    return max(areas, key=lambda area: area["ci"][0])


def finding(metrics: Metrics, within: Metrics | None) -> str:
    """`within` has the metrics of cross-validation inside the cohorts, if that was run."""
    if "correct" in metrics:
        local = metrics.get("calibrated", {}).get("correct")
        return MOVED if local and _lost(metrics["correct"], local) else ""
    area, promised = best_area(metrics), within["auc"]["value"] if within else 0
    if not AUC.beats(area, 0.5):
        return FAILED if AUC.falls_short(area, max(promised, _USEFUL)) else UNCLEAR
    if _moved(metrics):
        return MOVED
    return WEAKER if is_weaker(metrics, within) else HELD


def is_weaker(metrics: Metrics, within: Metrics | None) -> bool:
    area, promised = best_area(metrics), within["auc"]["value"] if within else 0
    return AUC.falls_short(area, promised) and promised - area["value"] >= _AREA


def _moved(metrics: Metrics) -> bool:
    """Whether calibration wins back a class that the frozen cut-off loses."""
    frozen, rates = metrics["bsr"], metrics["bsr"]["per_class"]
    if not (local := metrics.get("calibrated", {}).get("bsr")):
        return any(BSR.falls_short(rate, frozen["chance"]) for rate in rates.values())
    lost = (_lost(rates[name], rate) for name, rate in local["per_class"].items())
    return local["value"] > frozen["value"] and any(lost)


def _lost(frozen: dict[str, Any], local: dict[str, Any]) -> bool:
    return BSR.falls_short(frozen, local["value"]) and local["value"] - frozen["value"] >= _RATE


def affected(metrics: Metrics, what: str) -> list[str]:
    """The cohorts with this finding, unless they are so small a share that it may be luck."""
    found = {name: each.get("finding") for name, each in metrics["by_cohort"].items()}
    names = [name for name, own in found.items() if own == what]
    return names if 5 * len(names) >= len(found) else []


def cause(metrics: Metrics, within: Metrics | None) -> str:
    """The finding for all held-out cohorts together."""
    if (overall := finding(metrics, within)) in (FAILED, UNCLEAR):
        return overall
    for what in (MOVED, FAILED):
        if affected(metrics, what):
            return what
    return overall
