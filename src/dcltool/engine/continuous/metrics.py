"""R², the errors and the rank correlation. Of several cohorts, each is the mean over those."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from dcltool.engine.metric import Metric
from dcltool.plugin.held_out import HeldOut

# The imagined subject of an interval is off by this many typical errors, or by none.
FAR = 2.0

_Measure = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def _in_cohorts(measure: _Measure) -> Callable[[HeldOut, int, np.ndarray], np.ndarray]:
    """`measure(y, predicted, shares)` gets draws × samples shares, which sum to 1 in each draw."""

    def weighted(held: HeldOut, repeat: int, weights: np.ndarray) -> np.ndarray:
        parts = [rows for rows in held.by_cohort if np.ptp(held.y[rows])] or held.by_cohort
        shares = (weights[:, rows] / weights[:, rows].sum(axis=1, keepdims=True) for rows in parts)
        pairs = zip(parts, shares, strict=True)
        return np.mean([measure(held.y[r], held.predicted[repeat, r], s) for r, s in pairs], axis=0)

    return weighted


def _covariance(first: np.ndarray, second: np.ndarray, shares: np.ndarray) -> np.ndarray:
    first, second = first - first.mean(), second - second.mean()
    return shares @ (first * second) - (shares @ first) * (shares @ second)


def _r2(y: np.ndarray, predicted: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return 1 - shares @ np.square(y - predicted) / np.maximum(_covariance(y, y, shares), 1e-100)


def _spearman(y: np.ndarray, predicted: np.ndarray, shares: np.ndarray) -> np.ndarray:
    first, second = (pd.Series(each).rank().to_numpy() for each in (y, predicted))
    variances = _covariance(first, first, shares) * _covariance(second, second, shares)
    return _covariance(first, second, shares) / np.sqrt(np.maximum(variances, 1e-12))


def _error(name: str, label: str, measure: _Measure, worst: Callable[[float], float]) -> Metric:
    """Its chance level is that of giving everyone their cohort's mean."""
    guessing = _in_cohorts(lambda y, _, shares: measure(y, y.mean() + 0 * y, shares))
    return Metric(
        name,
        label,
        _in_cohorts(measure),
        lambda held: guessing(held, 0, held.weights[None]).item(),
        (0, np.inf),
        direction=-1,
        worst=worst,
    )


R2 = Metric(
    "r2",
    "R²",
    _in_cohorts(_r2),
    lambda _: 0.0,
    (-np.inf, 1),
    worst=lambda value: 1 - FAR**2 * (1 - value),
    symbol="R²",
    steady=True,
)
RMSE = _error(
    "rmse",
    "root mean square error",
    lambda y, predicted, shares: np.sqrt(shares @ np.square(y - predicted)),
    lambda value: value * (1 + FAR**2) / 2,  # Its square root halves a small change.
)
MAE = _error(
    "mae",
    "mean absolute error",
    lambda y, predicted, shares: shares @ np.abs(y - predicted),
    lambda value: value * FAR * np.sqrt(np.pi / 2),
)
SPEARMAN = Metric(
    "spearman",
    "rank correlation",
    _in_cohorts(_spearman),
    lambda _: 0.0,
    (-1, 1),
    symbol="Spearman",
    steady=True,
)
