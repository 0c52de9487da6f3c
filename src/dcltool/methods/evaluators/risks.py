"""Metrics of a predicted risk."""

from typing import Any

import numpy as np

from dcltool.engine.survival.cox import hazard_ratio
from dcltool.engine.survival.curves import KaplanMeier
from dcltool.engine.survival.metrics import C_INDEX, auc_at, brier_at, reaching
from dcltool.engine.survival.outlook import GROUPS
from dcltool.plugin.held_out import HeldOut

_MOST_STEPS = 1000
_BIN, _MOST_BINS = 30, 5  # Subjects for each point of a calibration curve, and points.


class Risks:
    """The risk groups are those of the first repeat. All else is the mean over the repeats."""

    def statistics(self, held_out: HeldOut) -> dict[str, float]:
        return {C_INDEX.name: C_INDEX.value(held_out)}

    def evaluate(self, held_out: HeldOut) -> dict[str, Any]:
        repeats = {"per_repeat": C_INDEX.per_repeat(held_out)}
        metrics: dict[str, Any] = {C_INDEX.name: C_INDEX.against_chance(held_out) | repeats}
        if held_out.scores.shape[2] == 1:
            return metrics
        reached = [(h, c) for c, h in enumerate(held_out.horizons, 1) if reaching(held_out, h)]
        for metric in (*(auc_at(h) for h, _ in reached), *(brier_at(*each) for each in reached)):
            metrics[metric.name] = metric.against_chance(held_out)
        return metrics | {
            "calibration": [_calibration(held_out, *each) for each in reached],
            "risk_groups": _groups(held_out),
            "hazard_ratios": _hazard_ratios(held_out),
        }


def _curve(held: HeldOut, rows: np.ndarray) -> KaplanMeier:
    """A subject counts once, however many of its samples are among these."""
    return KaplanMeier.of(held.y[rows], 1 / np.bincount(own := held.subjects[rows])[own])


def _calibration(held: HeldOut, horizon: float, column: int) -> dict[str, Any]:
    """Predicted and observed survival, of everyone and in `bins` from the lowest predicted up."""
    predicted = held.scores[:, :, column].mean(axis=0)

    def compared(rows: np.ndarray) -> dict[str, Any]:
        curve, weights = _curve(held, rows), 1 / np.bincount(held.subjects)[held.subjects[rows]]
        return {
            "predicted": float(np.average(predicted[rows], weights=weights)),
            "observed": float(curve.survival(horizon)),
            "ci": curve.interval(horizon).tolist(),
        }

    count = int(np.clip((held.subjects.max() + 1) // _BIN, 2, _MOST_BINS))
    order = np.argsort(predicted, kind="stable")
    bins = [compared(rows) for rows in np.array_split(order, count) if rows.size]
    return {"horizon": horizon, **compared(order), "bins": bins}


def _groups(held: HeldOut) -> dict[str, Any]:
    # Round times, about five of them.
    rough = max(held.y["time"].max(), 1e-12) / 6
    step = next(s for k in (1, 2, 5, 10) if (s := k * 10 ** np.floor(np.log10(rough))) >= rough)
    found, ticks = {}, step * np.arange(held.y["time"].max() // step + 1)
    for code, name in enumerate(GROUPS):
        if not (rows := np.flatnonzero(held.scores[0, :, -1] == code)).size:
            continue
        curve, subjects = _curve(held, rows), held.subjects[rows]
        times = curve.times[curve.events > 0]
        times = np.unique([0, *times[:: -(-len(times) // _MOST_STEPS) or 1], curve.times[-1]])
        halved = curve.times[curve.survival(curve.times) <= 0.5]
        low, high = curve.interval(times).tolist()
        found[name] = {
            "subjects": len(np.unique(subjects)),
            "events": len(np.unique(subjects[held.y["event"][rows]])),
            "median": float(halved[0]) if halved.size else None,
            "at_risk": {
                "time": ticks.tolist(),
                "subjects": curve.remaining(ticks).round().astype(int).tolist(),
            },
            "at_horizons": [
                {"value": float(curve.survival(h)), "ci": curve.interval(h).tolist()}
                if h <= curve.times[-1] or not curve.survival(h)
                else None
                for h in held.horizons
            ],
            "curve": {"time": times.tolist(), "survival": curve.survival(times).tolist()}
            | {"low": low, "high": high},
        }
    return found


def _hazard_ratios(held: HeldOut) -> dict[str, Any]:
    """Per standard deviation of the risk, and of the other groups against the low one. A group
    that lacks events in some repeat has none."""
    cohort = np.zeros(len(held.y)) if held.cohorts is None else held.cohorts
    ratios: dict[str, list[np.ndarray]] = {"per_sd": [], "middle": [], "high": []}
    for risk, groups in zip(held.predicted, held.scores[:, :, -1], strict=True):
        if np.ptp(risk):
            ratios["per_sd"] += [
                *hazard_ratio(held.y, risk[:, None] / risk.std(), held.subjects, cohort)
            ]
        if len(np.unique(groups[held.y["event"]])) == len(GROUPS):
            both = hazard_ratio(held.y, 1.0 * (groups[:, None] == [1, 2]), held.subjects, cohort)
            ratios["middle"], ratios["high"] = (
                [*ratios["middle"], both[0]],
                [*ratios["high"], both[1]],
            )
    whole = {name: each for name, each in ratios.items() if len(each) == len(held.predicted)}
    means = {name: np.exp(np.log(each).mean(axis=0)).tolist() for name, each in whole.items()}
    return {name: {"value": value, "ci": ends} for name, (value, *ends) in means.items()}
