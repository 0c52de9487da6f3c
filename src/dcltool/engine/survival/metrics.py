"""Harrell's C, and the AUC and Brier score at a horizon. Each is the mean over any cohorts."""

from collections.abc import Callable

import numpy as np

from dcltool.engine.classes.metrics import weighted_auc
from dcltool.engine.metric import Metric
from dcltool.engine.survival.curves import KaplanMeier, known_at
from dcltool.plugin.held_out import HeldOut


def has_pairs(y: np.ndarray) -> bool:
    """Whether anyone was followed beyond another's event."""
    first = y["time"][y["event"]].min(initial=np.inf)
    return bool(((y["time"] > first) | ((y["time"] == first) & ~y["event"])).any())


def _concordance(held: HeldOut, repeat: int, weights: np.ndarray) -> np.ndarray:
    from dcltool.engine.survival.pairs import ordered_pairs  # Numba is slow to load.

    parts = (rows for rows in held.by_cohort if has_pairs(held.y[rows]))
    counts = (ordered_pairs(held.y[r], held.predicted[repeat, r], weights[:, r]) for r in parts)
    shares = [right / np.maximum(pairs, 1e-300) for right, pairs in counts]
    return np.mean(shares, axis=0) if shares else np.full(len(weights), 0.5)


C_INDEX = Metric(
    "c_index",
    "C-index",
    _concordance,
    lambda _: 0.5,
    sides=lambda held: [held.y["event"]],
    symbol="C-index",
    steady=True,
)


def had_event(y: np.ndarray, horizon: float) -> np.ndarray:
    return y["event"] & (y["time"] <= horizon)


def reaching(held: HeldOut, horizon: float) -> list[np.ndarray]:
    """The rows of each cohort that has both an event by then, and a patient followed for longer."""
    before, after = had_event(held.y, horizon), held.y["time"] > horizon
    return [rows for rows in held.by_cohort if before[rows].any() and after[rows].any()]


def _at(horizon: float, measure: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    def weighted(held: HeldOut, repeat: int, weights: np.ndarray) -> np.ndarray:
        def within(rows: np.ndarray) -> np.ndarray:
            y, own = held.y[rows], weights[:, rows]
            own = own / own.sum(axis=1, keepdims=True) * known_at(y, horizon)
            return measure(held.scores[repeat, rows], had_event(y, horizon), own)

        return np.mean([*map(within, reaching(held, horizon))], axis=0)

    return weighted


def auc_at(horizon: float) -> Metric:
    """Of those with an event by then, against those who were followed for longer."""

    def area(scores: np.ndarray, case: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return weighted_auc(scores[:, 0], case, np.zeros(len(case)), weights)

    return Metric(
        f"auc_at_{horizon:.10g}",
        f"AUC at {horizon:.10g}",
        _at(horizon, area),
        lambda _: 0.5,
        sides=lambda held: [had_event(held.y, horizon), held.y["time"] > horizon],
        steady=True,
    )


def brier_at(horizon: float, column: int) -> Metric:
    """`column` of the scores has the predicted survival. Chance gives everyone the cohort's."""

    def error(scores: np.ndarray, case: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return weights @ np.square(~case - scores[:, column]) / weights.sum(axis=1)

    def guessing(held: HeldOut) -> float:
        shares = (KaplanMeier.of(held.y[r]).survival(horizon) for r in reaching(held, horizon))
        return float(np.mean([share * (1 - share) for share in shares]))

    name = f"{horizon:.10g}"
    return Metric(
        f"brier_at_{name}", f"Brier score at {name}", _at(horizon, error), guessing, direction=-1
    )
