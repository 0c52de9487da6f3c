"""The difference between two sets of predictions for the same samples and folds."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dcltool.evaluators.rates import BSR, mean_rate
from dcltool.evaluators.roc import ROC
from dcltool.plugin.held_out import HeldOut

Statistic = Callable[[HeldOut, int, np.ndarray], np.ndarray]


def _bsr(held_out: HeldOut, repeat: int, weights: np.ndarray) -> np.ndarray:
    sides = [held_out.y == c for c in held_out.present]
    return mean_rate(held_out.predicted[repeat] == held_out.y, sides, weights)


def main_scores(held_out: HeldOut) -> dict[str, dict[str, Any]]:
    found = BSR().evaluate(held_out) | ROC().evaluate(held_out)
    return {name: {key: found[name][key] for key in ("value", "ci")} for name in ("bsr", "auc")}


def differences(first: HeldOut, second: HeldOut) -> dict[str, dict[str, Any]]:
    """BSR and AUC of `first` minus `second`. Both are weighted alike in each bootstrap draw."""
    return {
        "bsr": _difference(first, second, _bsr, len(first.predicted)),
        "auc": _difference(first, second, ROC().areas, len(first.ranking_scores)),
    }


def _difference(first: HeldOut, second: HeldOut, of: Statistic, repeats: int) -> dict[str, Any]:
    def gap(repeat: int, weights: np.ndarray) -> np.ndarray:
        return of(first, repeat, weights) - of(second, repeat, weights)

    # On a scale of 0 to 1, the interval's imagined subject is one that only one side gets right.
    sides = [first.y == c for c in first.present]
    ends = first.interval(lambda r, w: (1 + gap(r, w)) / 2, repeats, sides, chance=0)
    value = np.mean([gap(repeat, np.ones((1, len(first.y)))) for repeat in range(repeats)])
    return {"value": float(value), "ci": [2 * end - 1 for end in ends]}
